//! CSV and its relatives.

use super::dialect::{Sample, usual};
use super::header::{self, Evidence, extent};
use super::reader::{Expected, Reader, Rows, Text};
use super::records::{Record, Records};
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;
use crate::table::warning::Warning;

/// Past this many columns, long numbers are stored by value: their spellings would fill the memory.
const WIDE: usize = 256;

struct Delimited {
    records: Records<Text>,
    delimiter: char,
    /// The fewest cells that a row may have.
    needed: usize,
    header: Option<Vec<String>>,
    /// Rows with every cell empty. They are rows once another follows them.
    waiting: Blanks,
    kept: Blanks,
}

#[derive(Default)]
struct Blanks {
    rows: usize,
    first_row: usize,
}

impl Blanks {
    fn add(&mut self, rows: usize, first_row: usize) {
        if self.rows == 0 {
            self.first_row = first_row;
        }
        self.rows += rows;
    }
}

pub(super) fn open(
    text: Text,
    start: &[u8],
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    let mut sample = Sample::take(start, options.delimiter, expected)?;
    if options.header != Some(false) {
        header::align(&mut sample.rows, start);
    }
    let (title_rows, evidence) = header::find(&sample.rows, options, expected);
    let has_header = evidence != Evidence::Data;
    let rows = &sample.rows[title_rows..];
    let usual_extent = usual(rows.iter().map(|row| extent(row))).0;
    let (names, needed) = if has_header {
        let width = extent(&rows[0]).max(usual_extent.min(rows[0].len()));
        (rows[0][..width].to_vec(), width)
    } else {
        let cells = usual(rows.iter().map(Vec::len)).0;
        let used = rows
            .iter()
            .map(|row| extent(row))
            .max()
            .unwrap_or(0)
            .min(cells);
        // Empty cells at the right are missing values as far as the training table had columns.
        let fitting = expected.and_then(|expected| {
            expected
                .widths
                .into_iter()
                .rfind(|width| (used..=cells).contains(width))
        });
        (vec![String::new(); fitting.unwrap_or(cells)], used)
    };

    let delimiter = char::from(sample.delimiter);
    let description = Description {
        delimiter: Some(delimiter),
        header: has_header,
        title_rows,
        ..Description::new(Format::Delimited)
    };
    let header = has_header.then(|| names.clone());
    let mut table = Table::new(names, description)?;
    let mut records = Records::new(text, sample.delimiter);
    let mut above = title_rows + usize::from(has_header);
    while above > 0
        && let Some(record) = records.next()?
    {
        above -= usize::from(!is_blank(&record));
        if above == 0 && evidence == Evidence::Doubtful {
            table
                .warnings
                .push(Warning::HeaderGuessed { row: record.line });
        }
    }
    Ok(Reader {
        rows: Box::new(Delimited {
            records,
            delimiter,
            needed,
            header,
            waiting: Blanks::default(),
            kept: Blanks::default(),
        }),
        table,
    })
}

fn is_blank(record: &Record) -> bool {
    record.cells().all(str::is_empty)
}

impl Rows for Delimited {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let width = table.columns.len();
        while table.rows() < rows
            && let Some(record) = self.records.next()?
        {
            let row = record.line;
            if is_blank(&record) {
                // In a single column a missing value is written as "", or as an empty line.
                match (width, record.cells().count()) {
                    (1, 1) => {}
                    (2.., 0 | 1) => continue,
                    _ => {
                        self.waiting.add(1, row);
                        continue;
                    }
                }
            }
            let Blanks {
                rows: blanks,
                first_row,
            } = std::mem::take(&mut self.waiting);
            self.kept.add(blanks, first_row);
            for line in first_row..first_row + blanks {
                table
                    .columns
                    .iter_mut()
                    .for_each(|column| column.push_text(""));
                table.add_row(line, 0)?;
            }
            if self
                .header
                .as_ref()
                .is_some_and(|names| repeats(&record, names))
            {
                return Err(Error::RepeatedHeader { row });
            }
            let (mut cells, mut got) = (record.cells(), 0);
            for column in &mut table.columns {
                let cell = cells.next().inspect(|_| got += 1).unwrap_or("");
                match long_number(cell, width) {
                    Some(value) => column.push_number(value),
                    None => column.push_text(cell),
                }
            }
            if got < self.needed || cells.any(|cell| !cell.is_empty()) {
                return Err(Error::Ragged {
                    row,
                    expected: width,
                    got: record.cells().count(),
                    delimiter: self.delimiter,
                });
            }
            table.add_row(row, record.bytes())?;
        }
        table
            .warnings
            .retain(|warning| !warning.counts_blank_rows());
        if let Blanks {
            rows: rows @ 1..,
            first_row,
        } = self.kept
        {
            table.warnings.push(Warning::EmptyRows { rows, first_row });
        }
        if let (rows @ 1.., 2..) = (self.waiting.rows, width) {
            table.warnings.push(Warning::BlankRows { rows });
        }
        Ok(())
    }
}

/// Names that are all numbers may be a true row as well.
fn repeats(record: &Record, names: &[String]) -> bool {
    record.cells().take(names.len()).eq(names)
        && names.iter().any(|name| name.parse::<f64>().is_err())
}

#[inline]
fn long_number(cell: &str, width: usize) -> Option<f64> {
    (width > WIDE && cell.len() > 8 && cell.contains('.')).then(|| cell.parse().ok())?
}
