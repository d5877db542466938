//! The objectives and the step of multi-class DeepBoost, the algorithm that Theorem 3 motivates.
//!
//! DeepBoost minimises the mean row loss plus `Σ Λ_j α_j`, over weights `α ≥ 0` of members that
//! score in `[0, 1]`. A row's loss is made of `E_y = exp(1 - (f(label) - f(y)))` for each other class `y`.

use std::f64::consts::LN_2;

use crate::error::{Result, non_negative, representable, require, same_length, several, share};
use crate::margin::check_row;

/// How a row's terms `E_y` make its loss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeepBoostObjective {
    /// `Σ E_y`.
    Sum,
    /// `Σ log₂(1 + E_y)`.
    Logistic,
    /// `log₂(1 + Σ E_y)`.
    CompositeSum,
}

impl DeepBoostObjective {
    /// Returns the loss of one row of the ensemble's `scores`, and fills `weights` with its
    /// derivative in each other class's score. The label's own weight is 0.
    pub fn row_loss(self, scores: &[f64], label: usize, weights: &mut [f64]) -> Result<f64> {
        several("classes", scores.len() as u64)?;
        same_length("weights", scores.len(), weights.len())?;
        let rule = "below the number of classes";
        require(label < scores.len(), "label", rule, label)?;
        check_row("scores", 0, ndarray::aview1(scores))?;
        // `weights` first holds ln E_y, so that the logistic forms never overflow.
        for (weight, score) in weights.iter_mut().zip(scores) {
            *weight = 1.0 + (score - scores[label]);
        }
        weights[label] = f64::NEG_INFINITY;
        let loss = match self {
            Self::Sum => exponentiate(weights, 0.0),
            Self::Logistic => weights.chunks_mut(1).map(log_one_plus_sum).sum(),
            Self::CompositeSum => log_one_plus_sum(weights),
        };
        representable("the row's loss", loss)
    }
}

/// Replaces each value by `exp(value - shift)` and returns their sum.
fn exponentiate(values: &mut [f64], shift: f64) -> f64 {
    let replace = |value: &mut f64| {
        *value = (*value - shift).exp();
        *value
    };
    values.iter_mut().map(replace).sum()
}

/// Returns `log₂(1 + Σ exp(value))`, and replaces each value by the derivative in it.
fn log_one_plus_sum(values: &mut [f64]) -> f64 {
    let shift = values.iter().fold(0.0, |most: f64, &value| most.max(value));
    let sum = exponentiate(values, shift);
    let (whole, ln_whole) = if shift == 0.0 {
        (1.0 + sum, sum.ln_1p())
    } else {
        let whole = (-shift).exp() + sum;
        (whole, shift + whole.ln())
    };
    values.iter_mut().for_each(|value| *value /= whole * LN_2);
    ln_whole / LN_2
}

/// One member's standing in a round. `S` is the sum of all rows' weights `w`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DeepBoostStep {
    /// Its weighted error, `(1 - Σ w(i, y) (h(x_i, y_i) - h(x_i, y)) / S) / 2`.
    pub error: f64,
    /// `P = Λ m / S`, for its penalty `Λ` and `m` rows.
    pub penalty: f64,
    /// `α`, its weight so far.
    pub weight: f64,
}

impl DeepBoostStep {
    /// The longest step. A member with no error and no penalty would take an endless one.
    pub const LONGEST: f64 = 20.0;

    /// What to add to the weight: the `η ≥ -α` that minimises `(1 - error) e^-η + error e^η + Pη`.
    /// It raises none of the objectives.
    pub fn step(&self) -> Result<f64> {
        let error = share("error", self.error)?;
        let penalty = non_negative("penalty", self.penalty)?;
        let weight = non_negative("weight", self.weight)?;
        if error == 1.0 {
            return Ok(-weight);
        }
        let root = penalty.hypot(2.0 * (error * (1.0 - error)).sqrt());
        let step = (1.0 - error).ln() - (penalty / 2.0 + root / 2.0).ln();
        Ok(step.clamp(-weight, Self::LONGEST))
    }
}
