//! Labelled rows, and seeded samples and hold-outs that keep the classes' shares.

use genboost_learn::split;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use crate::{Error, Result};

/// A matrix of features with a class, counted from 0, for each of its rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Rows {
    features: Array2<f32>,
    labels: Array1<usize>,
}

impl Rows {
    /// Pairs features with labels. There must be one label for each row.
    pub fn new(features: Array2<f32>, labels: Array1<usize>) -> Result<Self> {
        if features.nrows() != labels.len() {
            return Err(Error::Shape {
                what: "labels",
                expected: features.nrows(),
                got: labels.len(),
            });
        }
        Ok(Self { features, labels })
    }

    /// The features, rows by columns.
    pub fn features(&self) -> ArrayView2<'_, f32> {
        self.features.view()
    }

    /// The class of each row.
    pub fn labels(&self) -> ArrayView1<'_, usize> {
        self.labels.view()
    }

    /// Gives up the features and the labels without copying them.
    pub fn into_parts(self) -> (Array2<f32>, Array1<usize>) {
        (self.features, self.labels)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// A random sample of at most `rows` rows, in their present order.
    ///
    /// Classes keep their shares, and each is present if `rows` allows. With one seed, a
    /// smaller sample is part of every larger one.
    pub fn sample(self, rows: usize, seed: u64) -> Self {
        if rows >= self.len() {
            return self;
        }
        self.select(&split::sample(&self.labels.to_vec(), rows, seed))
    }

    /// Splits at random into training rows and a held-out `fraction`, in that order.
    ///
    /// Classes keep their shares, and each keeps at least one row for training.
    pub fn hold_out(&self, fraction: f64, seed: u64) -> Result<(Self, Self)> {
        if !(fraction > 0.0 && fraction < 1.0) {
            return Err(Error::Fraction(fraction));
        }
        let rows = self.len();
        let share = fraction.max(1.0 / rows as f64);
        let fold = split::folds(&self.labels.to_vec(), 1, share, seed).pop();
        let fold = fold.ok_or(Error::TooFewRows { rows })?;
        Ok((self.select(&fold.train), self.select(&fold.held_out)))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(Axis(0), rows),
            labels: self.labels.select(Axis(0), rows),
        }
    }
}
