//! The bins of each row side by side, as a histogram reads them.

use crate::column::{Column, MAX_BINS};
use crate::threads::share;

/// The rows that a thread lays out at a time.
const ROWS_AT_ONCE: usize = 2048;

/// The bins of the columns in which most values lie outside the commonest bin.
#[derive(Clone, Debug)]
pub(crate) struct DenseRows {
    /// Each column's first slot.
    pub(crate) starts: Vec<usize>,
    /// Row after row.
    pub(crate) codes: Vec<u8>,
}

/// Columns of two bins, such as indicators, eight to a byte. A bit is set outside the commonest bin.
#[derive(Clone, Debug)]
pub(crate) struct FlagRows {
    /// Each byte as a dense column, in a histogram of its own that has a slot for every pattern.
    pub(crate) bytes: DenseRows,
    /// The slot that each bit stands for.
    pub(crate) slots: Vec<usize>,
}

/// For the other columns, the slots of the values outside the commonest bin. Sparse columns
/// therefore cost a histogram little.
#[derive(Clone, Debug)]
pub(crate) struct SparseRows {
    entries: Vec<u32>,
    row_starts: Vec<usize>,
}

impl DenseRows {
    pub(crate) fn new(columns: &[&Column], rows: usize) -> Self {
        let (width, mut codes) = (columns.len(), vec![0; rows * columns.len()]);
        let parts = codes.chunks_mut(ROWS_AT_ONCE * width.max(1));
        share((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, part)| {
            for (place, column) in columns.iter().enumerate() {
                for (row, &code) in part.chunks_exact_mut(width).zip(&column.codes[first..]) {
                    row[place] = code;
                }
            }
        });
        let starts = columns.iter().map(|column| column.slots.start).collect();
        Self { starts, codes }
    }

    /// The first bin of `row`, or 0.
    #[inline(always)]
    pub(crate) fn first_of(&self, row: usize) -> u8 {
        *self.codes.get(row * self.starts.len()).unwrap_or(&0)
    }
}

impl FlagRows {
    /// Whether a row's bytes for these `columns` are summed sooner than a list of its set bits.
    pub(crate) fn suit(columns: &[&Column], rows: usize) -> bool {
        let set = columns.iter().map(|column| column.uncommon).sum::<usize>() / rows;
        columns.len().div_ceil(8) <= 2 * set + 8
    }

    pub(crate) fn new(columns: &[&Column], rows: usize) -> Self {
        let width = columns.len().div_ceil(8);
        let mut codes = vec![0; rows * width];
        let parts = codes.chunks_mut(ROWS_AT_ONCE * width.max(1));
        share((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, part)| {
            for (place, column) in columns.iter().enumerate() {
                for (row, &code) in part.chunks_exact_mut(width).zip(&column.codes[first..]) {
                    row[place / 8] |= (code ^ column.commonest as u8) << (place % 8);
                }
            }
        });
        let starts = (0..width).map(|byte| byte * MAX_BINS).collect();
        let slot = |column: &&Column| column.slots.start + 1 - column.commonest;
        Self {
            bytes: DenseRows { starts, codes },
            slots: columns.iter().map(slot).collect(),
        }
    }

    /// Calls `visit` with the slot of each bit that `row` sets.
    #[inline(always)]
    pub(crate) fn for_each_set(&self, row: usize, mut visit: impl FnMut(usize)) {
        let width = self.bytes.starts.len();
        let words = self.bytes.codes[row * width..][..width].chunks(8);
        for (bytes, slots) in words.zip(self.slots.chunks(64)) {
            let mut bits = (bytes.iter().rev()).fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            while bits != 0 {
                visit(slots[bits.trailing_zeros() as usize]);
                bits &= bits - 1;
            }
        }
    }
}

impl SparseRows {
    pub(crate) fn new(columns: &[&Column], rows: usize) -> Self {
        let mut row_starts = vec![0; rows + 1];
        let parts = row_starts[1..].chunks_mut(ROWS_AT_ONCE);
        share((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, counts)| {
            for column in columns {
                for (count, &code) in counts.iter_mut().zip(&column.codes[first..]) {
                    *count += usize::from(usize::from(code) != column.commonest);
                }
            }
        });
        for row in 0..rows {
            row_starts[row + 1] += row_starts[row];
        }

        let mut entries = vec![0; row_starts[rows]];
        let mut rest = &mut entries[..];
        let parts = (0..rows).step_by(ROWS_AT_ONCE).filter_map(|first| {
            let part = first..rows.min(first + ROWS_AT_ONCE);
            let count = row_starts[part.end] - row_starts[first];
            Some((part, rest.split_off_mut(..count)?))
        });
        let columns = columns.iter().map(|column| {
            let start = column.slots.start as u32;
            (&column.codes[..], start, column.commonest as u8)
        });
        let columns = Vec::from_iter(columns);
        share(parts, |(part, entries)| {
            let (mut kept, mut filled) = (vec![0; columns.len()], 0);
            for row in part {
                // Every slot is written, as a branch on the value would be slow.
                let mut count = 0;
                for &(codes, start, commonest) in &columns {
                    kept[count] = start + u32::from(codes[row]);
                    count += usize::from(codes[row] != commonest);
                }
                entries[filled..][..count].copy_from_slice(&kept[..count]);
                filled += count;
            }
        });
        Self {
            entries,
            row_starts,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline(always)]
    pub(crate) fn of(&self, row: usize) -> &[u32] {
        &self.entries[self.row_starts[row]..self.row_starts[row + 1]]
    }
}
