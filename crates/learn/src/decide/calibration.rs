//! What a model keeps of the rows that calibrated it, and the scores that those rows got.
//!
//! An exact score would let anyone who has the model know a row again, and read its label. So scores
//! are rounded to a grid first, on the side that keeps the promises.

use genboost_boost::best_class;
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::conformal::{Quantiles, Risks};
use crate::error::{Error, Result};
use crate::leak::LeakCheck;

/// The steps of the grids in each doubling.
const ODDS_STEPS: f64 = 8.0;
const MISS_STEPS: f64 = 16.0;

/// The rows that a model was [calibrated](crate::Model::calibrate) on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CalibrationSummary {
    /// How many there were.
    pub rows: usize,
    /// The groups that they came in, if they did.
    pub groups: Option<usize>,
    /// For numbers, the largest miss that does not count as an error.
    pub tolerance: Option<f64>,
    /// What is known of whether the model was trained on them.
    pub leak_check: LeakCheck,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub(crate) summary: CalibrationSummary,
    /// Of the true class's [`strangeness`], or of a number's miss over its spread.
    pub(super) all: Quantiles,
    /// The same for the rows of each class.
    pub(super) by_class: Vec<Quantiles>,
    /// Of the [`doubt`] in the likeliest class, or of a number's spread. Numbers need a tolerance.
    pub(super) risks: Option<Risks>,
}

/// The score that gives the smallest sets on average (LAC).
fn strangeness(probability: f32) -> f64 {
    1.0 - f64::from(probability)
}

/// The same, rounded up on a grid of the odds.
pub(super) fn coarse_strangeness(probability: f32) -> f64 {
    let exact = strangeness(probability);
    let odds = on_grid(exact / f64::from(probability), ODDS_STEPS, f64::ceil);
    (odds / (1.0 + odds)).max(exact)
}

/// A number's miss over its spread, rounded up.
pub(super) fn coarse_miss(score: f64) -> f64 {
    on_grid(score, MISS_STEPS, f64::ceil)
        .max(score)
        .min(f64::MAX)
}

/// A doubt or a spread, rounded alike for the rows that calibrate and those that are answered.
pub(super) fn coarse_doubt(doubt: f64) -> f64 {
    on_grid(doubt, ODDS_STEPS, f64::floor)
}

fn on_grid(value: f64, steps: f64, round: fn(f64) -> f64) -> f64 {
    (round(value.log2() * steps) / steps).exp2().min(f64::MAX)
}

/// The probability of all but the likeliest class, which keeps its digits where that one's rounds to 1.
pub(super) fn doubt(probabilities: ArrayView1<f32>) -> f64 {
    let likeliest = best_class(probabilities);
    let others = probabilities
        .indexed_iter()
        .filter(|other| other.0 != likeliest);
    others.map(|other| f64::from(*other.1)).sum()
}

/// The classes within their `limits`, the likeliest first. That one and the `predicted` one are
/// always in, which only adds to the coverage.
pub(super) fn set(probabilities: ArrayView1<f32>, predicted: usize, limits: &[f64]) -> Vec<usize> {
    let certain = [best_class(probabilities), predicted];
    let is_in = |&class: &usize| {
        certain.contains(&class) || strangeness(probabilities[class]) <= limits[class]
    };
    let mut set = Vec::from_iter((0..limits.len()).filter(is_in));
    set.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    set
}

impl Calibration {
    /// The highest score that is still covered, for each class or output of these `names`.
    pub(super) fn limits(
        &self,
        coverage: f64,
        per_class: bool,
        names: &[String],
    ) -> Result<Vec<f64>> {
        if !per_class {
            return Ok(vec![self.all.at(coverage)?; names.len()]);
        }
        let classes = self.by_class.iter().zip(names);
        let rarest = classes.min_by_key(|(quantiles, _)| quantiles.draws());
        let (rarest, name) = rarest.ok_or(genboost_boost::Error::NotClasses)?;
        rarest.at(coverage).map_err(|mut error| {
            if let Error::TooFewRows {
                promise, counted, ..
            } = &mut error
            {
                *promise += " for each class";
                *counted += &format!(" with {name:?}");
            }
            error
        })?;
        self.by_class.iter().map(|own| own.at(coverage)).collect()
    }

    pub(crate) fn fits(&self, classes: usize) -> bool {
        self.by_class.len() == classes
    }
}
