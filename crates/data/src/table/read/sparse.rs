//! The rows of a sparse file, whose zeros take no memory.

use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::error::Result;
use crate::table::room::check_cells;

/// The values in a chunk of a stream.
const CHUNK_VALUES: usize = 1 << 21;
/// What a value and a column take on their way to a model.
const VALUE_BYTES: usize = 32;
const COLUMN_BYTES: usize = 500;

/// Counts a table's values, and the rows that each of its columns has been given.
#[derive(Default)]
pub(super) struct Filling {
    filled: Vec<usize>,
    values: usize,
}

impl Filling {
    /// Whether a chunk of so many `rows` has room for more.
    pub fn wants_more(&self, table: &Table, rows: usize) -> bool {
        table.rows() < rows && (rows == usize::MAX || self.values < CHUNK_VALUES)
    }

    /// The `column` of this `index`, ready for its cell in `row`.
    pub fn at<'c>(&mut self, column: &'c mut Column, index: usize, row: usize) -> &'c mut Column {
        self.filled.resize(self.filled.len().max(index + 1), 0);
        column.push_zeros(row - self.filled[index]);
        self.filled[index] = row + 1;
        self.values += 1;
        column
    }

    /// Adds zeros to the `column` of this `index`, up to so many `rows`.
    pub fn finish(&self, column: &mut Column, index: usize, rows: usize) {
        column.push_zeros(rows - self.filled.get(index).unwrap_or(&0));
    }

    /// Whether the table may be held, with so many `columns`.
    pub fn check(&self, table: &Table, columns: usize) -> Result<()> {
        let bytes = table.text_bytes + self.values * VALUE_BYTES + columns * COLUMN_BYTES;
        // Zeros that stand for missing values are not left out.
        if table
            .options
            .missing
            .iter()
            .any(|word| word.trim().parse() == Ok(0.0))
        {
            return table.room.check(table.rows(), columns, bytes);
        }
        check_cells(self.values, 1)?;
        table.room.check(table.rows(), 0, bytes)
    }
}
