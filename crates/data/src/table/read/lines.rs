//! The lines of a text, within the limit on a row's size.

use std::io::BufRead;

use crate::table::error::{Error, Result};
use crate::table::limits::MAX_ROW_BYTES;

pub(super) struct Lines<R> {
    input: R,
    /// The present line, ended by one `\n` however the file ends it.
    pub text: Vec<u8>,
    /// Its number, from 1.
    pub number: usize,
    /// The next line, if it was looked at. It is empty at the end of the input.
    ahead: Option<Vec<u8>>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            text: Vec::new(),
            number: 0,
            ahead: None,
        }
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.number += 1;
        match self.ahead.take() {
            Some(line) => self.text = line,
            None => read_line(&mut self.input, &mut self.text, self.number)?,
        }
        Ok(!self.text.is_empty())
    }

    /// The present line and the next, which is empty at the end of the input.
    pub fn with_next(&mut self) -> Result<(&[u8], &[u8])> {
        let mut next = Vec::new();
        if self.ahead.is_none() {
            read_line(&mut self.input, &mut next, self.number + 1)?;
        }
        Ok((&self.text, self.ahead.get_or_insert(next)))
    }

    pub fn as_str(&self) -> Result<&str> {
        std::str::from_utf8(&self.text).map_err(|_| Error::NotUtf8 { row: self.number })
    }
}

fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>, row: usize) -> Result<()> {
    line.clear();
    loop {
        let buffer = input.fill_buf()?;
        if buffer.is_empty() {
            line.extend((!line.is_empty()).then_some(b'\n'));
            return Ok(());
        }
        let end = memchr::memchr2(b'\n', b'\r', buffer);
        let taken = end.unwrap_or(buffer.len());
        line.extend_from_slice(&buffer[..taken]);
        input.consume(taken);
        if line.len() > MAX_ROW_BYTES {
            return Err(Error::TooLong {
                row,
                column: 1,
                what: "row",
                limit: MAX_ROW_BYTES,
            });
        }
        if end.is_some() {
            break;
        }
    }
    line.push(b'\n');
    // Python on Windows may end a line with \r\r\n.
    while input.fill_buf()?.first() == Some(&b'\r') {
        input.consume(1);
    }
    if input.fill_buf()?.first() == Some(&b'\n') {
        input.consume(1);
    }
    Ok(())
}
