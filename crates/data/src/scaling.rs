//! Scalings of features: fitted on training rows, applied to any.
//!
//! ```
//! use genboost_data::Scaling;
//! use ndarray::array;
//!
//! let scaler = Scaling::Standard.fit(array![[1.0, 7.0], [5.0, 7.0]].view())?;
//! assert_eq!(scaler.transform(array![[7.0, 9.0]].view())?, array![[2.0, 0.0]]);
//! # Ok::<(), genboost_data::Error>(())
//! ```

use ndarray::{Array1, Array2, ArrayView2, Zip};

use crate::{Error, Result};

/// A column counts as constant if its deviation is below this share of its mean: its values
/// then differ only in the last bits of an `f32`.
const ROUNDING_NOISE: f64 = 2.0 * f32::EPSILON as f64;

/// A way to turn raw features into a network's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// Leaves the features as they are.
    Identity,
    /// Maps pixels from 0..=255 to 0..=1.
    Pixels,
    /// Gives each column mean 0 and variance 1. A column that was constant becomes 0.
    Standard,
    /// Turns each column of codes `0..levels` into `levels` indicators. Any other value sets none.
    OneHot {
        /// The number of codes in a column.
        levels: u8,
    },
}

/// A [`Scaling`] that has been fitted.
#[derive(Debug, Clone, PartialEq)]
pub struct Scaler {
    columns: usize,
    map: Map,
}

#[derive(Debug, Clone, PartialEq)]
enum Map {
    Affine {
        centre: Array1<f64>,
        factor: Array1<f64>,
    },
    OneHot {
        levels: usize,
    },
}

impl Scaling {
    /// Fits the scaling on training rows, which must be finite.
    pub fn fit(self, train: ArrayView2<'_, f32>) -> Result<Scaler> {
        if train.nrows() == 0 {
            return Err(Error::NoRows);
        }
        check_finite(train)?;
        let columns = train.ncols();
        let times = |factor| Map::Affine {
            centre: Array1::zeros(columns),
            factor: Array1::from_elem(columns, factor),
        };
        let map = match self {
            Self::Identity => times(1.0),
            Self::Pixels => times(1.0 / 255.0),
            Self::Standard => standardise(train),
            Self::OneHot { levels } => Map::OneHot {
                levels: levels.into(),
            },
        };
        Ok(Scaler { columns, map })
    }
}

impl Scaler {
    /// Scales finite rows that have the training rows' columns. The result is row-major and finite.
    pub fn transform(&self, features: ArrayView2<'_, f32>) -> Result<Array2<f32>> {
        if features.ncols() != self.columns {
            return Err(Error::Shape {
                what: "columns",
                expected: self.columns,
                got: features.ncols(),
            });
        }
        check_finite(features)?;
        Ok(match &self.map {
            Map::Affine { centre, factor } => {
                let mut scaled = Array2::zeros(features.dim());
                Zip::from(&mut scaled)
                    .and(features)
                    .and_broadcast(centre)
                    .and_broadcast(factor)
                    .for_each(|scaled, &x, centre, factor| {
                        let value = ((f64::from(x) - centre) * factor) as f32;
                        *scaled = value.clamp(f32::MIN, f32::MAX);
                    });
                scaled
            }
            &Map::OneHot { levels } => {
                let mut indicators = Array2::zeros((features.nrows(), self.columns * levels));
                for ((row, column), &x) in features.indexed_iter() {
                    let code = x as usize;
                    if code < levels && code as f32 == x {
                        indicators[[row, column * levels + code]] = 1.0;
                    }
                }
                indicators
            }
        })
    }
}

/// Two passes in `f64`, where the square of any `f32` neither overflows nor vanishes.
fn standardise(train: ArrayView2<'_, f32>) -> Map {
    let rows = train.nrows() as f64;
    let mut centre = Array1::<f64>::zeros(train.ncols());
    for row in train.rows() {
        centre.zip_mut_with(&row, |sum, &x| *sum += f64::from(x));
    }
    centre /= rows;

    let mut squares = Array1::<f64>::zeros(train.ncols());
    for row in train.rows() {
        Zip::from(&mut squares)
            .and(row)
            .and(&centre)
            .for_each(|sum, &x, mean| *sum += (f64::from(x) - mean).powi(2));
    }
    let factor = Zip::from(&squares).and(&centre).map_collect(|sum, mean| {
        let deviation = (sum / rows).sqrt();
        if deviation > ROUNDING_NOISE * mean.abs() {
            1.0 / deviation
        } else {
            0.0
        }
    });
    Map::Affine { centre, factor }
}

fn check_finite(features: ArrayView2<'_, f32>) -> Result<()> {
    match features.iter().position(|x| !x.is_finite()) {
        None => Ok(()),
        Some(at) => Err(Error::NotFinite {
            row: at / features.ncols(),
            column: at % features.ncols(),
        }),
    }
}
