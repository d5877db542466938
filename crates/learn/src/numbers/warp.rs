//! A scale on which a skewed number is about symmetric: `asinh((z - origin) / knee)`, standardised.
//!
//! It is a logarithm far from the origin and linear near it. Effects that multiply then add up,
//! and the largest values no longer decide every step. Some families learn on it.

use genboost_boost::Target;
use genboost_trees::spaced_sample;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::error::Result;

/// The knees that are tried, as powers of 2 times the distance from the origin of the lowest
/// tenth of the other values. A smaller one would only tell the origin from the rest.
const KNEES: std::ops::Range<i32> = -1..12;
/// A number with less skew than this has nothing to gain.
const LEAST_SKEW: f64 = 0.3;

/// From a lone number in standard units, and back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Warp {
    pub(crate) origin: f64,
    pub(crate) knee: f64,
    pub(crate) centre: f64,
    pub(crate) spread: f64,
    /// The training rows' range.
    pub(crate) least: f64,
    pub(crate) most: f64,
    /// Added on the way back. The mean on the warped scale is nearer the median than the mean.
    pub(crate) shift: f64,
}

impl Warp {
    /// For the training `rows` of `target`, if that is one skewed number.
    pub(crate) fn fit(target: &Target, rows: &[usize]) -> Option<Self> {
        let number = |&row: &usize| match target.truth(row).numbers() {
            &[number] => Some(f64::from(number)),
            _ => None,
        };
        let all: Vec<f64> = rows.iter().map(number).collect::<Option<_>>()?;
        let least = all.iter().copied().fold(f64::MAX, f64::min);
        let most = all.iter().copied().fold(f64::MIN, f64::max);
        let mut sample = Vec::from_iter(spaced_sample(rows).iter().filter_map(number));
        let skew = moments(&sample).2;
        sample.sort_by(|a, b| (a * skew).total_cmp(&(b * skew)));
        let origin = sample[sample.len() / 1000];
        let gaps = sample[sample.len() / 1000..]
            .iter()
            .map(|number| (number - origin).abs());
        let gaps = Vec::from_iter(gaps.filter(|&gap| gap > 0.0));
        let low = *gaps
            .get(gaps.len() / 10)
            .filter(|_| skew.abs() > LEAST_SKEW)?;

        let with_knee = |power: i32| {
            let knee = low * 2_f64.powi(power);
            let warped = sample
                .iter()
                .map(|number| ((number - origin) / knee).asinh());
            let (centre, spread, skew) = moments(&Vec::from_iter(warped));
            let warp = Self {
                origin,
                knee,
                centre,
                spread,
                least,
                most,
                shift: 0.0,
            };
            (warp, skew.abs())
        };
        let best = KNEES.map(with_knee).min_by(|a, b| a.1.total_cmp(&b.1));
        best.map(|(warp, _)| warp)
    }

    /// `target` on the warped scale.
    pub(crate) fn apply(self, target: &Target) -> Result<Target> {
        let warped = Array2::from_shape_fn((target.rows(), 1), |(row, _)| {
            let number = f64::from(target.truth(row).numbers()[0]);
            ((((number - self.origin) / self.knee).asinh() - self.centre) / self.spread) as f32
        });
        Ok(Target::numbers(warped.view())?.weighted(target.weights().into())?)
    }

    /// Brings a member's `scores` back to standard units.
    pub(crate) fn undo(self, scores: &mut Array2<f32>) {
        scores.mapv_inplace(|score| {
            let warped = f64::from(score) * self.spread + self.centre;
            let number = self.origin + self.knee * warped.sinh();
            (number.min(self.most).max(self.least) + self.shift) as f32
        });
    }

    /// With the shift after which the held-out `scores` have the mean of their `target`.
    pub(crate) fn unbiased(self, scores: &Array2<f32>, target: &Target) -> Self {
        let mut numbers = scores.clone();
        self.undo(&mut numbers);
        let (mut missed, mut total) = (0.0, f64::MIN_POSITIVE);
        for (row, (number, &weight)) in numbers.iter().zip(target.weights()).enumerate() {
            missed += f64::from(weight * (target.truth(row).numbers()[0] - number));
            total += f64::from(weight);
        }
        let shift = self.shift + missed / total;
        Self { shift, ..self }
    }
}

/// The mean, the deviation and the skew.
fn moments(values: &[f64]) -> (f64, f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let about = |power| values.iter().map(|v| (v - mean).powi(power)).sum::<f64>() / count;
    let deviation = about(2).sqrt().max(1e-30);
    (mean, deviation, about(3) / deviation.powi(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(number: impl Fn(f32) -> f32) -> (Target, Option<Warp>) {
        let numbers = Array2::from_shape_fn((500, 1), |(row, _)| number(row as f32 / 100.0));
        let target = Target::numbers(numbers.view()).unwrap();
        let warp = Warp::fit(&target, &Vec::from_iter(0..500));
        (target, warp)
    }

    #[test]
    fn it_removes_a_skew_to_either_side_and_is_undone() {
        assert_eq!(of(|x| x).1, None);
        for side in [1.0, -1.0] {
            let (target, warp) = of(|x| side * x.exp());
            let warped = warp.unwrap().apply(&target).unwrap();
            let column = |target: &Target| {
                Array2::from_shape_fn((500, 1), |(row, _)| target.truth(row).numbers()[0])
            };
            let mut scores = column(&warped);
            let skew = moments(&Vec::from_iter(scores.mapv(f64::from))).2;
            assert!(skew.abs() < 0.2, "{skew}");
            warp.unwrap().undo(&mut scores);
            assert!(
                (scores - column(&target))
                    .iter()
                    .all(|miss| miss.abs() < 1e-3)
            );
        }
    }
}
