//! Encoding a file of any length in constant memory.

use ndarray::Array2;

use super::Encoder;
use super::apply::{self, Tally};
use super::matching::Matched;
use crate::table::description::Description;
use crate::table::error::Result;
use crate::table::read::Reader;
use crate::table::warning::Warning;

const CHUNK_CELLS: usize = 1 << 21;
const CHUNK_ROWS: usize = 8192;

/// Chunks of encoded rows, one row for each of the file's, in order. It ends after an error.
pub struct Stream<'a> {
    encoder: &'a Encoder,
    reader: Reader,
    tally: Tally,
    /// Whether the reader holds a chunk that was not yet handed on.
    fresh: bool,
    ended: bool,
}

impl<'a> Stream<'a> {
    /// Reads the first chunk, so that a file with the wrong columns fails before any output.
    pub(super) fn new(encoder: &'a Encoder, reader: Reader) -> Result<Self> {
        let mut stream = Self {
            encoder,
            reader,
            tally: Tally::default(),
            fresh: true,
            ended: false,
        };
        stream.advance()?;
        Matched::new(encoder, &stream.reader.table)?;
        Ok(stream)
    }

    /// How the file is being read.
    pub fn description(&self) -> &Description {
        self.reader.table.description()
    }

    /// The warnings for all rows so far, one of each kind.
    pub fn warnings(&self) -> Vec<Warning> {
        [self.reader.table.warnings(), &self.tally.warnings()].concat()
    }

    fn advance(&mut self) -> Result<()> {
        let width = self.encoder.width().max(self.reader.table.names().len());
        self.reader
            .advance((CHUNK_CELLS / width).clamp(1, CHUNK_ROWS))
    }

    fn chunk(&mut self) -> Result<Option<Array2<f32>>> {
        if !std::mem::take(&mut self.fresh) {
            self.advance()?;
        }
        let table = &self.reader.table;
        (table.rows() > 0)
            .then(|| apply::unlabelled(self.encoder, table, &mut self.tally))
            .transpose()
    }
}

impl Iterator for Stream<'_> {
    type Item = Result<Array2<f32>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let chunk = self.chunk().transpose();
        self.ended = !matches!(chunk, Some(Ok(_)));
        chunk
    }
}
