//! Splitting delimited text into records, within the limits on size.

use std::io::BufRead;

use csv_core::ReadRecordResult;

use super::lines::Lines;
use super::quoting::{self, Quoting};
use crate::table::error::{Error, Result};
use crate::table::limits::{MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROW_BYTES};

/// Drives `csv_core` directly: `csv` would buffer a row of any length, and accepts an open quote.
pub(super) struct Records<R> {
    pub lines: Lines<R>,
    pub delimiter: u8,
    /// One for each [`Quoting`], built when it is first needed.
    parsers: [Option<csv_core::Reader>; 4],
    /// The number of cells in the last record that had any.
    pub width: Option<usize>,
    /// The line in which the present record starts.
    row: usize,
    /// Its text and its cells' ends, and how much of each is filled.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    length: usize,
    cells: usize,
}

pub(super) struct Record<'a> {
    pub line: usize,
    text: &'a str,
    ends: &'a [usize],
    /// The bytes between cells in the text: 1 if it is the line itself, with its delimiters.
    gap: usize,
    spaced: bool,
}

impl<'a> Record<'a> {
    pub fn bytes(&self) -> usize {
        self.text.len() - self.gap * self.ends.len()
    }

    pub fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty)
    }

    /// The cells without their padding.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (text, gap, spaced, mut start) = (self.text, self.gap, self.spaced, 0);
        self.ends.iter().filter_map(move |&end| {
            let cell = text
                .get(std::mem::replace(&mut start, end + gap)..end)
                .unwrap_or("\u{fffd}");
            (!spaced || !cell.is_empty()).then(|| unpadded(cell))
        })
    }
}

#[inline]
fn unpadded(cell: &str) -> &str {
    // Neither a space nor a quote.
    let is_bare = |byte: &u8| (b'#'..=b'~').contains(byte);
    let bytes = cell.as_bytes();
    match bytes.first().is_none_or(is_bare) && bytes.last().is_none_or(is_bare) {
        true => cell,
        false => trimmed(cell),
    }
}

