//! How well some scores answer a target.

use serde::{Deserialize, Deserializer, Serialize};

/// How well a model does on some rows.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The share of rows classified correctly, from 0 to 1. Numbers have none, and it is NaN.
    #[serde(deserialize_with = "null_as_nan")]
    pub accuracy: f64,
    /// The mean loss.
    pub loss: f64,
}

fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

impl PartialEq for Score {
    fn eq(&self, other: &Self) -> bool {
        let both_lack = self.accuracy.is_nan() && other.accuracy.is_nan();
        (self.accuracy == other.accuracy || both_lack) && self.loss == other.loss
    }
}

impl Score {
    /// The mean of `scores`, if there are any.
    pub fn mean(scores: &[Self]) -> Option<Self> {
        let mean = |of: fn(&Self) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
        (!scores.is_empty()).then(|| Self {
            accuracy: mean(|score| score.accuracy),
            loss: mean(|score| score.loss),
        })
    }

    /// Whether it is more accurate than `other`, or no less so and has the lower loss.
    pub fn beats(&self, other: &Self) -> bool {
        let is_less_accurate = self.accuracy < other.accuracy;
        self.accuracy > other.accuracy || (!is_less_accurate && self.loss < other.loss)
    }
}

/// The first class with the highest score.
pub fn best_class<'a, T: PartialOrd + 'a>(scores: impl IntoIterator<Item = &'a T>) -> usize {
    let higher = |best: (usize, &'a T), next: (usize, &'a T)| match next.1 > best.1 {
        true => next,
        false => best,
    };
    (scores.into_iter().enumerate().reduce(higher)).map_or(0, |(class, _)| class)
}
