//! Typing a file of any length in constant memory.

use std::io::Read;
use std::path::Path;

use genboost_learn::Columns;

use super::apply::Tally;
use super::fields::Schema;
use super::matching::Matched;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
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
    /// The rows of the present chunk that were handed on when a pipe paused.
    early: Option<Table>,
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

    /// As [`Schema::stream_from`], for a writer that may wait for each answer. Whenever text pauses,
    /// the rows so far are handed on. If it pauses between a header and the first row, `on_header`
    /// is called.
    ///
    /// The rows are typed as in a file of the same bytes. If later text shows that they were not,
    /// the stream ends with an error that says why. A thread of its own reads `input`.
    pub fn stream_live(
        &self,
        input: impl Read + Send + 'static,
        options: &ReadOptions,
        on_header: impl FnOnce(),
    ) -> Result<Stream<'_>> {
        let mut on_header = Some(on_header);
        let mut judge = |reader| {
            let has_row = self.has_row(reader, options)?;
            if let Some(on_header) = on_header.take_if(|_| !has_row) {
                on_header();
            }
            Ok(has_row)
        };
        let reader = read::from_pipe(Box::new(input), options, self.expected(), &mut judge)?;
        Stream::new(self, reader)
    }

    /// Whether the first lines of a pipe hold a row. It fails if they do not fit the schema.
    fn has_row(&self, mut reader: Reader, options: &ReadOptions) -> Result<bool> {
        reader.table.options = options.clone();
        reader.advance(2)?;
        let table = &reader.table;
        let (columns, warnings) = self.columns(table)?;
        let mut numbers = columns.iter().filter_map(|(_, values)| values.numbers());
        let is_stray = |warning: &Warning| matches!(warning, Warning::StrayWords { .. });
        // Words in place of every number may be names that the model does not know.
        let may_be_header = !table.description.header
            && options.header.is_none()
            && warnings.iter().any(is_stray)
            && numbers.all(|numbers| numbers.iter().all(f64::is_nan));
        let has_blank_row = table.warnings().iter().any(Warning::counts_blank_rows);
        Ok(table.rows() > usize::from(may_be_header) || has_blank_row)
    }
}

impl<'a> Stream<'a> {
    /// Reads the first chunk, so that a file with the wrong columns fails before any output.
    fn new(schema: &'a Schema, reader: Reader) -> Result<Self> {
        let mut stream = Self {
            schema,
            reader,
            tally: Tally::default(),
            early: None,
            fresh: true,
            ended: false,
        };
        stream.advance()?;
        Matched::new(schema, &stream.reader.table)?;
        Ok(stream)
    }

    /// The cells of the latest chunk.
    pub fn table(&self) -> &Table {
        &self.reader.table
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
        let early = self.early.as_ref().map_or(0, Table::rows);
        // The readers of sparse formats count values, and end a chunk themselves.
        let rows = match self.description().format {
            Format::Libsvm | Format::Arff => CHUNK_ROWS,
            _ => (CHUNK_CELLS / width).min(CHUNK_ROWS),
        };
        let rows = rows.saturating_sub(early);
        self.reader.advance(rows.max(1))
    }

    fn chunk(&mut self) -> Result<Option<Columns>> {
        if !std::mem::take(&mut self.fresh) {
            self.advance()?;
        }
        let table = &self.reader.table;
        if table.rows() == 0 && self.early.is_none() {
            return Ok(None);
        }
        // Only LIBSVM gains columns, and it has no notation to revise.
        let early = (self.early.take()).filter(|early| early.names == table.names);
        if let Some(early) = &early {
            self.schema.check_notation(early, table)?;
        }
        let columns = self.schema.all_rows(table, &mut self.tally)?;
        self.early = table.is_paused.then(|| match early {
            Some(early) => early.followed_by(table),
            None => table.clone(),
        });
        Ok((table.rows() > 0).then_some(columns))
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
