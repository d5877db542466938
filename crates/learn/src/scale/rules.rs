//! The rules by which a [`Scaler`] is fitted.

use genboost_boost::error::check_finite;
use genboost_trees::{cuts, spaced_sample};
use ndarray::ArrayView2;

use super::quartiles::{self, Spread};
use super::scaler::{Expansion, Input, Scale, Scaler};
use crate::error::Result;
use crate::threads::map_columns;

/// A column counts as constant if its deviation is below this share of its mean: its values
/// then differ only in the last bits of an `f32`.
const ROUNDING_NOISE: f64 = 2.0 * f32::EPSILON as f64;
/// Within this share of a normal column's values lies one standard deviation.
const SPREAD_QUANTILE: f64 = 0.68;
const ROBUST_CLIP: f64 = 4.0;

/// A way to turn raw features into a learner's inputs.
///
/// ```
/// use genboost_learn::Scaling;
/// use genboost_learn::ndarray::array;
///
/// let scaler = Scaling::Standard.fit(array![[1.0, 7.0], [5.0, 7.0]].view())?;
/// assert_eq!(scaler.transform(array![[7.0, 9.0]].view())?, array![[2.0, 0.0]]);
/// # Ok::<(), genboost_learn::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// Leaves the features as they are.
    Identity,
    /// Maps pixels from 0..=255 to 0..=1.
    Pixels,
    /// Gives each column mean 0 and variance 1. A column that was constant becomes 0.
    Standard,
    /// Maps each column's least training value to 0 and its greatest to 1. A column that was
    /// constant becomes 0.
    MinMax,
    /// Turns each column of codes `0..levels` into `levels` indicators. Any other value sets none.
    OneHot {
        /// The number of codes in a column.
        levels: u8,
    },
    /// The distance from the median, in units of the quartile range over 1.35, clipped at 3. Many
    /// columns that top out alike, as pixels do, share one unit.
    Quartiles,
    /// The distance from the median, in units of the usual distance of the values that differ from
    /// it, clipped at 4. A rare category so has the same scale as a common one.
    Robust {
        /// A column of many values also gets up to this many piecewise-linear bins.
        ramps: usize,
    },
}

/// Where a feature comes from, which decides the rules that apply to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nature {
    /// In the user's own units.
    Measured,
    /// An indicator or the like, already of unit size.
    Derived,
    /// Fitted to the target in each fold. Nothing is fitted to it outside of one.
    Statistic,
}

impl Scaling {
    /// Fits the scaling on training rows, which must be finite.
    pub fn fit(self, train: ArrayView2<f32>) -> Result<Scaler> {
        if train.nrows() == 0 {
            return Err(genboost_boost::Error::Empty.into());
        }
        check_finite("feature", train)?;
        let (natures, rows) = (
            vec![Nature::Measured; train.ncols()],
            Vec::from_iter(0..train.nrows()),
        );
        self.fit_features(&natures, &rows, |feature, rows| {
            rows.iter()
                .map(|&row| train[[row, feature]].into())
                .collect()
        })
    }

    /// `read` gives one feature's values in some of the `rows`, with NaN where one is missing.
    pub(crate) fn fit_features(
        self,
        natures: &[Nature],
        rows: &[usize],
        read: impl Fn(usize, &[usize]) -> Vec<f64> + Sync,
    ) -> Result<Scaler> {
        let features = 0..natures.len();
        let plain =
            |scale| Vec::from_iter(features.clone().map(|feature| Input::new(feature, scale)));
        let mut inputs = plain(Scale::IDENTITY);
        match self {
            Self::Identity => {}
            Self::Pixels => inputs = plain(Scale::new(0.0, 255.0)),
            Self::OneHot { levels } => {
                (inputs.iter_mut()).for_each(|input| input.expansion = Expansion::OneHot(levels))
            }
            Self::Standard => (inputs.iter_mut())
                .for_each(|input| input.scale = standard(&read(input.feature, rows))),
            Self::MinMax => (inputs.iter_mut())
                .for_each(|input| input.scale = min_max(&read(input.feature, rows))),
            Self::Quartiles => {
                let measured = features.filter(|&feature| natures[feature] == Nature::Measured);
                let spread = |feature| Some((feature, Spread::of(read(feature, rows))?));
                let spreads = map_columns(rows.len(), measured, spread);
                let (measured, spreads): (Vec<_>, Vec<_>) = spreads.into_iter().flatten().unzip();
                for (feature, scale) in measured.into_iter().zip(quartiles::scales(&spreads)) {
                    inputs[feature].scale = scale;
                }
            }
            Self::Robust { ramps } => {
                let sample = spaced_sample(rows);
                let fitted = |input: Input| match natures[input.feature] {
                    Nature::Statistic => vec![input],
                    _ => robust(input.feature, read(input.feature, &sample), ramps),
                };
                inputs = map_columns(sample.len(), inputs, fitted).concat();
            }
        }
        Scaler::new(natures.len(), inputs)
    }
}

/// Two passes in `f64`, where the square of any `f32` neither overflows nor vanishes.
fn standard(values: &[f64]) -> Scale {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let deviation = (squares / values.len() as f64).sqrt();
    let varies = deviation > ROUNDING_NOISE * mean.abs();
    Scale::new(mean, if varies { deviation } else { f64::MAX })
}

fn min_max(values: &[f64]) -> Scale {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let range = values.iter().copied().fold(least, f64::max) - least;
    Scale::new(least, if range > 0.0 { range } else { f64::MAX })
}

/// The scaled feature, and then its ramps if it has values enough.
fn robust(feature: usize, mut values: Vec<f64>, ramps: usize) -> Vec<Input> {
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    let median = values.get(values.len() / 2).copied().unwrap_or(0.0);
    let distances = values.iter().map(|value| (value - median).abs());
    let mut distances = Vec::from_iter(distances.filter(|&distance| distance > 0.0));
    let place = (distances.len() as f64 * SPREAD_QUANTILE) as usize;
    let spread = match distances.is_empty() {
        true => f64::MAX,
        false => *distances.select_nth_unstable_by(place, f64::total_cmp).1,
    };
    let scale = Scale::new(median, spread.clamp(f64::MIN_POSITIVE, f64::MAX));
    let clip = Some(ROBUST_CLIP);
    let mut inputs = vec![Input::new(feature, Scale { clip, ..scale })];

    let scaled = Vec::from_iter(values.iter().map(|&value| scale.apply(value) as f32));
    let cuts = cuts(&scaled, ramps);
    if let ([least, .., most], [_, _, ..]) = (&scaled[..], &cuts[..]) {
        let mut knots = Vec::from_iter(
            [&[*least], &cuts[..], &[*most]]
                .concat()
                .into_iter()
                .map(f64::from),
        );
        knots.dedup();
        let expansion = Expansion::Ramps(knots);
        inputs.push(Input {
            feature,
            scale,
            expansion,
        });
    }
    inputs
}
