//! What a model keeps of the rows that calibrated it, and the scores that those rows got.

use genboost_boost::best_class;
use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::conformal::{Quantiles, Risks};
use crate::error::{Error, Result};
use crate::leak::LeakCheck;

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
pub(super) fn strangeness(probability: f32) -> f64 {
    1.0 - f64::from(probability)
}

/// The probability of all but the likeliest class. Unlike that one's own, it never rounds to a tie.
pub(super) fn doubt(probabilities: ArrayView1<f32>) -> f64 {
    let likeliest = best_class(probabilities);
    let others = probabilities
        .indexed_iter()
        .filter(|other| other.0 != likeliest);
    others.map(|other| f64::from(*other.1)).sum()
}

/// The classes within their `limits`, the likeliest first. That one is always in, which only adds to the coverage.
pub(super) fn set(probabilities: ArrayView1<f32>, limits: &[f64]) -> Vec<usize> {
    let likeliest = best_class(probabilities);
    let is_in =
        |&class: &usize| class == likeliest || strangeness(probabilities[class]) <= limits[class];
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
