//! The standard units in which members learn a number.

use serde::{Deserialize, Serialize};

/// In standard units. Only a held-out number can lie further out, and its square must stay finite.
const FARTHEST: f64 = 1e12;

/// The training rows' weighted mean and deviation, and their range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub(crate) centre: f64,
    /// 0 for a number that is the same in every row.
    pub(crate) spread: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Unit {
    /// Of finite numbers, each with a positive weight.
    pub(crate) fn fit(weighted: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let numbers = weighted.clone().map(|(number, _)| number);
        let least = numbers.clone().fold(f64::MAX, f64::min);
        let most = numbers.fold(f64::MIN, f64::max);
        // Sums are taken in halves of the range, where no square overflows or vanishes.
        let (middle, half) = (least.midpoint(most), most / 2.0 - least / 2.0);
        let total: f64 = weighted.clone().map(|(_, weight)| weight).sum();
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            let place = |number: f64| (number - middle) / half.max(f64::MIN_POSITIVE);
            let terms = weighted
                .clone()
                .map(|(number, weight)| weight * term(place(number)));
            terms.sum::<f64>() / total
        };
        let mean = mean_of(&|place| place);
        Self {
            centre: middle + half * mean,
            spread: half * mean_of(&|place| (place - mean).powi(2)).sqrt(),
            least,
            most,
        }
    }

    pub(crate) fn score(self, number: f64) -> f32 {
        match self.spread > 0.0 {
            true => ((number - self.centre) / self.spread).clamp(-FARTHEST, FARTHEST) as f32,
            false => 0.0,
        }
    }

    /// The number that `score` stands for, within the training rows' range.
    pub(crate) fn number(self, score: f32) -> f64 {
        (f64::from(score) * self.spread + self.centre)
            .min(self.most)
            .max(self.least)
    }
}
