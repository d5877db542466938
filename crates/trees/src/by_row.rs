//! The bins of each row side by side, as a histogram reads them.

use crate::column::Column;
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

/// For the other columns, the slots of only those values. One-hot and sparse columns therefore
/// cost a histogram little.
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
