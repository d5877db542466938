//! How large a table may grow: within the memory, and in proportion to a packed file's size.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::error::{Error, Result};
use super::limits::{MAX_CELLS, MAX_COLUMNS, MAX_GROWTH};

/// What a cell and a row take on their way to a model, besides their text.
const CELL_BYTES: u64 = 8;
const ROW_BYTES: u64 = 100;

/// A packed file may always grow to this size.
const FREE_GROWTH_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Room {
    pub memory: Option<u64>,
    /// For a packed file, the bytes of it that were read so far.
    pub packed: Option<Arc<AtomicU64>>,
    /// The size of a stream's earlier chunks.
    pub passed: u64,
}

/// The bytes that a table counts for.
pub(super) fn size(rows: usize, columns: usize, text: usize) -> u64 {
    let row = (CELL_BYTES.saturating_mul(columns as u64)).saturating_add(ROW_BYTES);
    row.saturating_mul(rows as u64).saturating_add(text as u64)
}

impl Room {
    /// For a packed file of `bytes`, unless it came out of another one.
    pub fn packed_in(mut self, bytes: u64) -> Self {
        self.packed.get_or_insert_with(|| Arc::new(bytes.into()));
        self
    }

    /// Whether a table of this shape, with `text` bytes in its cells, may be held.
    pub fn check(&self, rows: usize, columns: usize, text: usize) -> Result<()> {
        let size = size(rows, columns, text);
        self.check_growth(size)?;
        check_cells(rows, columns)?;
        match self.memory {
            Some(limit) if size > limit => Err(Error::Memory { limit }),
            _ => Ok(()),
        }
    }

    pub fn check_growth(&self, size: u64) -> Result<()> {
        let Some(packed) = &self.packed else {
            return Ok(());
        };
        let packed = packed.load(Ordering::Relaxed);
        let limit = packed.saturating_mul(MAX_GROWTH).max(FREE_GROWTH_BYTES);
        match self.passed.saturating_add(size) > limit {
            true => Err(Error::Growth { limit }),
            false => Ok(()),
        }
    }
}

pub(super) fn check_columns(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::TooMany {
            what: "columns",
            limit: MAX_COLUMNS,
        });
    }
    Ok(())
}

pub(super) fn check_cells(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        return Err(Error::TooManyCells {
            rows,
            columns,
            limit: MAX_CELLS,
        });
    }
    Ok(())
}
