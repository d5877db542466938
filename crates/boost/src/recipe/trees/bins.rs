//! The training rows with each value replaced by its bin, made once for all trees.

use std::ops::Range;

use ndarray::ArrayView2;

use crate::recipe::columns;

/// A histogram has a slot for each bin of each column that can be split.
pub(in crate::recipe) struct Bins {
    pub(super) columns: Vec<Column>,
    pub(super) slots: usize,
    /// Row after row, the slots of the values outside their column's commonest bin. One-hot
    /// and sparse columns therefore cost a histogram little.
    entries: Vec<u32>,
    row_starts: Vec<usize>,
}

pub(super) struct Column {
    pub(super) feature: usize,
    /// Bin `b` holds the values above cut `b - 1`, up to cut `b`.
    pub(super) cuts: Vec<f32>,
    pub(super) slots: Range<usize>,
    pub(super) commonest: usize,
    /// The bin of each row.
    pub(super) codes: Vec<u8>,
}

impl Bins {
    /// Places up to `bins` bins, at most 256, by the values in `rows`.
    pub(in crate::recipe) fn new(features: ArrayView2<f32>, rows: &[usize], bins: usize) -> Self {
        let summaries = columns::summarize(features, rows, |sorted| {
            let cuts = columns::cuts(sorted, bins.min(256));
            let runs = sorted.chunk_by(|&a, &b| bin_of(&cuts, a) == bin_of(&cuts, b));
            let longest = runs.max_by_key(|run| run.len());
            let commonest = longest.map_or(0, |run| bin_of(&cuts, run[0]));
            (cuts, commonest)
        });
        let (mut columns, mut slots) = (Vec::new(), 0);
        for (feature, (cuts, commonest)) in summaries.into_iter().enumerate() {
            if !cuts.is_empty() {
                let first = slots;
                slots += cuts.len() + 1;
                columns.push(Column {
                    feature,
                    cuts,
                    slots: first..slots,
                    commonest,
                    codes: Vec::with_capacity(features.nrows()),
                });
            }
        }

        let (mut entries, mut row_starts) = (Vec::new(), vec![0]);
        for row in features.outer_iter() {
            for column in &mut columns {
                let bin = column.bin_of(row[column.feature]);
                column.codes.push(bin as u8);
                if bin != column.commonest {
                    entries.push((column.slots.start + bin) as u32);
                }
            }
            row_starts.push(entries.len());
        }
        Self {
            columns,
            slots,
            entries,
            row_starts,
        }
    }

    /// The mean number of values that a row adds to a histogram.
    pub(in crate::recipe) fn entries_per_row(&self) -> f64 {
        self.entries.len() as f64 / (self.row_starts.len() - 1) as f64
    }

    pub(in crate::recipe) fn bytes(&self) -> usize {
        let codes = self.columns.len() * self.row_starts.len();
        codes + size_of_val(&self.entries[..]) + size_of_val(&self.row_starts[..])
    }

    pub(super) fn entries(&self, row: usize) -> &[u32] {
        &self.entries[self.row_starts[row]..self.row_starts[row + 1]]
    }
}

impl Column {
    fn bin_of(&self, value: f32) -> usize {
        // In a sparse table nearly every value is in a commonest bin that comes first.
        if value <= self.cuts[0] {
            return 0;
        }
        bin_of(&self.cuts, value)
    }
}

fn bin_of(cuts: &[f32], value: f32) -> usize {
    cuts.partition_point(|&cut| cut < value)
}
