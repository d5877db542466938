//! A sheet of an Excel workbook. It is spelled out as CSV, so that its header is found as a CSV's is.

use std::io::Cursor;

use calamine::{Data, Reader as _, SheetType, SheetVisible, Xls, Xlsx};

use super::delimited;
use super::reader::{Expected, Reader};
use super::text::{Source, Text};
use crate::table::description::Format;
use crate::table::duration;
use crate::table::error::{Error, Result};
use crate::table::names::Names;
use crate::table::options::ReadOptions;
use crate::table::room::{Room, check_columns};
use crate::table::warning::Warning;

pub(super) const ZIP: &[u8] = b"PK\x03\x04";
pub(super) const XLS: &[u8] = b"\xd0\xcf\x11\xe0";

type Bytes<'a> = Cursor<&'a [u8]>;

enum Workbook<'a> {
    Xlsx(Box<Xlsx<Bytes<'a>>>),
    Xls(Box<Xls<Bytes<'a>>>),
}

/// The cells that hold something, each with its row and column.
type Cells = Vec<((u32, u32), String)>;

fn unreadable(reason: impl ToString) -> Error {
    Error::Workbook {
        reason: reason.to_string(),
    }
}

pub(super) fn open(
    bytes: &[u8],
    options: &ReadOptions,
    expected: Option<Expected>,
    room: &Room,
) -> Result<Reader> {
    let mut workbook = Workbook::open(bytes, room)?;
    let (sheets, visible) = workbook.sheets();
    let candidates = match &options.sheet {
        None => visible,
        Some(name) => {
            let index = Names::new(&sheets).find(name);
            let index = index.or_else(|| name.parse::<usize>().ok()?.checked_sub(1));
            let sheet = index.and_then(|index| sheets.get(index).cloned());
            vec![sheet.ok_or_else(|| Error::NoSuchSheet {
                name: name.clone(),
                known: sheets,
            })?]
        }
    };
    let mut candidates = candidates.into_iter();
    let (sheet, cells) = loop {
        let sheet = candidates.next().ok_or(Error::Empty)?;
        let cells = workbook.cells(&sheet, room, usize::MAX)?;
        if !cells.is_empty() {
            break (sheet, cells);
        }
    };
    let has_cells = |other: &String| {
        workbook
            .cells(other, room, 1)
            .is_ok_and(|cells| !cells.is_empty())
    };
    let others = Vec::from_iter(candidates.filter(has_cells));

    let text = as_csv(cells, room)?;
    let start = text[..text.len().min(1 << 22)].to_vec();
    let options = options.clone().delimiter(',');
    let layout = delimited::Layout::of(&start, &options, expected)?;
    let text = Text::new(Vec::new(), Source::Blocking(Box::new(Cursor::new(text))));
    let mut reader = delimited::open(text, layout)?;
    let description = &mut reader.table.description;
    (description.format, description.delimiter) = (Format::Workbook, None);
    description.sheet = Some(sheet.clone());
    if !others.is_empty() {
        reader.table.warnings.push(Warning::OtherSheets {
            read: sheet,
            others,
        });
    }
    Ok(reader)
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8], room: &Room) -> Result<Self> {
        if bytes.starts_with(XLS) {
            return Ok(Self::Xls(
                Xls::new(Cursor::new(bytes)).map_err(unreadable)?.into(),
            ));
        }
        let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        if archive.index_for_name("xl/workbook.xml").is_none() {
            let found = "a zip archive, or a workbook other than xlsx and xls";
            return Err(Error::Unsupported { found });
        }
        let sizes =
            (0..archive.len()).filter_map(|index| Some(archive.by_index_data(index).ok()?.size()));
        room.check(0, 0, sizes.fold(0, u64::saturating_add) as usize)?;
        Ok(Self::Xlsx(
            Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?.into(),
        ))
    }

    /// The names of all sheets, and of the visible ones that are not charts.
    fn sheets(&self) -> (Vec<String>, Vec<String>) {
        let sheets = match self {
            Self::Xlsx(workbook) => workbook.sheets_metadata(),
            Self::Xls(workbook) => workbook.sheets_metadata(),
        };
        let shown = sheets.iter().filter(|sheet| {
            sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
        });
        let name = |sheet: &calamine::Sheet| sheet.name.clone();
        (sheets.iter().map(name).collect(), shown.map(name).collect())
    }

    /// At most `most` of a sheet's cells. They stay sparse, as one stray cell may lie a million rows down.
    fn cells(&mut self, sheet: &str, room: &Room, most: usize) -> Result<Cells> {
        let (mut cells, mut bytes) = (Cells::new(), 0);
        let mut add = |place, value: &Data| {
            let text = spell(value);
            bytes += text.len();
            cells.extend((!text.is_empty()).then_some((place, text)));
            room.check(cells.len() / 2, 0, bytes)
                .map(|()| cells.len() < most)
        };
        match self {
            Self::Xlsx(workbook) => {
                let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
                while let Some(cell) = reader.next_cell().map_err(unreadable)?
                    && add(cell.get_position(), &cell.get_value().clone().into())?
                {}
            }
            Self::Xls(workbook) => {
                let range = workbook.worksheet_range(sheet).map_err(unreadable)?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells().take(most) {
                    add((top + row as u32, left + column as u32), value)?;
                }
            }
        }
        Ok(cells)
    }
}

fn spell(value: &Data) -> String {
    match value {
        // Less than a day from Excel's epoch is a time without a date.
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            duration::spell(i128::from((time.as_f64() * 86_400_000.0).round() as i64) * 1_000_000)
        }
        Data::DateTime(time) => match time.as_datetime() {
            Some(time) => time.to_string().trim_end_matches(" 00:00:00").to_owned(),
            None => value.to_string(),
        },
        other => other.to_string(),
    }
}

/// One line for each row of the sheet, so that messages give the sheet's own row numbers.
fn as_csv(mut cells: Cells, room: &Room) -> Result<Vec<u8>> {
    cells.sort_by_key(|&(place, _)| place);
    cells.dedup_by_key(|&mut (place, _)| place);
    let columns = || cells.iter().map(|&((_, column), _)| column);
    let columns = columns().min().unwrap_or(0)..=columns().max().unwrap_or(0);
    let [top, bottom] = [cells.first(), cells.last()].map(|cell| cell.map_or(0, |cell| cell.0.0));
    let width = (columns.end() - columns.start()) as usize + 1;
    check_columns(width)?;
    room.check(bottom as usize + 1, width, 0)?;

    let (mut text, mut cells) = (vec![b'\n'; top as usize], cells.into_iter().peekable());
    for row in top..=bottom {
        for column in columns.clone() {
            if let Some((_, cell)) = cells.next_if(|cell| cell.0 == (row, column)) {
                let cell = cell.replace('"', "\"\"").replace(['\r', '\n'], " ");
                text.extend([b"\"", cell.as_bytes(), b"\""].concat());
            }
            text.push(if column == *columns.end() {
                b'\n'
            } else {
                b','
            });
        }
    }
    Ok(text)
}
