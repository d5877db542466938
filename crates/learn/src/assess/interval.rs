//! 95% intervals, which count independent draws.
//!
//! A figure moves by a known amount for each row, that row's influence. The influences of one draw
//! are summed, and the spread of those sums is the figure's standard error (the delta method).

use genboost_theory::HoldOut;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::draws::Draws;
use crate::error::Result;

/// The chance that an interval misses on one side.
const TAIL: f64 = 0.025;
/// With more draws than this, Student's quantile has stopped moving.
const MANY_DRAWS: usize = 2000;

/// One measure of a model, beside that of a rule that reads no column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The model's.
    pub value: f64,
    /// A 95% interval for its value on all rows of the same source. It counts groups, if there are any.
    pub interval: Option<[f64; 2]>,
    /// The rule's.
    pub baseline: f64,
}

/// A figure from 0 to 1, with what its interval is made of.
pub(super) struct Share {
    pub(super) value: f64,
    pub(super) influences: Vec<f64>,
    /// How far one draw unlike any that was seen could move it. This keeps the interval open where
    /// the rows at hand agree by luck.
    pub(super) step: f64,
    pub(super) baseline: f64,
}

impl Share {
    /// The mean of some `terms` from 0 to 1, one for each row.
    pub(super) fn mean(terms: &[f64], baseline: f64, draws: &Draws) -> Self {
        let rows = terms.len() as f64;
        let value = terms.iter().sum::<f64>() / rows;
        Self {
            value,
            influences: terms.iter().map(|term| (term - value) / rows).collect(),
            step: 1.0 / draws.count() as f64,
            baseline,
        }
    }

    /// The sum with another figure of the same rows.
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.value += other.value;
        self.baseline += other.baseline;
        self.step = self.step.hypot(other.step);
        (self.influences.iter_mut().zip(other.influences)).for_each(|(sum, own)| *sum += own);
        self
    }

    pub(super) fn over(mut self, count: f64) -> Self {
        let parts = [&mut self.value, &mut self.baseline, &mut self.step];
        (parts.into_iter().chain(&mut self.influences)).for_each(|part| *part /= count);
        self
    }

    /// Wilson's interval, for as many tosses of a coin as would have the same standard error.
    pub(super) fn interval(&self, draws: &Draws) -> [f64; 2] {
        let Some((error, quantile)) = spread(draws, self.influences.iter().copied()) else {
            return [0.0, 1.0];
        };
        let (value, step) = (self.value.clamp(0.0, 1.0), self.step.min(0.5));
        let inner = value.clamp(step, 1.0 - step);
        let pull = (quantile * error.hypot(step)).powi(2) / (inner * (1.0 - inner));
        let reach = (pull * value * (1.0 - value) + pull * pull / 4.0).sqrt();
        let [low, high] = [-reach, reach].map(|side| (value + pull / 2.0 + side) / (1.0 + pull));
        [low.clamp(0.0, value), high.clamp(value, 1.0)]
    }

    pub(super) fn figure(&self, draws: &Draws) -> Figure {
        Figure {
            value: self.value,
            interval: Some(self.interval(draws)),
            baseline: self.baseline,
        }
    }
}

/// The standard error, and how many of those reach to the end of an interval. `None` for one draw.
fn spread(draws: &Draws, influences: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let count = draws.count() as f64;
    let student = StudentsT::new(0.0, 1.0, draws.count().min(MANY_DRAWS) as f64 - 1.0).ok()?;
    let error = draws.standard_error(influences) * (count / (count - 1.0)).sqrt();
    Some((error, student.inverse_cdf(1.0 - TAIL)))
}

/// For the share of `events` that are 1 and not 0. For independent rows it is Clopper and Pearson's.
pub(super) fn of_rate(events: &[f64], draws: &Draws) -> Result<[f64; 2]> {
    if draws.are_groups() {
        return Ok(Share::mean(events, 0.0, draws).interval(draws));
    }
    let (count, samples) = (events.iter().sum::<f64>() as u64, events.len() as u64);
    let upper = |errors| -> Result<f64> {
        let inputs = HoldOut {
            errors,
            samples,
            delta: TAIL,
        };
        Ok(inputs.bound()?.total().min(1.0))
    };
    Ok([1.0 - upper(samples - count)?, upper(count)?])
}

/// The factors on a positive figure that give its interval, from each row's influence on its logarithm.
pub(super) fn factors(
    draws: &Draws,
    influences: impl IntoIterator<Item = f64>,
) -> Option<[f64; 2]> {
    let (error, quantile) = spread(draws, influences)?;
    Some([-1.0, 1.0].map(|side| (side * quantile * error).exp()))
        .filter(|factors| factors[1].is_finite())
}

/// Each row's influence on the logarithm of the mean of its `sizes`, to a `power`.
pub(super) fn log_influences(sizes: &[f64], power: i32) -> Vec<f64> {
    // In this unit no power overflows.
    let unit = sizes.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let terms = sizes.iter().map(|size| (size / unit).powi(power));
    let (total, share) = (terms.clone().sum::<f64>(), 1.0 / sizes.len() as f64);
    terms.map(|term| term / total - share).collect()
}

/// The mean of some `sizes`, none of them negative, and its interval.
pub(super) fn of_mean_size(sizes: &[f64], draws: &Draws) -> (f64, Option<[f64; 2]>) {
    let mean = sizes.iter().map(|size| size / sizes.len() as f64).sum();
    let factors = factors(draws, log_influences(sizes, 1));
    (mean, factors.map(|ends| ends.map(|factor| mean * factor)))
}
