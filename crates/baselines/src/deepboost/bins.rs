//! The training rows as histogram bins.

use ndarray::{ArrayView1, ArrayView2};

/// A feature with no more distinct values than this keeps every cut.
const MAX_BINS: usize = 64;

/// The cuts of all features in one numbering, and where each row falls.
///
/// A row is listed under the highest cut of a feature that it exceeds. Rows in a feature's lowest
/// bin are so left out, which makes images and one-hot columns cheap.
pub(super) struct Bins {
    /// Feature by feature, ascending.
    pub(super) thresholds: Vec<f32>,
    /// Feature `j` has the cuts `starts[j]..starts[j + 1]`.
    pub(super) starts: Vec<usize>,
    by_row: Vec<Vec<u32>>,
}

impl Bins {
    pub(super) fn new(x: ArrayView2<f32>) -> Self {
        let mut bins = Self {
            thresholds: Vec::new(),
            starts: vec![0],
            by_row: vec![Vec::new(); x.nrows()],
        };
        for column in x.columns() {
            let (start, cuts) = (bins.thresholds.len(), cuts(column));
            for (listed, &value) in bins.by_row.iter_mut().zip(column) {
                let exceeded = cuts.partition_point(|&cut| cut < value);
                listed.extend(exceeded.checked_sub(1).map(|cut| (start + cut) as u32));
            }
            bins.thresholds.extend(cuts);
            bins.starts.push(bins.thresholds.len());
        }
        bins
    }

    /// The cuts that `row` is listed under.
    pub(super) fn of_row(&self, row: usize) -> &[u32] {
        &self.by_row[row]
    }
}

/// Thresholds between distinct values, with about as many rows between any two.
fn cuts(column: ArrayView1<f32>) -> Vec<f32> {
    let mut sorted = column.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let mut gaps = Vec::from_iter((1..sorted.len()).filter(|&at| sorted[at - 1] < sorted[at]));
    if gaps.len() >= MAX_BINS {
        gaps.dedup_by_key(|at| *at * MAX_BINS / sorted.len());
    }
    let between = |&at: &usize| {
        let (low, high) = (sorted[at - 1], sorted[at]);
        // The midpoint of neighbouring numbers can round up.
        low.midpoint(high).min(high.next_down())
    };
    gaps.iter().map(between).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, array};

    use super::*;

    #[test]
    fn cuts_separate_neighbouring_numbers_and_are_few() {
        let low = 1.0_f32.next_up();
        assert_eq!(cuts(array![low, low.next_up(), low].view()), [low]);
        assert_eq!(cuts(Array1::range(0.0, 6400.0, 1.0).view()).len(), 64);
    }
}
