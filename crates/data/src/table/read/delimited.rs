//! CSV and its relatives.

use super::dialect::{Sample, usual};
use super::header::{self, Evidence, extent};
use super::pipe::Wait;
use super::reader::{Expected, Reader, Rows};
use super::records::{Record, Records};
use super::segments::{Segment, Segments, Taken};
use super::text::Text;
use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;
use crate::table::warning::Warning;

/// Past this many columns, long numbers are stored by value: their spellings would fill the memory.
const WIDE: usize = 256;

/// How the table lies in its text.
#[derive(Clone)]
pub(super) struct Layout {
    delimiter: u8,
    title_rows: usize,
    header: Evidence,
    /// They are empty without a header.
    names: Vec<String>,
    /// The fewest cells that a row may have.
    needed: usize,
}

struct Delimited {
    records: Records<Text>,
    segments: Segments,
    layout: Layout,
    /// Rows with every cell empty. They are rows once another follows them.
    waiting: Blanks,
    kept: Blanks,
    /// The first such row that was kept because a pipe paused, and that no other has followed.
    kept_early: Option<usize>,
}

/// What a record is to its table.
enum Role {
    Row,
    Blank,
    EmptyLine,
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

    /// Makes these rows of `table`, and counts them among the `kept`.
    fn keep(&mut self, table: &mut Table, kept: &mut Self) -> Result<()> {
        let Self { rows, first_row } = std::mem::take(self);
        kept.add(rows, first_row);
        for line in first_row..first_row + rows {
            (table.columns.iter_mut()).for_each(|column| column.push_text(""));
            table.add_row(line, 0)?;
        }
        Ok(())
    }
}

impl Layout {
    pub fn of(start: &[u8], options: &ReadOptions, expected: Option<Expected>) -> Result<Self> {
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
        Ok(Self {
            delimiter: sample.delimiter,
            title_rows,
            header: evidence,
            names,
            needed,
        })
    }

    /// For a layout of too few rows to show that some cells may be left off.
    pub fn need_every_cell(&mut self) {
        self.needed = self.names.len();
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        let start = |layout: &Self| (layout.delimiter, layout.title_rows, layout.has_header());
        start(self) == start(other) && self.names == other.names
    }

    fn has_header(&self) -> bool {
        self.header != Evidence::Data
    }

    fn role(&self, record: &Record) -> Role {
        if !record.is_blank() {
            return Role::Row;
        }
        // In a single column a missing value is written as "", or as an empty line.
        match (self.names.len(), record.cells().count()) {
            (1, 1) => Role::Row,
            (2.., 0 | 1) => Role::EmptyLine,
            _ => Role::Blank,
        }
    }

    /// Adds a row's cells to `columns`.
    fn push(&self, record: &Record, columns: &mut [Column]) -> Result<()> {
        let (row, width) = (record.line, columns.len());
        if self.has_header() && repeats(record, &self.names) {
            return Err(Error::RepeatedHeader { row });
        }
        let (mut cells, mut got) = (record.cells(), 0);
        for column in columns {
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
                delimiter: self.delimiter.into(),
            });
        }
        Ok(())
    }
}

pub(super) fn open(text: Text, layout: Layout) -> Result<Reader> {
    let (title_rows, has_header) = (layout.title_rows, layout.has_header());
    let description = Description {
        delimiter: Some(layout.delimiter.into()),
        header: has_header,
        title_rows,
        ..Description::new(Format::Delimited)
    };
    let mut table = Table::new(layout.names.clone(), description)?;
    let mut records = Records::new(text, layout.delimiter);
    let mut above = title_rows + usize::from(has_header);
    while above > 0
        && let Some(record) = records.next()?
    {
        above -= usize::from(!record.is_blank());
        if above == 0 && layout.header == Evidence::Doubtful {
            table
                .warnings
                .push(Warning::HeaderGuessed { row: record.line });
        }
    }
    Ok(Reader {
        rows: Box::new(Delimited {
            records,
            segments: Segments::default(),
            layout,
            waiting: Blanks::default(),
            kept: Blanks::default(),
            kept_early: None,
        }),
        table,
    })
}

impl Delimited {
    /// Whether a pipe has paused, after rows that its writer may want answered.
    fn has_paused(&mut self, table: &Table) -> bool {
        match self.waiting.rows {
            0 => table.rows() > 0 && !self.records.lines.is_ready(Wait::IfUnfinished),
            // The end of the input may be just behind them.
            _ => !self.records.lines.is_ready(Wait::Briefly),
        }
    }

    /// Up to so many next `rows`, if other threads could parse them.
    fn segment(&mut self, rows: usize) -> Option<Segment> {
        if self.waiting.rows > 0 || self.kept_early.is_some() {
            return None;
        }
        let layout = &self.layout;
        let take = |record: &Record, columns: &mut [Column]| match layout.role(record) {
            Role::Row if layout.push(record, columns).is_ok() => Taken::Row,
            Role::EmptyLine => Taken::Skipped,
            Role::Row | Role::Blank => Taken::Refused,
        };
        (self.segments).parse_ahead(&mut self.records, rows, layout.names.len(), take);
        self.segments.next(&mut self.records, rows)
    }

    /// Takes the next record, and tells whether there was one.
    fn take_record(&mut self, table: &mut Table) -> Result<bool> {
        let Some(record) = self.records.next()? else {
            return (self.kept_early).map_or(Ok(false), |row| Err(Error::LateEnd { row }));
        };
        match self.layout.role(&record) {
            Role::EmptyLine => {}
            Role::Blank => self.waiting.add(1, record.line),
            Role::Row => {
                self.kept_early = None;
                self.waiting.keep(table, &mut self.kept)?;
                self.layout.push(&record, &mut table.columns)?;
                table.add_row(record.line, record.bytes())?;
            }
        }
        Ok(true)
    }
}

impl Rows for Delimited {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let width = table.columns.len();
        while table.rows() < rows {
            if self.has_paused(table) {
                if self.waiting.rows > 0 {
                    self.kept_early.get_or_insert(self.waiting.first_row);
                }
                self.waiting.keep(table, &mut self.kept)?;
                table.is_paused = table.rows() < rows;
                break;
            }
            if let Some(segment) = self.segment(rows - table.rows()) {
                for (line, bytes) in segment.rows {
                    table.add_row(line, bytes)?;
                }
                let columns = table.columns.iter_mut().zip(&segment.columns);
                columns.for_each(|(all, more)| all.extend(more));
            } else if !self.take_record(table)? {
                break;
            }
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
