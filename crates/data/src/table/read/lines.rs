//! The lines of a text, within the limit on a row's size.

use std::io::BufRead;

use super::pipe::Wait;
use super::text::Text;
use crate::table::error::{Error, Result};
use crate::table::limits::MAX_ROW_BYTES;

pub(super) struct Lines<R> {
    input: Input<R>,
    /// The present line, ended by one `\n` however the file ends it.
    pub text: Vec<u8>,
    /// Its number, from 1.
    pub number: usize,
    /// The next line, if it was looked at. It is empty at the end of the input.
    ahead: Option<Vec<u8>>,
}

struct Input<R> {
    text: R,
    /// Whether the last line ended in `\r`, and the rest of its break may be yet to come.
    in_break: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        let in_break = false;
        Self {
            input: Input { text, in_break },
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
            None => self.input.read_line(&mut self.text, self.number)?,
        }
        Ok(!self.text.is_empty())
    }

    /// The present line and the next, which is empty at the end of the input.
    pub fn with_next(&mut self) -> Result<(&[u8], &[u8])> {
        let mut next = Vec::new();
        if self.ahead.is_none() {
            self.input.read_line(&mut next, self.number + 1)?;
        }
        Ok((&self.text, self.ahead.get_or_insert(next)))
    }

    pub fn as_str(&self) -> Result<&str> {
        std::str::from_utf8(&self.text).map_err(|_| Error::NotUtf8 { row: self.number })
    }

    /// Whether it has looked for a line after the last.
    pub fn has_looked_past_end(&self) -> bool {
        self.ahead.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether the input stands just where the next line starts.
    pub fn is_between_lines(&self) -> bool {
        self.ahead.is_none() && !self.input.in_break
    }
}

impl Lines<Text> {
    /// Some of the text that follows the present line, if none of it was read.
    pub fn ahead(&mut self) -> &[u8] {
        match self.is_between_lines() {
            true => self.input.text.ahead(),
            false => &[],
        }
    }

    /// Passes over so many `bytes` of that text, which end with the line of this `number`.
    pub fn skip(&mut self, bytes: usize, number: usize) {
        self.input.text.consume(bytes);
        self.number = number;
    }

    /// Whether the next row can be read without waiting for a pipe's writer.
    pub fn is_ready(&mut self, wait: Wait) -> bool {
        let in_break = self.input.in_break;
        let has_row = |text: &[u8]| {
            let text = &text[if in_break { line_break(text).0 } else { 0 }..];
            let mut is_quoted = false;
            memchr::memchr3_iter(b'\n', b'\r', b'"', text).any(|at| {
                is_quoted ^= text[at] == b'"';
                text[at] != b'"' && !is_quoted
            })
        };
        self.ahead.is_some() || self.input.text.is_ready(wait, has_row)
    }

    /// Whether to hand on the `rows` so far, as the next has not arrived. It sets `is_paused` to that.
    pub fn pauses(&mut self, rows: usize, is_paused: &mut bool) -> bool {
        *is_paused = rows > 0 && !self.is_ready(Wait::IfUnfinished);
        *is_paused
    }
}

/// Where each line of `text` ends, after its break. A line whose break may go on is left out.
pub(super) fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let at = end + memchr::memchr2(b'\n', b'\r', &text[end..])?;
        let (length, may_go_on) = line_break(&text[at..]);
        end = at + length;
        (!may_go_on).then_some(end)
    })
}

/// The length of the line break that `text` starts with, and whether more text could lengthen it.
/// Python on Windows may end a line with `\r\r\n`.
fn line_break(text: &[u8]) -> (usize, bool) {
    let returns = text.iter().take_while(|&&byte| byte == b'\r').count();
    match text.get(returns) {
        Some(&next) => (returns + usize::from(next == b'\n'), false),
        None => (returns, true),
    }
}

impl<R: BufRead> Input<R> {
    fn read_line(&mut self, line: &mut Vec<u8>, row: usize) -> Result<()> {
        line.clear();
        while self.in_break {
            self.pass_break()?;
        }
        loop {
            let buffer = self.text.fill_buf()?;
            if buffer.is_empty() {
                line.extend((!line.is_empty()).then_some(b'\n'));
                return Ok(());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..taken]);
            self.text.consume(taken);
            if line.len() > MAX_ROW_BYTES {
                return Err(Error::TooLong {
                    row,
                    column: 1,
                    what: "row",
                    limit: MAX_ROW_BYTES,
                });
            }
            if end.is_some() {
                line.push(b'\n');
                return self.pass_break();
            }
        }
    }

    /// Takes as much of a line break as is at hand.
    fn pass_break(&mut self) -> Result<()> {
        let (length, may_go_on) = line_break(self.text.fill_buf()?);
        self.text.consume(length);
        self.in_break = may_go_on && length > 0;
        Ok(())
    }
}
