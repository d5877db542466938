//! The start of a text, by which its layout is judged. Its length depends on the bytes alone.

use std::io::Read;

use crate::table::error::{Error, Result};
use crate::table::limits::MAX_ROW_BYTES;

/// It grows in steps of this many bytes, until it has enough line breaks.
const STEP: usize = 1 << 18;
const ENOUGH_BREAKS: usize = 60;

#[derive(Clone, Default)]
pub(super) struct Start {
    /// All that was added, which may go past its end.
    pub bytes: Vec<u8>,
    /// How many of those belong to it so far, and the line breaks among them.
    length: usize,
    breaks: usize,
    /// Whether it is the whole text.
    is_all: bool,
}

impl Start {
    pub fn read(input: &mut impl Read) -> Result<Self> {
        let mut start = Self::default();
        while !start.is_complete() {
            let mut fresh = Vec::new();
            input.take(STEP as u64).read_to_end(&mut fresh)?;
            start.add(&fresh)?;
        }
        Ok(start)
    }

    /// Takes the next bytes, which are none at the end of the text.
    pub fn add(&mut self, fresh: &[u8]) -> Result<()> {
        self.is_all |= fresh.is_empty() && !self.is_complete();
        self.bytes.extend_from_slice(fresh);
        while !self.is_complete() && self.length < self.bytes.len() {
            let end = (self.length + 1).next_multiple_of(STEP);
            let step = &self.bytes[self.length..end.min(self.bytes.len())];
            if step.contains(&0) {
                return Err(Error::Unsupported {
                    found: "binary, or UTF-16 without a byte-order mark, which needs --encoding utf-16le",
                });
            }
            self.breaks += memchr::memchr2_iter(b'\n', b'\r', step).count();
            self.length += step.len();
        }
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        let is_enough = self.has_enough_lines() || self.length >= MAX_ROW_BYTES;
        self.is_all || (is_enough && self.length.is_multiple_of(STEP))
    }

    pub fn has_enough_lines(&self) -> bool {
        self.breaks >= ENOUGH_BREAKS
    }

    /// Its whole lines so far.
    pub fn sample(&self) -> &[u8] {
        let text = &self.bytes[..self.length];
        match memchr::memrchr2(b'\n', b'\r', text) {
            _ if self.is_all => text,
            Some(last) if self.is_complete() => &text[..last],
            Some(last) => &text[..=last],
            None if self.is_complete() => text,
            None => &[],
        }
    }
}
