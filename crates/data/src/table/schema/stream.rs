//! Typing a file of any length in constant memory.

use std::io::Read;
use std::path::Path;

use genboost_learn::Columns;

use super::apply::Tally;
use super::fields::Schema;
use super::matching::Matched;
use crate::table::description::Description;
use crate::table::error::Result;
use crate::table::options::ReadOptions;
use crate::table::read::{self, Reader};
use crate::table::warning::Warning;

const CHUNK_CELLS: usize = 1 << 21;
const CHUNK_ROWS: usize = 8192;

/// Chunks of typed rows, one row for each of the file's, in order. It ends after an error.
pub struct Stream<'a> {
    schema: &'a Schema,
    reader: Reader,
    tally: Tally,
    /// Whether the reader holds a chunk that was not yet handed on.
    fresh: bool,
    ended: bool,
}

impl Schema {
    /// Reads and types a file a chunk at a time.
    pub fn stream(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Stream<'_>> {
        Stream::new(
            self,
            read::from_path(path.as_ref(), options, Some(self.expected()))?,
        )
    }

    /// As [`Schema::stream`], from a pipe or from bytes.
    pub fn stream_from(
        &self,
        input: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Stream<'_>> {
        Stream::new(
            self,
            read::from_input(Box::new(input), options, Some(self.expected()))?,
        )
    }
}

impl<'a> Stream<'a> {
    /// Reads the first chunk, so that a file with the wrong columns fails before any output.
    fn new(schema: &'a Schema, reader: Reader) -> Result<Self> {
        let mut stream = Self {
            schema,
            reader,
            tally: Tally::default(),
            fresh: true,
            ended: false,
        };
        stream.advance()?;
        Matched::new(schema, &stream.reader.table)?;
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
        let width = self
            .schema
            .0
            .names
            .len()
            .max(self.reader.table.names().len());
        self.reader
            .advance((CHUNK_CELLS / width).clamp(1, CHUNK_ROWS))
    }

    fn chunk(&mut self) -> Result<Option<Columns>> {
        if !std::mem::take(&mut self.fresh) {
            self.advance()?;
        }
        let table = &self.reader.table;
        (table.rows() > 0)
            .then(|| self.schema.all_rows(table, &mut self.tally))
            .transpose()
    }
}

impl Iterator for Stream<'_> {
    type Item = Result<Columns>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let chunk = self.chunk().transpose();
        self.ended = !matches!(chunk, Some(Ok(_)));
        chunk
    }
}