fn trimmed(cell: &str) -> &str {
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
            lines: Lines::new(input),
            delimiter,
            parsers: Default::default(),
            width: None,
            row: 0,
            bytes: vec![0; 1 << 12],
            ends: vec![0; 1 << 8],
            length: 0,
            cells: 0,
        }
    }

    /// An empty line is a record without cells.
    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        if !self.lines.advance()? {
            return Ok(None);
        }
        (self.row, self.length, self.cells) = (self.lines.number, 0, 0);
        if self.is_plain() {
            return self.split_plain().map(Some);
        }
        if self.lines.text.len() > 1 {
            self.split()?;
        }
        if self.length > 0 {
            self.width = Some(self.count());
        }
        let row = self.row;
        let text = std::str::from_utf8(&self.bytes[..self.length]);
        Ok(Some(Record {
            line: row,
            text: text.map_err(|_| Error::NotUtf8 { row })?,
            ends: &self.ends[..self.cells],
            gap: 0,
            spaced: self.delimiter == b' ',
        }))
    }

    /// Whether the present line has nothing for a parser to do but to find the delimiters.
    fn is_plain(&self) -> bool {
        let line = &self.lines.text;
        (2..=MAX_CELL_BYTES).contains(&line.len())
            && self.delimiter != b' '
            && !line.starts_with("\u{feff}".as_bytes())
            && memchr::memchr2(b'"', b'\'', line).is_none()
    }

    /// Splits such a line where it lies.
    fn split_plain(&mut self) -> Result<Record<'_>> {
        let (text, mut cells) = (self.lines.as_str()?, 0);
        if self.ends.len() < text.len() {
            self.ends.resize(text.len(), 0);
        }
        // Without a branch, which cells of uneven lengths would keep missing.
        for (at, &byte) in text.as_bytes().iter().enumerate() {
            self.ends[cells] = at;
            cells += usize::from(byte == self.delimiter);
        }
        let ends = &self.ends[..=cells];
        if text.len() > ends.len() {
            self.width = Some(ends.len());
        }
        Ok(Record {
            line: self.row,
            text,
            ends,
            gap: 1,
            spaced: false,
        })
    }

    /// Splits the record that starts in the present line, in the way that gives it the usual width.
    fn split(&mut self) -> Result<()> {
        if self.delimiter == b' ' {
            pad_empty_quotes(&mut self.lines.text);
        }
        let candidates = Quoting::candidates(&self.lines.text, self.delimiter);
        for &quoting in candidates {
            if self.start(quoting)? && (quoting == Quoting::None || self.has_usual_width()) {
                return Ok(());
            }
        }
        let likeliest = match candidates[0] {
            Quoting::Single => Quoting::Doubled,
            other => other,
        };
        let (closed, row, column) = (self.start(likeliest)?, self.row, self.cells + 1);
        let seldom_quoted = quoting::seldom_quoted(self.delimiter);
        if closed {
            if seldom_quoted && !(self.start(Quoting::None)? && self.has_usual_width()) {
                self.start(likeliest)?;
            }
            return Ok(());
        }
        let (line, next) = self.lines.with_next()?;
        if quoting::are_rows(line, next, self.delimiter, self.width) {
            return match seldom_quoted {
                true => self.start(Quoting::None).map(drop),
                false => Err(Error::StrayQuote { row, column }),
            };
        }
        while self.lines.advance()? {
            if self.feed(likeliest)? {
                return Ok(());
            }
        }
        let column = self.cells + 1;
        Err(Error::OpenQuote { row, column })
    }

    fn count(&self) -> usize {
        let ends = &self.ends[..self.cells];
        match self.delimiter {
            b' ' => ends.chunk_by(usize::eq).filter(|run| run[0] > 0).count(),
            _ => ends.len(),
        }
    }

    fn has_usual_width(&self) -> bool {
        self.width.is_none_or(|width| width == self.count())
    }

    /// As [`Self::feed`], for a new record.
    fn start(&mut self, quoting: Quoting) -> Result<bool> {
        if let Some(parser) = &mut self.parsers[quoting as usize] {
            parser.reset();
        }
        (self.length, self.cells) = (0, 0);
        self.feed(quoting)
    }

    /// Adds the present line to the record, and tells whether that ends it.
    fn feed(&mut self, quoting: Quoting) -> Result<bool> {
        let mut done = 0;
        loop {
            let parser = &mut self.parsers[quoting as usize];
            let parser = parser.get_or_insert_with(|| quoting.parser(self.delimiter));
            let (state, read, written, ended) = parser.read_record(
                &self.lines.text[done..],
                &mut self.bytes[self.length..],
                &mut self.ends[self.cells..],
            );
            done += read;
            self.length += written;
            self.cells += ended;
            if self.length > MAX_CELL_BYTES {
                self.check_length()?;
            }
            match state {
                ReadRecordResult::Record | ReadRecordResult::End => return Ok(true),
                ReadRecordResult::InputEmpty => return Ok(false),
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                // Each space of a run counts as a cell here, hence the slack.
                ReadRecordResult::OutputEndsFull if self.cells > 16 * MAX_COLUMNS => {
                    return Err(Error::TooMany {
                        what: "columns",
                        limit: MAX_COLUMNS,
                    });
                }
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
            }
        }
    }

    fn check_length(&self) -> Result<()> {
        let too_long = |column, what, limit| {
            Err(Error::TooLong {
                row: self.row,
                column,
                what,
                limit,
            })
        };
        let mut start = 0;
        for (index, &end) in self.ends[..self.cells]
            .iter()
            .chain([&self.length])
            .enumerate()
        {
            if end - std::mem::replace(&mut start, end) > MAX_CELL_BYTES {
                return too_long(index + 1, "cell", MAX_CELL_BYTES);
            }
        }
        if self.length > MAX_ROW_BYTES {
            return too_long(self.cells + 1, "row", MAX_ROW_BYTES);
        }
        Ok(())
    }
}

/// Between spaces an empty cell cannot be told from padding, so `""` gets a space to hold.
fn pad_empty_quotes(line: &mut Vec<u8>) {
    if memchr::memmem::find(line, b"\"\"").is_none() {
        return;
    }
    let (mut padded, mut quotes) = (Vec::new(), 0);
    for word in line.split_inclusive(u8::is_ascii_whitespace) {
        match word {
            [b'"', b'"', end] if quotes % 2 == 0 && end.is_ascii_whitespace() => {
                padded.extend([b'"', b' ', b'"', *end]);
            }
            _ => padded.extend(word),
        }
        quotes += memchr::memchr_iter(b'"', word).count();
    }
    *line = padded;
}
