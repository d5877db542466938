//! Empirical Rademacher complexities from their definition: over every sign vector, or random ones.

use ndarray::{Array2, ArrayView2};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::concentration::deviation;
use crate::error::{
    Result, count, finite, non_negative, not_empty, representable, require, surprise,
};
use crate::margin::check_row;

/// Sign vectors are handled this many at a time, so that one pass over the class serves them all.
pub(crate) const LANES: usize = 16;

/// One point's sign in each of the vectors.
pub(crate) type Signs = [i8; LANES];

const MOST_EXACT_SAMPLES: usize = 20;
const MOST_DRAWS: u64 = 10_000_000;
/// The limit on sign vectors times the values read for each: a minute or two of work.
const MOST_WORK: f64 = 1e11;

/// A class whose best correlation with a sign vector can be found exactly.
pub(crate) trait Maximise {
    fn samples(&self) -> usize;
    /// The length of the interval that holds the class's values.
    fn width(&self) -> f64;
    /// How many values one sign vector reads.
    fn work(&self) -> usize;
    /// For each vector, `sup (1/m) Σ σ_i (h(x_i) - midpoint)`.
    fn suprema(&self, signs: &[Signs]) -> [f64; LANES];
}

/// The mean supremum over `vectors` sign vectors. `bits(first, point)` gives a point's signs in
/// the vectors numbered from `first`.
fn mean(class: &impl Maximise, vectors: u64, mut bits: impl FnMut(u64, usize) -> u32) -> f64 {
    let mut signs = vec![[0; LANES]; class.samples()];
    let mut mean = 0.0;
    for first in (0..vectors).step_by(LANES) {
        for (point, signs) in signs.iter_mut().enumerate() {
            let bits = bits(first, point);
            *signs = std::array::from_fn(|lane| 2 * ((bits >> lane) & 1) as i8 - 1);
        }
        let wanted = class.suprema(&signs).into_iter().zip(first..vectors);
        mean += wanted.map(|(best, _)| best / vectors as f64).sum::<f64>();
    }
    mean
}

pub(crate) fn exact(class: &impl Maximise) -> Result<f64> {
    let samples = class.samples();
    let rule = "at most 20 for an exact complexity";
    require(samples <= MOST_EXACT_SAMPLES, "samples", rule, samples)?;
    let vectors = 1u64 << samples;
    let holds = vectors as f64 * class.work() as f64 <= MOST_WORK;
    let rule = "few enough that 2^samples times the table's size is at most 1e11";
    require(holds, "samples", rule, samples)?;
    let bits = |first: u64, point: usize| {
        (0..LANES as u64).fold(0, |bits, lane| {
            bits | (((first + lane) >> point) & 1) << lane
        }) as u32
    };
    // The mean of suprema is at least the supremum of means, 0, whatever rounding says.
    Ok(representable("the complexity", mean(class, vectors, bits))?.max(0.0))
}

pub(crate) fn monte_carlo(class: &impl Maximise, draws: u64, seed: u64) -> Result<MonteCarlo> {
    let work = count("draws", draws)? * class.work() as f64;
    let rule = "at most 1e7, and at most 1e11 over the table's size";
    require(
        draws <= MOST_DRAWS && work <= MOST_WORK,
        "draws",
        rule,
        draws,
    )?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let estimate = mean(class, draws, |_, _| random.next_u32());
    Ok(MonteCarlo {
        estimate: representable("the complexity", estimate)?,
        width: class.width(),
        samples: class.samples() as u64,
        draws,
    })
}

/// An unbiased estimate of an empirical complexity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MonteCarlo {
    /// The mean over the draws of the exact supremum, for the class less its interval's midpoint.
    /// A greedy search gives too little, and no bound.
    pub estimate: f64,
    /// The length of the interval that holds the class's values.
    pub width: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// The number of independent sign vectors.
    pub draws: u64,
}

impl MonteCarlo {
    /// A bound on the empirical complexity: `estimate + width · H(m · draws, δ)`, and at least 0.
    pub fn upper_bound(&self, delta: f64) -> Result<f64> {
        let signs = count("samples", self.samples)? * count("draws", self.draws)?;
        let spread = non_negative("width", self.width)? * deviation(signs, surprise(delta)?);
        let bound = finite("estimate", self.estimate)? + spread;
        representable("the complexity", bound.max(0.0))
    }
}

/// A finite class, given by each function's values on the sample.
#[derive(Debug, Clone)]
pub struct FiniteClass {
    centred: Array2<f64>,
    width: f64,
}

impl FiniteClass {
    /// Takes `values` as functions by points.
    pub fn new<F: Copy + Into<f64>>(values: ArrayView2<F>) -> Result<Self> {
        not_empty("values", values.len())?;
        for (index, function) in values.outer_iter().enumerate() {
            check_row("values", index, function)?;
        }
        let values: Array2<f64> = values.mapv(Into::into);
        let low = values.fold(f64::INFINITY, |low, &value| low.min(value));
        let high = values.fold(f64::NEG_INFINITY, |high, &value| high.max(value));
        let width = representable("the range of the values", high - low)?;
        let centred = values - (low + width / 2.0);
        Ok(Self { centred, width })
    }

    /// The empirical complexity, over every sign vector of at most 20 points.
    pub fn exact(&self) -> Result<f64> {
        exact(self)
    }

    /// An estimate of it from `draws` random sign vectors.
    pub fn monte_carlo(&self, draws: u64, seed: u64) -> Result<MonteCarlo> {
        monte_carlo(self, draws, seed)
    }
}

impl Maximise for FiniteClass {
    fn samples(&self) -> usize {
        self.centred.ncols()
    }

    fn width(&self) -> f64 {
        self.width
    }

    fn work(&self) -> usize {
        self.centred.len()
    }

    fn suprema(&self, signs: &[Signs]) -> [f64; LANES] {
        let weight = 1.0 / signs.len() as f64;
        let mut best = [f64::NEG_INFINITY; LANES];
        for function in self.centred.outer_iter() {
            let mut sums = [0.0; LANES];
            for (value, signs) in function.iter().zip(signs) {
                for (sum, &sign) in sums.iter_mut().zip(signs) {
                    *sum += value * weight * f64::from(sign);
                }
            }
            best = std::array::from_fn(|lane| best[lane].max(sums[lane]));
        }
        best
    }
}
