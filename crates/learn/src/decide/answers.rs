//! Predictions, with whatever guarantees and reasons are asked for.

use genboost_boost::{Task, best_class};
use ndarray::Array2;

use super::calibration::{coarse_doubt, doubt, set};
use super::explain::{Explainer, Explanation};
use crate::assess::Terms;
use crate::conformal::Abstention;
use crate::dataset::Features;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::{Error, Result};
use crate::leak::LeakCheck;
use crate::model::Model;

/// Widens an interval past the rounding in a miss that lies just on its end.
const ROUNDING: f64 = 1.0 + 8.0 * f64::EPSILON;

/// What to ask of each row besides its prediction. Fill what you leave out with `..Questions::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Questions {
    /// A set of classes, or an interval, that holds the truth with at least this probability, on
    /// average over the rows. The model must be [calibrated](Model::calibrate).
    pub coverage: Option<f64>,
    /// Whether that is to hold for the rows of each class by themselves.
    pub per_class: bool,
    /// Abstains, so that at most this share of the answered rows are wrong. The model must be
    /// calibrated. The answer is then the likeliest class, whatever the threshold.
    pub max_error: Option<f64>,
    /// The greatest chance that the calibration was so unlucky as to break that promise: 0.05 by default.
    pub delta: f64,
    /// So many [reasons](Model::explain).
    pub reasons: usize,
}

impl Default for Questions {
    fn default() -> Self {
        Self {
            coverage: None,
            per_class: false,
            max_error: None,
            delta: Terms::default().delta,
            reasons: 0,
        }
    }
}

/// The answers for some rows, in their order. What does not apply, or was not asked for, is empty.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Answers {
    /// The predicted class.
    pub classes: Vec<usize>,
    /// Rows by classes.
    pub probabilities: Array2<f32>,
    /// The predicted numbers, rows by outputs.
    pub numbers: Array2<f64>,
    /// The classes that cannot be ruled out, the likeliest first. The predicted one is among them.
    pub sets: Vec<Vec<usize>>,
    /// The ends of an interval for the number.
    pub intervals: Vec<[f64; 2]>,
    /// Whether the promise of an error rate covers the row. If not, the model abstains.
    pub answered: Vec<bool>,
    /// The reasons.
    pub explanations: Vec<Explanation>,
}

/// A model that is ready to answer some [`Questions`], for any number of chunks of rows.
pub struct Answerer<'m> {
    model: &'m Model,
    limits: Option<Vec<f64>>,
    abstention: Option<Abstention>,
    explainer: Option<Explainer<'m>>,
}

impl Model {
    /// Fails if the model cannot make a promise that is asked for, and says what that would take.
    pub fn answerer(&self, questions: &Questions) -> Result<Answerer<'_>> {
        let calibration = || self.header.calibration.as_ref().ok_or(Error::NotCalibrated);
        let limits = |coverage| calibration()?.limits(coverage, questions.per_class, self.names());
        let abstention = |max_error| {
            let risks = calibration()?.risks.as_ref().ok_or(Error::NoTolerance)?;
            risks.abstention(max_error, questions.delta)
        };
        Ok(Answerer {
            model: self,
            limits: questions.coverage.map(limits).transpose()?,
            abstention: questions.max_error.map(abstention).transpose()?,
            explainer: ((questions.reasons > 0).then(|| Explainer::new(self, questions.reasons)))
                .transpose()?,
        })
    }
}

impl Answerer<'_> {
    /// Which rows get an answer, if an error rate was asked for.
    pub fn abstention(&self) -> Option<Abstention> {
        self.abstention
    }

    /// Why the promises that were asked for may not hold.
    pub fn warnings(&self) -> Vec<String> {
        let promises = self.limits.is_some() || self.abstention.is_some();
        let Some(calibration) = self.model.header.calibration.as_ref().filter(|_| promises) else {
            return Vec::new();
        };
        let mut warnings = self.model.caveats();
        warnings.extend((calibration.summary.leak_check != LeakCheck::Passed).then(|| {
            "the guarantees hold only if the rows that calibrated the model played no part in its fit, which was not confirmed".to_owned()
        }));
        warnings
    }

    /// Answers for every row, and adds to `unknown` the categories that the model does not hold.
    pub fn answer(&self, features: &Features, unknown: &mut UnknownCategories) -> Result<Answers> {
        let Self {
            model,
            limits,
            abstention,
            ..
        } = self;
        let rows = Encoded::new(&model.encoder, features)?;
        unknown.add_encoded(&rows, features)?;
        let scores = model.scores_of_all(&rows)?;
        let explained =
            (self.explainer.as_ref()).map(|explainer| explainer.explain(&rows, scores.view()));
        let mut answers = Answers {
            explanations: explained.transpose()?.unwrap_or_default(),
            probabilities: Array2::zeros((rows.rows(), 0)),
            numbers: Array2::zeros((rows.rows(), 0)),
            ..Answers::default()
        };
        if let Task::Numbers(_) = model.task() {
            answers.numbers = model.header.loss.numbers(scores.view())?;
            if limits.is_none() && abstention.is_none() {
                return Ok(answers);
            }
            for (number, spread) in answers
                .numbers
                .iter()
                .zip(model.spreads_of(&rows, scores.view())?)
            {
                answers
                    .answered
                    .extend(abstention.map(|rule| rule.answers(coarse_doubt(spread))));
                answers.intervals.extend(limits.as_ref().map(|limits| {
                    let reach = limits[0] * spread * ROUNDING;
                    [number - reach, number + reach].map(|end| end.clamp(f64::MIN, f64::MAX))
                }));
            }
            return Ok(answers);
        }
        answers.probabilities = model.header.loss.probabilities(scores)?;
        answers.classes = match abstention {
            Some(_) => answers.probabilities.outer_iter().map(best_class).collect(),
            None => model.decide(answers.probabilities.view()),
        };
        for (row, &class) in answers.probabilities.outer_iter().zip(&answers.classes) {
            (answers.answered)
                .extend(abstention.map(|rule| rule.answers(coarse_doubt(doubt(row)))));
            (answers.sets).extend(limits.as_ref().map(|limits| set(row, class, limits)));
        }
        Ok(answers)
    }
}
