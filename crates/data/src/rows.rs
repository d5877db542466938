//! Labelled rows, and seeded samples and hold-outs that keep the classes' shares.

use std::collections::HashMap;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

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
        self.select(&sample_positions(self.labels(), rows, seed))
    }

    /// Splits at random into training rows and a held-out `fraction`, in that order.
    ///
    /// Classes keep their shares, and each keeps at least one row for training.
    pub fn hold_out(&self, fraction: f64, seed: u64) -> Result<(Self, Self)> {
        if !(fraction > 0.0 && fraction < 1.0) {
            return Err(Error::Fraction(fraction));
        }
        let rows = self.len();
        let (mut order, classes) = stratified_order(self.labels(), seed);
        let wanted = (fraction * rows as f64).round() as usize;
        let held = wanted.max(1).min(rows - classes);
        if held == 0 {
            return Err(Error::TooFewRows { rows });
        }
        let (train, held) = order.split_at_mut(rows - held);
        train.sort_unstable();
        held.sort_unstable();
        Ok((self.select(train), self.select(held)))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            features: self.features.select(Axis(0), rows),
            labels: self.labels.select(Axis(0), rows),
        }
    }
}

/// The positions of the rows that [`Rows::sample`] keeps, in ascending order.
pub(crate) fn sample_positions(
    labels: ArrayView1<'_, usize>,
    rows: usize,
    seed: u64,
) -> Vec<usize> {
    let (mut order, _) = stratified_order(labels, seed);
    order.truncate(rows);
    order.sort_unstable();
    order
}

/// A random order that opens with one row of each class and then spreads each class
/// evenly, so that every prefix is a stratified sample. Also counts the classes present.
fn stratified_order(labels: ArrayView1<'_, usize>, seed: u64) -> (Vec<usize>, usize) {
    let mut sizes = HashMap::<usize, usize>::new();
    let ranked: Vec<(usize, usize)> = shuffled(labels.len(), seed)
        .into_iter()
        .map(|row| {
            let seen = sizes.entry(labels[row]).or_default();
            *seen += 1;
            (row, *seen - 1)
        })
        .collect();
    let mut placed: Vec<(usize, f64)> = ranked
        .into_iter()
        .map(|(row, rank)| (row, rank as f64 / sizes[&labels[row]] as f64))
        .collect();
    placed.sort_by(|a, b| a.1.total_cmp(&b.1));
    let order = placed.into_iter().map(|(row, _)| row).collect();
    (order, sizes.len())
}

/// `0..rows` in an order that depends on the seed alone, on any machine.
pub(crate) fn shuffled(rows: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order
}
