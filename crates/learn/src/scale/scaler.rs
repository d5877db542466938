//! Features to a learner's inputs: `z = (x - centre) / spread`, then the smooth clip
//! `z / sqrt(1 + (z / clip)²)`, which keeps the order of values and bounds what an outlier can do.

use std::ops::Range;

use genboost_boost::error::{check_finite, expect_count, require};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// The rows that are scaled together, a feature at a time. Their outputs stay in the cache.
const ROWS_AT_ONCE: usize = 64;

/// The centre and the unit of one feature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The value that becomes 0.
    pub centre: f64,
    /// The distance that becomes 1. A constant feature has the largest there is.
    pub spread: f64,
    /// The bound of the smooth clip, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clip: Option<f64>,
}

/// What a learner reads of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The feature's column.
    pub feature: usize,
    /// How it is scaled.
    pub scale: Scale,
    /// What then becomes of it.
    #[serde(default, skip_serializing_if = "Expansion::is_none")]
    pub expansion: Expansion,
}

/// The columns that a scaled value makes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Expansion {
    /// One, the value itself.
    #[default]
    None,
    /// Piecewise-linear bins: for each neighbouring pair of these ascending knots, a column that
    /// rises by 1 from the first to the second, and is 0 at the centre.
    Ramps(Vec<f64>),
    /// An indicator for each of the codes below this. Any other value sets none.
    OneHot(u8),
}

/// A fitted [`Scaling`](super::Scaling).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Scaler {
    features: usize,
    inputs: Vec<Input>,
}

#[derive(Deserialize)]
struct Unchecked {
    features: usize,
    inputs: Vec<Input>,
}

impl Scale {
    /// Leaves values as they are.
    pub const IDENTITY: Self = Self::new(0.0, 1.0);

    /// Without a clip.
    pub const fn new(centre: f64, spread: f64) -> Self {
        Self {
            centre,
            spread,
            clip: None,
        }
    }

    /// The scaled value.
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        let z = (value - self.centre) / self.spread;
        match self.clip {
            Some(clip) => {
                let z = z.clamp(-1e12, 1e12);
                z / (1.0 + z * z * (1.0 / (clip * clip))).sqrt()
            }
            None => z.clamp(f32::MIN.into(), f32::MAX.into()),
        }
    }
}

impl Input {
    /// The scaled value alone.
    pub fn new(feature: usize, scale: Scale) -> Self {
        let expansion = Expansion::None;
        Self {
            feature,
            scale,
            expansion,
        }
    }

    fn is_valid(&self) -> bool {
        let Scale {
            centre,
            spread,
            clip,
        } = self.scale;
        let is_positive = |value: f64| value > 0.0 && value.is_finite();
        let rises = match &self.expansion {
            Expansion::Ramps(knots) => knots.windows(2).all(|pair| is_positive(pair[1] - pair[0])),
            _ => true,
        };
        rises && centre.is_finite() && is_positive(spread) && clip.is_none_or(is_positive)
    }

    /// Fills `outputs`, which has a row for each of `values`.
    fn write(&self, values: &mut [f64], mut outputs: ArrayViewMut2<f32>) {
        values
            .iter_mut()
            .for_each(|value| *value = self.scale.apply(*value));
        for (index, column) in outputs.columns_mut().into_iter().enumerate() {
            let pairs = column.into_iter().zip(&*values);
            match &self.expansion {
                Expansion::None => pairs.for_each(|(output, &z)| *output = z as f32),
                Expansion::OneHot(_) => {
                    pairs.for_each(|(output, &z)| *output = f32::from(z == index as f64))
                }
                Expansion::Ramps(knots) => {
                    let (low, high) = (knots[index], knots[index + 1]);
                    let rise =
                        |z: f64| (z.clamp(low, high) - 0_f64.clamp(low, high)) / (high - low);
                    pairs.for_each(|(output, &z)| *output = rise(z) as f32);
                }
            }
        }
    }
}

impl Expansion {
    fn is_none(&self) -> bool {
        *self == Self::None
    }

    fn width(&self) -> usize {
        match self {
            Self::None => 1,
            Self::Ramps(knots) => knots.len().saturating_sub(1),
            Self::OneHot(levels) => usize::from(*levels),
        }
    }
}

impl TryFrom<Unchecked> for Scaler {
    type Error = crate::error::Error;

    fn try_from(Unchecked { features, inputs }: Unchecked) -> Result<Self> {
        Self::new(features, inputs)
    }
}

impl Scaler {
    /// Makes these `inputs`, in order, of rows with so many `features`.
    pub fn new(features: usize, inputs: Vec<Input>) -> Result<Self> {
        for input in &inputs {
            let (is_valid, shown) = (
                input.feature < features && input.is_valid(),
                format_args!("{input:?}"),
            );
            require(
                is_valid,
                "an input",
                shown,
                "of a feature, with a finite centre and a positive spread",
            )?;
        }
        Ok(Self { features, inputs })
    }

    /// The columns that it reads.
    pub fn features(&self) -> usize {
        self.features
    }

    /// What it makes of them.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The columns that it makes.
    pub fn width(&self) -> usize {
        self.inputs
            .iter()
            .map(|input| input.expansion.width())
            .sum()
    }

    /// Scales finite rows that have the training rows' columns. The result is row-major and finite.
    pub fn transform(&self, features: ArrayView2<f32>) -> Result<Array2<f32>> {
        expect_count("columns", self.features, features.ncols())?;
        check_finite("feature", features)?;
        Ok(self.apply(features.nrows(), |feature, rows, values| {
            let column = features.slice(s![rows, feature]);
            values
                .iter_mut()
                .zip(column)
                .for_each(|(value, &x)| *value = x.into());
        }))
    }

    /// The inputs of so many `rows`. `read` gives one feature's finite values in some of them.
    pub(crate) fn apply(
        &self,
        rows: usize,
        read: impl Fn(usize, Range<usize>, &mut [f64]),
    ) -> Array2<f32> {
        let mut outputs = Array2::zeros((rows, self.width()));
        let chunks = outputs.axis_chunks_iter_mut(Axis(0), ROWS_AT_ONCE);
        for (first, mut rest) in (0..).step_by(ROWS_AT_ONCE).zip(chunks) {
            let values = &mut [0.0; ROWS_AT_ONCE][..rest.nrows()];
            for input in &self.inputs {
                let own;
                (own, rest) = rest.split_at(Axis(1), input.expansion.width());
                read(input.feature, first..first + values.len(), values);
                input.write(values, own);
            }
        }
        outputs
    }
}
