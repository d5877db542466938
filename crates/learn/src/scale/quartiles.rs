//! A column's median and quartiles, and the scales that follow from them.

use super::scaler::Scale;
use crate::columns::Numbers;

const CLIP: f64 = 3.0;
/// Quantiles are taken on about this many values.
const SAMPLE: usize = 8192;
/// The fewest like-scaled columns that share a scale.
const MIN_SHARING: usize = 32;

/// How a column's training values lie.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub(crate) median: f64,
    /// Whether they differ by more than rounding.
    pub(crate) varies: bool,
    pub(crate) has_missing: bool,
    unit: f64,
    least: f64,
    most: f64,
}

impl Spread {
    /// `values` has NaN where one is missing. `None` if all are.
    pub(crate) fn of(mut values: Vec<f64>) -> Option<Self> {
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
        Some(Self {
            median: centre,
            unit: spread.clamp(f64::MIN_POSITIVE, f64::MAX),
            varies,
            has_missing: values.len() < rows,
            least,
            most,
        })
    }
}

impl Scale {
    /// Each column's scale by [`Scaling::Quartiles`](super::Scaling::Quartiles), of the values that
    /// it has. One that is the same in every row gets none.
    pub fn by_quartiles(columns: &[&Numbers]) -> Vec<Option<Self>> {
        let spread = |column: &&Numbers| {
            Spread::of(column.iter().collect()).filter(|spread| spread.varies || spread.has_missing)
        };
        let spreads = Vec::from_iter(columns.iter().map(spread));
        let mut scales = scales(&Vec::from_iter(spreads.iter().flatten().copied())).into_iter();
        spreads
            .iter()
            .map(|spread| spread.and_then(|_| scales.next()))
            .collect()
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

/// Each column's scale. Many non-negative columns that top out alike, as pixels do, share one.
///
/// Their sizes can be compared, and a scale of its own would blow up a column that is nearly always 0.
pub(super) fn scales(columns: &[Spread]) -> Vec<Scale> {
    let eligible = |column: &Spread| column.varies && column.least >= 0.0;
    let tops = columns.iter().filter(|column| eligible(column));
    let mut tops = Vec::from_iter(tops.map(|column| column.most));
    tops.sort_unstable_by(f64::total_cmp);
    let top = tops.get(tops.len() * 3 / 4).copied().unwrap_or(0.0);
    // A column far above 0 throughout would lose its contrast.
    let reaches = |column: &Spread| {
        (0.7 * top..=1.1 * top).contains(&column.most) && column.least <= 0.25 * top
    };
    let faint = |column: &Spread| column.median == 0.0 && column.most < top && column.most != 1.0;
    let joins = |column: &Spread| eligible(column) && (reaches(column) || faint(column));
    let count =
        |holds: &dyn Fn(&Spread) -> bool| columns.iter().filter(|&column| holds(column)).count();
    let (alike, joining) = (
        count(&|column| eligible(column) && reaches(column)),
        count(&joins),
    );
    // Columns left on scales of their own would outweigh the rest, so there must be few.
    let shares = alike >= MIN_SHARING && alike * 2 >= joining && joining * 10 >= columns.len() * 9;
    let scale = |column: &Spread| {
        let (centre, spread) = match shares && joins(column) {
            true => (0.0, top),
            false => (column.median, column.unit),
        };
        Scale {
            centre,
            spread,
            clip: Some(CLIP),
        }
    };
    columns.iter().map(scale).collect()
}
