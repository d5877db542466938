//! Features to a learner's inputs: `z = (x - centre) / spread`, then the smooth clip
//! `z / sqrt(1 + (z / clip)²)`, which keeps the order of values and bounds what an outlier can do.

use std::ops::Range;

use genboost_boost::error::{check_finite, expect_count, require};
use genboost_cpu::with_widest_vectors;
use ndarray::{Array2, ArrayView2, s};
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

    /// The largest `z`: one whose square is finite, or without a clip the largest float.
    #[inline(always)]
    pub(crate) fn bound(self) -> f64 {
        self.clip.map_or(f32::MAX.into(), |_| 1e12)
    }

    /// The scaled value.
    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        let z = ((value - self.centre) / self.spread).clamp(-self.bound(), self.bound());
        match self.clip {
            Some(clip) => z / (1.0 + z * z * (1.0 / (clip * clip))).sqrt(),
            None => z,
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

    /// Fills the first columns of `outputs`, which has a row for each of `values`, and these steps
    /// from one row and from one column to the next.
    #[inline(always)]
    fn write(&self, values: &mut [f64], outputs: &mut [f32], [down, across]: [usize; 2]) {
        let scale = self.scale;
        for value in &mut *values {
            *value = scale.apply(*value);
        }
        // A column is computed as vectors, and only then spread over the rows.
        let column = &mut [0.0; ROWS_AT_ONCE][..values.len()];
        for index in 0..self.expansion.width() {
            match &self.expansion {
                Expansion::None => fill(column, values, |z| z),
                Expansion::OneHot(_) => fill(column, values, |z| f64::from(z == index as f64)),
                Expansion::Ramps(knots) => {
                    let (low, high) = (knots[index], knots[index + 1]);
                    let (at_centre, rise) = (0_f64.clamp(low, high), high - low);
                    fill(column, values, |z| (z.clamp(low, high) - at_centre) / rise);
                }
            }
            for (row, &value) in column.iter().enumerate() {
                outputs[row * down + index * across] = value;
            }
        }
    }
}

#[inline(always)]
fn fill(column: &mut [f32], values: &[f64], of: impl Fn(f64) -> f64) {
    for (output, &value) in column.iter_mut().zip(values) {
        *output = of(value) as f32;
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
        let mut outputs = Array2::zeros((features.nrows(), self.width()));
        let read = |feature, rows: Range<usize>, values: &mut [f64]| {
            for (value, &x) in values.iter_mut().zip(features.slice(s![rows, feature])) {
                *value = x.into();
            }
        };
        Self::write(&self.placed(), &mut outputs, read);
        Ok(outputs)
    }

    /// For each column that it makes, the feature that it comes from.
    pub(crate) fn origins(&self) -> impl Iterator<Item = usize> {
        (self.inputs.iter())
            .flat_map(|input| std::iter::repeat_n(input.feature, input.expansion.width()))
    }

    /// Each input, after the first of the columns that it makes.
    pub(crate) fn placed(&self) -> Vec<(usize, &Input)> {
        let mut end = 0;
        Vec::from_iter(self.inputs.iter().map(|input| {
            let first = end;
            end += input.expansion.width();
            (first, input)
        }))
    }

    /// Writes the columns of some [placed](Self::placed) `inputs` in the contiguous `outputs`.
    /// `read` gives one feature's finite values in some of the rows.
    pub(crate) fn write(
        inputs: &[(usize, &Input)],
        outputs: &mut Array2<f32>,
        read: impl Fn(usize, Range<usize>, &mut [f64]),
    ) {
        let (rows, steps) = (
            outputs.nrows(),
            [0, 1].map(|axis| outputs.strides()[axis] as usize),
        );
        let outputs = outputs.as_slice_memory_order_mut().unwrap_or_default();
        for first in (0..rows).step_by(ROWS_AT_ONCE) {
            let values = &mut [0.0; ROWS_AT_ONCE][..ROWS_AT_ONCE.min(rows - first)];
            for &(column, input) in inputs {
                // An input that makes no column may lie past the end.
                let own = outputs
                    .get_mut(first * steps[0] + column * steps[1]..)
                    .unwrap_or_default();
                read(input.feature, first..first + values.len(), values);
                with_widest_vectors(
                    #[inline(always)]
                    || input.write(values, own, steps),
                );
            }
        }
    }
}
