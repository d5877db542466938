//! Splitting delimited text into records, within the limits on size.

use std::io::BufRead;

use csv_core::ReadRecordResult;

use crate::table::error::{Error, Result};
use crate::table::{MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROW_BYTES};

/// Drives `csv_core` directly: `csv` would buffer a row of any length, and accepts an open quote.
pub(super) struct Records<R> {
    input: R,
    parser: csv_core::Reader,
    spaced: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    line: usize,
}

pub(super) struct Record<'a> {
    pub line: usize,
    text: &'a str,
    ends: &'a [usize],
    spaced: bool,
}

impl<'a> Record<'a> {
    /// The cells without their padding.
    pub fn cells(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (text, spaced, mut start) = (self.text, self.spaced, 0);
        self.ends.iter().filter_map(move |&end| {
            let cell = text
                .get(std::mem::replace(&mut start, end)..end)
                .unwrap_or("\u{fffd}");
            (!spaced || !cell.is_empty()).then(|| unpadded(cell))
        })
    }
}

#[inline]
fn unpadded(cell: &str) -> &str {
    let bytes = cell.as_bytes();
    if bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
    {
        return cell;
    }
    let trimmed =
        cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
    // The parser sees no quote after ", ", nor in the ="007" that keeps a spreadsheet from eating zeros.
    let quoted = trimmed
        .strip_prefix("=\"")
        .or_else(|| trimmed.strip_prefix('"').filter(|_| cell.starts_with(' ')));
    quoted
        .and_then(|rest| rest.strip_suffix('"'))
        .map_or(trimmed, str::trim)
}

impl<R: BufRead> Records<R> {
    pub fn new(input: R, delimiter: u8) -> Self {
        Self {
            input,
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            spaced: delimiter == b' ',
            bytes: vec![0; 1 << 12],
            ends: vec![0; 1 << 8],
            line: 0,
        }
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        // Line breaks are passed over here, so that the record's own line is known.
        loop {
            match self.input.fill_buf()?.first() {
                None => return Ok(None),
                Some(b'\n') => self.parser.set_line(self.parser.line() + 1),
                Some(b'\r') => {}
                Some(_) => break,
            }
            self.input.consume(1);
        }
        // The parser counts line feeds, which a file from an old Mac lacks.
        self.line = (self.line + 1).max(self.parser.line() as usize);
        let row = self.line;
        let (mut length, mut cells) = (0, 0_usize);
        loop {
            let buffer = self.input.fill_buf()?;
            let at_end = buffer.is_empty();
            // A last line break ends the record, unless a quote is open.
            let input = if at_end { b"\n" } else { buffer };
            let (state, read, written, ended) =
                self.parser
                    .read_record(input, &mut self.bytes[length..], &mut self.ends[cells..]);
            self.input.consume(if at_end { 0 } else { read });
            length += written;
            cells += ended;
            if length > MAX_CELL_BYTES {
                self.check_length(length, cells)?;
            }
            match state {
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::InputEmpty if at_end => {
                    return Err(Error::OpenQuote {
                        row,
                        column: cells + 1,
                    });
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                // Each space of a run counts as a cell here, hence the slack.
                ReadRecordResult::OutputEndsFull if cells > 16 * MAX_COLUMNS => {
                    return Err(Error::TooMany {
                        what: "columns",
                        limit: MAX_COLUMNS,
                    });
                }
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
            }
        }
        let text =
            std::str::from_utf8(&self.bytes[..length]).map_err(|_| Error::NotUtf8 { row })?;
        Ok(Some(Record {
            line: row,
            text,
            ends: &self.ends[..cells],
            spaced: self.spaced,
        }))
    }

    fn check_length(&self, length: usize, cells: usize) -> Result<()> {
        let too_long = |column, what, limit| {
            Err(Error::TooLong {
                row: self.line,
                column,
                what,
                limit,
            })
        };
        let mut start = 0;
        for (index, &end) in self.ends[..cells].iter().chain([&length]).enumerate() {
            if end - std::mem::replace(&mut start, end) > MAX_CELL_BYTES {
                return too_long(index + 1, "cell", MAX_CELL_BYTES);
            }
        }
        if length > MAX_ROW_BYTES {
            return too_long(cells + 1, "row", MAX_ROW_BYTES);
        }
        Ok(())
    }
}
