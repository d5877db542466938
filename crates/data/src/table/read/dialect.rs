//! Finding the delimiter from the start of a file.

use std::collections::BTreeMap;

use super::reader::Expected;
use super::records::Records;
use crate::table::error::{Error, Result};
use crate::table::names::Names;

/// How far down a header is looked for.
pub(super) const MAX_TITLE_ROWS: usize = 25;

/// The first rows that are not blank, split at one delimiter.
pub(super) struct Sample {
    pub delimiter: u8,
    pub rows: Vec<Vec<String>>,
    /// What stopped the sample early. Reading the file will meet it again.
    fault: Option<Error>,
}

impl Sample {
    pub fn take(text: &[u8], delimiter: Option<char>, expected: Option<Expected>) -> Result<Self> {
        let mut best = match delimiter
            .map(|delimiter| delimiter as u8)
            .or_else(|| declared(text))
        {
            Some(delimiter) => Self::split(text, delimiter),
            None => Self::choose(text, expected),
        };
        match best.fault.take() {
            Some(fault) if best.rows.is_empty() => Err(fault),
            None if best.rows.is_empty() => Err(Error::Empty),
            _ => Ok(best),
        }
    }

    fn choose(text: &[u8], expected: Option<Expected>) -> Self {
        let names = expected.map(|expected| Names::new(expected.names));
        let merit = |sample: &Self| {
            let known = |row: &Vec<String>| {
                row.iter()
                    .filter(|cell| {
                        names
                            .as_ref()
                            .is_some_and(|names| names.find(cell).is_some())
                    })
                    .count()
            };
            let named = sample
                .rows
                .iter()
                .take(MAX_TITLE_ROWS)
                .map(known)
                .max()
                .unwrap_or(0);
            let (width, rows) = sample.usual_width();
            let fits = expected.is_some_and(|expected| expected.widths.contains(&width));
            let mut regularity = if width > 1 || fits {
                rows as f64 / sample.rows.len().max(1) as f64
            } else {
                0.0
            };
            let as_trained = expected
                .is_some_and(|expected| expected.delimiter == Some(sample.delimiter.into()));
            if width == 1 && !as_trained {
                // Any character that a file lacks would leave it in one column.
                regularity *= 0.4;
            }
            if sample.delimiter == b' ' {
                // Words in cells and spaces after commas also split evenly.
                regularity *= 0.5;
            }
            let all_named = named > 1 || (named == width && fits);
            (all_named, fits, regularity)
        };
        // The earlier wins a tie, since commas may be decimal marks.
        let mut best = (Self::split(text, b','), (false, false, 0.0));
        for delimiter in *b"\t;|, " {
            let sample = Self::split(text, delimiter);
            let merit = merit(&sample);
            if merit > best.1 {
                best = (sample, merit);
            }
        }
        best.0
    }

    fn split(text: &[u8], delimiter: u8) -> Self {
        let mut sample = Self {
            delimiter,
            rows: Vec::new(),
            fault: None,
        };
        let mut records = Records::new(text, delimiter);
        let mut cells = 0;
        while sample.rows.len() < 200 && cells < 1 << 20 {
            match records.next() {
                Ok(Some(record)) if record.is_blank() => {}
                Ok(Some(record)) => {
                    let row: Vec<_> = record.cells().map(str::to_owned).collect();
                    cells += row.len();
                    sample.rows.push(row);
                }
                Ok(None) => break,
                Err(fault) => {
                    sample.fault = Some(fault);
                    break;
                }
            }
        }
        sample
    }

    /// The commonest number of cells, and how many rows have it.
    pub fn usual_width(&self) -> (usize, usize) {
        usual(self.rows.iter().map(Vec::len))
    }
}

/// The commonest of `widths`, the larger of a tie, and its count.
pub(super) fn usual(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .unwrap_or((0, 0))
}

/// The delimiter that Excel's first line `sep=;` declares.
fn declared(text: &[u8]) -> Option<u8> {
    match text.strip_prefix(b"sep=")? {
        [delimiter, b'\r' | b'\n', ..] if delimiter.is_ascii() => Some(*delimiter),
        _ => None,
    }
}
