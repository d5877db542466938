//! Decoded text, with a view of what lies ahead.

use std::io::{self, BufRead, Read};

use super::pipe::{Pipe, Wait};
use crate::table::error::Result;

/// The most that is read ahead, and the least that is read at once.
const BLOCK_BYTES: usize = 4 << 20;
const READ_BYTES: usize = 1 << 16;

/// Sees a pipe's bytes before they are parsed, and then none at its end. It may refuse them.
pub(super) type Watch = Box<dyn FnMut(&[u8]) -> Result<()> + Send>;

pub(super) enum Source {
    /// Nobody waits for an answer before writing on.
    Blocking(Box<dyn Read + Send>),
    Live(Pipe, Watch),
    /// It is told once the text before it is used up, so that faults come in the file's order.
    Failed(io::Error),
    Ended,
}

pub(super) struct Text {
    buffer: Vec<u8>,
    taken: usize,
    source: Source,
}

impl Text {
    /// `start` comes before what `source` gives.
    pub fn new(start: Vec<u8>, source: Source) -> Self {
        Self {
            buffer: start,
            taken: 0,
            source,
        }
    }

    /// A block of what follows, or as much of one as has arrived.
    pub fn ahead(&mut self) -> &[u8] {
        if self.unread().len() < BLOCK_BYTES / 2 {
            while let wanted @ 1.. = BLOCK_BYTES.saturating_sub(self.unread().len())
                && self.pull(wanted, Wait::Never)
            {}
        }
        self.unread()
    }

    /// Whether to read on: the text ahead `suffices`, or there is no writer to wait for.
    pub fn is_ready(&mut self, wait: Wait, suffices: impl Fn(&[u8]) -> bool) -> bool {
        while matches!(self.source, Source::Live(..))
            && !suffices(self.unread())
            && self.unread().len() < BLOCK_BYTES
        {
            if !self.pull(READ_BYTES, wait) {
                return false;
            }
        }
        true
    }

    fn unread(&self) -> &[u8] {
        &self.buffer[self.taken..]
    }

    /// Adds about `wanted` bytes or finds the end, and tells whether it did.
    fn pull(&mut self, wanted: usize, wait: Wait) -> bool {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        let read = match &mut self.source {
            Source::Blocking(input) => input.take(wanted as u64).read_to_end(&mut self.buffer),
            Source::Live(pipe, watch) => match pipe.receive(wait).transpose() {
                Some(bytes) => bytes.and_then(|bytes| {
                    watch(&bytes).map_err(io::Error::other)?;
                    self.buffer.extend_from_slice(&bytes);
                    Ok(bytes.len())
                }),
                None => return false,
            },
            Source::Failed(_) | Source::Ended => return false,
        };
        match read {
            Ok(0) => self.source = Source::Ended,
            Ok(_) => {}
            Err(fault) => self.source = Source::Failed(fault),
        }
        true
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread().is_empty() {
            if !self.pull(READ_BYTES, Wait::Always) {
                return match std::mem::replace(&mut self.source, Source::Ended) {
                    Source::Failed(fault) => Err(fault),
                    _ => Ok(&[]),
                };
            }
        }
        Ok(self.unread())
    }

    fn consume(&mut self, bytes: usize) {
        self.taken += bytes;
    }
}
