//! The three simulations of the paper's Table 1, as its authors generated them.
//!
//! Each part is one fixed stream of rows whose classes alternate, so any prefix of it is a
//! balanced sample. The arithmetic has a fixed order and no fused operations, which keeps
//! the rows the same on machines with different vector units.

use std::ops::Range;

use ndarray::{Array1, Array2};
use ndarray_rand::RandomExt;
use ndarray_rand::rand_distr::StandardNormal;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{Result, Rows};

/// Part of the checksum. Raise it when a generator's rows change, so that old runs are redone.
const VERSION: u32 = 1;
const COLUMNS: usize = 32;
const SHELL_SCALES: [f32; 4] = [1.0, 1.5, 3.0, 4.5];
const SUMS: [Range<usize>; 6] = [0..5, 5..8, 8..11, 11..15, 15..25, 25..32];

type Row = [f32; COLUMNS];

/// The discriminant is the simulation's number in the paper, and its seed.
#[derive(Debug, Clone, Copy)]
pub(super) enum Simulation {
    Shells = 1,
    Monomials = 2,
    ProductOfSums = 3,
}

/// The discriminant picks the random stream. Stream 0 draws the shells' shape.
#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Train = 1,
    Test = 2,
}

pub(super) fn size(part: Part) -> usize {
    match part {
        Part::Train => 1_000_000,
        Part::Test => 500_000,
    }
}

impl Simulation {
    pub fn identity(self) -> String {
        format!("simulation {}, version {VERSION}", self as u8)
    }

    /// The first `limit` rows of a part.
    pub fn generate(self, part: Part, limit: usize) -> Result<Rows> {
        let count = limit.min(size(part));
        let mut features = self.normal(count, part as u64);
        let cells = features.as_slice_mut().expect("a new array is contiguous");
        let (rows, _) = cells.as_chunks_mut::<COLUMNS>();
        let labels = match self {
            Self::Shells => shells(rows),
            Self::Monomials => balanced(rows, &[0, 16], |x| {
                x[0] * x[2] * x[8] * x[10] >= x[16] * x[18] * x[24] * x[26]
            }),
            Self::ProductOfSums => balanced(rows, &[0, 1, 2, 3, 4], |x| {
                let sums = SUMS.map(|range| x[range].iter().sum::<f32>());
                sums.iter().product::<f32>() >= 0.0
            }),
        };
        Rows::new(features, labels)
    }

    fn normal(self, rows: usize, stream: u64) -> Array2<f32> {
        let mut rng = ChaCha8Rng::seed_from_u64(self as u64);
        rng.set_stream(stream);
        Array2::random_using((rows, COLUMNS), StandardNormal, &mut rng)
    }
}

/// S = GGᵀ + 0.1 I, where G's entries are normal with variance 1/32.
fn shell_shape() -> [Row; COLUMNS] {
    let g = Simulation::Shells.normal(COLUMNS, 0);
    std::array::from_fn(|i| {
        std::array::from_fn(|j| {
            let product: f32 = (0..COLUMNS).map(|k| g[[i, k]] * g[[j, k]]).sum();
            product / COLUMNS as f32 + if i == j { 0.1 } else { 0.0 }
        })
    })
}

/// Turns each z into s·zS, taking the four scales in turn.
fn shells(rows: &mut [Row]) -> Array1<usize> {
    let shape = shell_shape();
    for (row, scale) in rows.iter_mut().zip(SHELL_SCALES.iter().cycle()) {
        let mut mixed = [0.0; COLUMNS];
        for (z, direction) in row.iter().zip(&shape) {
            for (x, d) in mixed.iter_mut().zip(direction) {
                *x += z * d;
            }
        }
        *row = mixed.map(|x| scale * x);
    }
    (0..rows.len()).map(|row| row % 2).collect()
}

/// Labels rows by `rule`, after mirroring those that would break the alternation of classes.
///
/// Negating the `mirror` coordinates swaps the classes and leaves the normal density as it
/// is, so a mirrored row is an exact draw from the other class.
fn balanced(rows: &mut [Row], mirror: &[usize], rule: impl Fn(&Row) -> bool) -> Array1<usize> {
    let label = |(index, row): (usize, &mut Row)| {
        if usize::from(rule(row)) != index % 2 {
            for &column in mirror {
                row[column] = -row[column];
            }
        }
        usize::from(rule(row))
    };
    rows.iter_mut().enumerate().map(label).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Solves xS⁻¹ through S's Cholesky factor and returns its squared length.
    fn whitened_norm(factor: &Array2<f64>, x: &[f32]) -> f64 {
        let mut v: Vec<f64> = x.iter().map(|&x| x.into()).collect();
        for i in 0..COLUMNS {
            v[i] = (v[i] - (0..i).map(|k| factor[[i, k]] * v[k]).sum::<f64>()) / factor[[i, i]];
        }
        for i in (0..COLUMNS).rev() {
            let later: f64 = (i + 1..COLUMNS).map(|k| factor[[k, i]] * v[k]).sum();
            v[i] = (v[i] - later) / factor[[i, i]];
        }
        v.iter().map(|v| v * v).sum()
    }

    #[test]
    fn the_bayes_rule_scores_94_4_percent_on_the_shells() {
        let shape = shell_shape();
        let mut factor = Array2::<f64>::zeros((COLUMNS, COLUMNS));
        for (i, j) in (0..COLUMNS).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let known: f64 = (0..j).map(|k| factor[[i, k]] * factor[[j, k]]).sum();
            let rest = f64::from(shape[i][j]) - known;
            factor[[i, j]] = if i == j {
                rest.sqrt()
            } else {
                rest / factor[[j, j]]
            };
        }

        let test = Simulation::Shells.generate(Part::Test, usize::MAX).unwrap();
        let mut right = 0;
        for (x, &label) in test.features().rows().into_iter().zip(test.labels()) {
            let norm = whitened_norm(&factor, x.as_slice().unwrap());
            let density = |s: f64| (-norm / (2.0 * s * s)).exp() / s.powi(32);
            let guess = density(1.5) + density(4.5) > density(1.0) + density(3.0);
            right += usize::from(usize::from(guess) == label);
        }
        let accuracy = 100.0 * right as f64 / test.len() as f64;
        println!("Bayes accuracy {accuracy:.2}%");
        // 0.05 for the figure's rounding, and three standard errors of 0.033.
        assert!((accuracy - 94.4).abs() < 0.15, "{accuracy}");
    }
}
