//! What a tuned network reads: each column robustly scaled and softly clipped, then its bins.

use ndarray::{Array2, ArrayView2, Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use super::columns;

/// The clip's bound, in units of a column's spread.
const CLIP: f64 = 4.0;

/// Within this share of a normal column's values lies one standard deviation.
const SPREAD_QUANTILE: f64 = 0.68;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Encoding {
    columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Column {
    median: f64,
    /// The inverse of the spread.
    factor: f64,
    /// Each neighbouring pair makes an input that rises by 1 from the first to the second.
    knots: Vec<f64>,
}

impl Encoding {
    /// Gives each column of many values up to `bins` piecewise-linear bins.
    pub(super) fn fit(features: ArrayView2<f32>, rows: &[usize], bins: usize) -> Self {
        let columns = columns::summarize(features, rows, |sorted| Column::fit(sorted, bins));
        Self { columns }
    }

    pub(super) fn input_width(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn width(&self) -> usize {
        let widths = self.columns.iter().map(|column| column.knots.len().max(1));
        widths.sum()
    }

    fn apply(
        &self,
        features: ArrayView2<f32>,
        rows: impl ExactSizeIterator<Item = usize>,
    ) -> Array2<f32> {
        let mut encoded = Array2::zeros((rows.len(), self.width()));
        for (row, mut outputs) in rows.zip(encoded.outer_iter_mut()) {
            let mut place = 0;
            for (column, &value) in self.columns.iter().zip(features.row(row)) {
                let value = f64::from(value);
                let scaled = (value - column.median) * column.factor;
                if scaled != 0.0 {
                    outputs[place] = (scaled / (1.0 + (scaled / CLIP).powi(2)).sqrt()) as f32;
                }
                place += 1;
                for pair in column.knots.windows(2) {
                    let ramp = |at: f64| at.max(pair[0]).min(pair[1]);
                    let rise = ramp(value) - ramp(column.median);
                    outputs[place] = (rise / (pair[1] - pair[0])) as f32;
                    place += 1;
                }
            }
        }
        encoded
    }
}

/// What a member reads of some of the rows, which ascend, or of all.
pub(super) fn inputs<'a>(
    encoding: Option<&Encoding>,
    features: ArrayView2<'a, f32>,
    rows: Option<&[usize]>,
) -> CowArray<'a, f32, Ix2> {
    let some = rows.filter(|rows| rows.len() < features.nrows());
    match (encoding, some) {
        (Some(encoding), Some(rows)) => encoding.apply(features, rows.iter().copied()).into(),
        (Some(encoding), None) => encoding.apply(features, 0..features.nrows()).into(),
        (None, Some(rows)) => features.select(Axis(0), rows).into(),
        (None, None) => features.into(),
    }
}

impl Column {
    fn fit(sorted: &[f32], bins: usize) -> Self {
        let median = f64::from(sorted[sorted.len() / 2]);
        // Leaving out the rows at the median gives a rare category, or a pixel that is mostly
        // dark, the same scale as a common one.
        let distances = sorted
            .iter()
            .map(|&value| (f64::from(value) - median).abs());
        let mut distances = Vec::from_iter(distances.filter(|&distance| distance > 0.0));
        let place = (distances.len() as f64 * SPREAD_QUANTILE) as usize;
        let factor = if distances.is_empty() {
            0.0
        } else {
            let (_, spread, _) = distances.select_nth_unstable_by(place, f64::total_cmp);
            spread.recip()
        };

        let mut knots = columns::cuts(sorted, bins.max(1));
        if knots.len() < 2 {
            knots.clear();
        } else {
            knots.insert(0, sorted[0]);
            knots.push(sorted[sorted.len() - 1]);
            knots.dedup();
        }
        Self {
            median,
            factor,
            knots: knots.into_iter().map(f64::from).collect(),
        }
    }
}
