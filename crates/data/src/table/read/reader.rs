//! A table that is read whole, or a chunk at a time.

use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::description::Format;
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;
use crate::table::room::{self, Room};

/// What a schema knows of the columns that a file should have.
#[derive(Clone, Copy)]
pub(in crate::table) struct Expected<'a> {
    pub names: &'a [String],
    pub delimiter: Option<char>,
    /// Whether training read LIBSVM, where a row may be a label and nothing else.
    pub libsvm: bool,
    /// The widths that a file without a header may have, in rising order.
    pub widths: [usize; 3],
}

/// A format's way to go on reading.
pub(super) trait Rows: Send {
    /// Adds about `rows` rows to `table`, and none only at the end of the input. If a pipe pauses
    /// after some, it marks the table as paused.
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()>;
}

pub(in crate::table) struct Reader {
    pub(super) rows: Box<dyn Rows>,
    /// The latest chunk.
    pub table: Table,
}

impl Reader {
    pub(super) fn with(mut self, options: &ReadOptions, room: Room) -> Self {
        (self.table.options, self.table.room) = (options.clone(), room);
        self
    }

    /// Replaces the table's rows with the next ones.
    pub fn advance(&mut self, rows: usize) -> Result<()> {
        let before = self.table.description.rows;
        let text = std::mem::take(&mut self.table.text_bytes);
        self.table.room.passed += room::size(self.table.rows(), self.table.columns.len(), text);
        self.table.lines.clear();
        self.table.columns.fill(Column::default());
        let goes_on = std::mem::take(&mut self.table.is_paused);
        self.rows.append(&mut self.table, rows)?;
        match goes_on {
            true => self.table.learn_more_notation(),
            false => self.table.learn_notation(),
        }
        self.table.description.rows += before;
        Ok(())
    }

    /// Every row, with each column that the file has.
    pub fn rest(mut self) -> Result<Table> {
        self.advance(usize::MAX)?;
        if self.table.rows() == 0 {
            return Err(Error::NoRows);
        }
        Ok(self.table)
    }

    /// Every row, without the empty and unnamed columns that a spreadsheet leaves at the right.
    pub fn all(self) -> Result<Table> {
        let mut table = self.rest()?;
        if table.description.format == Format::Delimited && !table.description.header {
            let width = table
                .columns
                .iter()
                .rposition(|column| !column.is_blank())
                .map_or(0, |last| last + 1);
            table.columns.truncate(width);
            table.names.truncate(width);
            table.description.columns = width;
        }
        Ok(table)
    }
}
