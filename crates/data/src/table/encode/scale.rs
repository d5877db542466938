//! Scaling numbers: `z = (x - centre) / spread`, then the smooth clip `z / sqrt(1 + (z / 3)^2)`.
//!
//! The clip keeps the order of values, which is all that trees use, and bounds what an outlier
//! can do to a network.

use serde::{Deserialize, Serialize};

const CLIP: f64 = 3.0;
const UNCLIPPED_UNIT: f64 = 1024.0;
/// Quantiles are taken on about this many values.
const SAMPLE: usize = 8192;
/// The fewest like-scaled columns that share a scale.
const MIN_SHARING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    centre: f64,
    spread: f64,
}

/// What fitting needs to know of a column's training values.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub scale: Scale,
    pub varies: bool,
    pub has_missing: bool,
    least: f64,
    most: f64,
    mostly_zero: bool,
}

impl Scale {
    /// A missing value goes to the centre.
    #[inline]
    pub fn apply(self, value: f64) -> f32 {
        if value.is_nan() {
            return 0.0;
        }
        let z = ((value - self.centre) / self.spread).clamp(-1e12, 1e12);
        (z / (1.0 + z * z * (1.0 / (CLIP * CLIP))).sqrt()) as f32
    }

    /// The same centre, with a unit so large that the clip bends only wild outliers.
    pub fn unclipped(self) -> Self {
        let spread = (self.spread * UNCLIPPED_UNIT).min(f64::MAX);
        Self { spread, ..self }
    }

    pub fn is_valid(self) -> bool {
        self.centre.is_finite() && self.spread.is_finite() && self.spread > 0.0
    }
}

impl Summary {
    /// `values` has NaN where one is missing. `None` if all are.
    pub fn new(mut values: Vec<f64>) -> Option<Self> {
        let rows = values.len();
        values.retain(|value| !value.is_nan());
        let first = *values.first()?;
        let (least, most) = values.iter().fold((first, first), |(least, most), &value| {
            (least.min(value), most.max(value))
        });
        let size = least.abs().max(most.abs());
        // Fractions may have passed through single precision. Whole numbers are exact.
        let varies = most - least > size * 2.5e-7
            || (most - least > size * 1e-14 && !is_rounding(&values, size));

        let sorted = sorted_sample(&values);
        let quantile = |share: f64| sorted[((sorted.len() - 1) as f64 * share).round() as usize];
        let centre = quantile(0.5);
        // 1.35 is the quartile range of a standard normal.
        let mut spread = (quantile(0.75) - quantile(0.25)) / 1.35;
        let noise = (centre.abs() * 1e-14).max((quantile(0.95) - quantile(0.05)) * 1e-6);
        if !varies {
            spread = size.max(1.0);
        } else if spread <= noise {
            // Most values are the same, so the scale is that of the others.

            let others: Vec<_> = values
                .iter()
                .map(|value| (value - centre).abs())
                .filter(|&gap| gap > noise)
                .collect();
            spread = sorted_sample(&others)
                .get(others.len().min(SAMPLE) / 2)
                .copied()
                .unwrap_or(most - least);
        }
        let scale = Scale {
            centre,
            spread: spread.clamp(f64::MIN_POSITIVE, f64::MAX),
        };
        Some(Self {
            scale,
            varies,
            has_missing: values.len() < rows,
            least,
            most,
            mostly_zero: centre == 0.0,
        })
    }
}

/// Whether values within a few parts in ten million of each other differ by rounding alone.
fn is_rounding(values: &[f64], size: f64) -> bool {
    let mut sorted = sorted_sample(values);
    let whole = size < 1e15 && values.iter().all(|value| value.fract() == 0.0);
    sorted.dedup();
    !whole && sorted.len() <= 5
}

fn sorted_sample(values: &[f64]) -> Vec<f64> {
    // Steps of the golden ratio cover the rows evenly, and fall in with no period that they have.
    let spaced = |step: usize| {
        values[((step as f64 * 0.618_033_988_749_895).fract() * values.len() as f64) as usize]
    };
    let mut sample = if values.len() <= SAMPLE {
        values.to_vec()
    } else {
        (0..SAMPLE).map(spaced).collect()
    };
    sample.sort_unstable_by(f64::total_cmp);
    sample
}

/// Gives one scale to many non-negative columns that top out alike, as pixels do.
///
/// Their sizes can be compared, and a scale of its own would blow up a column that is nearly always 0.
pub(super) fn share(columns: &mut [&mut Summary]) {
    let eligible = |column: &Summary| column.varies && column.least >= 0.0;
    let mut tops: Vec<_> = columns
        .iter()
        .filter(|column| eligible(column))
        .map(|column| column.most)
        .collect();
    tops.sort_unstable_by(f64::total_cmp);
    let Some(&top) = tops.get(tops.len() * 3 / 4) else {
        return;
    };
    // A column far above 0 throughout would lose its contrast.
    let reaches = |column: &Summary| {
        (0.7 * top..=1.1 * top).contains(&column.most) && column.least <= 0.25 * top
    };
    let faint = |column: &Summary| column.mostly_zero && column.most < top && column.most != 1.0;
    let joins = |column: &Summary| eligible(column) && (reaches(column) || faint(column));
    let alike = columns
        .iter()
        .filter(|column| eligible(column) && reaches(column))
        .count();
    let joining = columns.iter().filter(|column| joins(column)).count();
    // Columns left on scales of their own would outweigh the rest, so there must be few.
    if alike < MIN_SHARING || alike * 2 < joining || joining * 10 < columns.len() * 9 {
        return;
    }
    for column in columns.iter_mut().filter(|column| joins(column)) {
        column.scale = Scale {
            centre: 0.0,
            spread: top,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclipped_scale_keeps_proportions_and_still_bounds_an_outlier() {
        let (centre, spread) = (10.0, 2.0);
        let scale = Scale { centre, spread }.unclipped();
        assert!((scale.apply(50.0) / scale.apply(12.0) - 20.0).abs() < 1e-2);
        assert!(scale.apply(1e300) <= CLIP as f32);
    }
}
