//! Predicted numbers beside the rule that always answers with the mean.

use serde::{Deserialize, Serialize};

use super::baseline::{CLEAR_LEAD, LEAD_ON_FEW_ROWS};
use crate::draws::Draws;
use crate::words::number;

/// How far some predictions are from the truth, in the target's own units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Misses {
    /// The rows that were compared.
    pub rows: usize,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the variance that is explained. `None` if the rows all have one value.
    pub r_squared: Option<f64>,
    /// The mean of these rows' true values.
    pub mean: f64,
    /// The RMSE of always answering that mean.
    pub baseline_rmse: f64,
    /// Its mean absolute error.
    pub baseline_mae: f64,
    /// Whether the predictions lead by more than chance explains, in a test that pairs the answers
    /// to each row or group.
    pub is_beaten: bool,
}

impl Misses {
    /// From each row's true value, prediction and weight, all finite.
    pub fn new(answers: impl Iterator<Item = (f64, f64, f64)>) -> Self {
        let answers = Vec::from_iter(answers);
        Self::of_draws(&answers, &Draws::of_rows(answers.len()))
    }

    pub(crate) fn of_draws(all: &[(f64, f64, f64)], draws: &Draws) -> Self {
        let counted = Vec::from_iter((0..all.len()).filter(|&row| all[row].2 > 0.0));
        let mut answers = Vec::from_iter(counted.iter().map(|&row| all[row]));
        let draws = draws.select(&counted);
        // A power of two rounds nothing, and in this unit no square overflows or vanishes.
        let sizes = answers
            .iter()
            .map(|(truth, found, _)| truth.abs().max(found.abs()));
        let unit = sizes
            .fold(f64::MIN_POSITIVE, f64::max)
            .log2()
            .floor()
            .min(1023.0)
            .exp2();
        let total: f64 = answers.iter().map(|answer| answer.2).sum();
        let origin = answers.first().map_or(0.0, |answer| answer.0 / unit);
        for (truth, found, weight) in &mut answers {
            (*truth, *found) = (*truth / unit - origin, *found / unit - origin);
            *weight /= total;
        }
        let mean_of = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let terms = answers
                .iter()
                .map(|&(truth, found, weight)| weight * term(truth, found));
            terms.sum()
        };
        let mean = mean_of(&|truth, _| truth);
        let squares = mean_of(&|truth, found| (truth - found).powi(2));
        let variance = mean_of(&|truth, _| (truth - mean).powi(2));
        let needed = if 2.0 * squares <= variance {
            LEAD_ON_FEW_ROWS
        } else {
            CLEAR_LEAD
        };
        let leads = |gain: &dyn Fn(f64, f64) -> f64| {
            let gains = answers
                .iter()
                .map(|&(truth, found, weight)| weight * gain(truth, found));
            mean_of(gain) > needed * draws.standard_error(gains)
        };
        let gain = |truth: f64, found: f64| (truth - mean).powi(2) - (truth - found).powi(2);
        // A few huge values hide any lead in the squares, so each row also has a vote.
        let vote = |truth, found| gain(truth, found).signum();
        let own = |size: f64| (size * unit).min(f64::MAX);
        Self {
            rows: answers.len(),
            rmse: own(squares.sqrt()),
            mae: own(mean_of(&|truth, found| (truth - found).abs())),
            r_squared: Some(1.0 - squares / variance).filter(|share| share.is_finite()),
            mean: (mean + origin) * unit,
            baseline_rmse: own(variance.sqrt()),
            baseline_mae: own(mean_of(&|truth, _| (truth - mean).abs())),
            is_beaten: leads(&gain) || (squares < 0.9 * variance && leads(&vote)),
        }
    }

    /// A warning if it calls for one. `rows` says which rows it compared.
    pub(crate) fn doubt(&self, rows: &str) -> Option<String> {
        (!self.is_beaten).then(|| {
            format!(
                "the model does not clearly beat the baseline of always answering the mean: \
                 an RMSE of {} against {} on {} {rows}",
                number(self.rmse),
                number(self.baseline_rmse),
                self.rows,
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn figures_match_scikit_learns_in_any_unit() {
        let (truths, found) = ([3.0, -0.5, 2.0, 7.0], [2.5, 0.0, 2.0, 8.0]);
        for (unit, origin) in [(1.0, 0.0), (1e300, 0.0), (1e-300, 0.0), (1.0, 1e12)] {
            let moved = |row: usize| (truths[row] * unit + origin, found[row] * unit + origin, 1.0);
            let misses = Misses::new((0..4).map(moved));
            assert_relative_eq!(misses.rmse / unit, 0.375_f64.sqrt(), epsilon = 1e-9);
            assert_relative_eq!(misses.mae / unit, 0.5, epsilon = 1e-9);
            assert_relative_eq!(misses.r_squared.unwrap(), 0.948_608_137, epsilon = 1e-9);
            assert_relative_eq!((misses.mean - origin) / unit, 2.875, epsilon = 1e-9);
        }
        assert_eq!(
            Misses::new([(0.1, 1.0, 1.0); 3].into_iter()).r_squared,
            None
        );
    }
}
