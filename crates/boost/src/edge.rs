//! The edge of Huang et al., as restated in the paper's Algorithm 4.
//!
//! With costs `C_t(i)_k = exp(s_k - s_y)` from the scores before the round, and `o` the scores
//! after it, the correlation is `γ̃ = Σ_i Σ_{k≠y} C_t(i)_k (o_y - o_k) / Σ_i Σ_{k≠y} C_t(i)_k`.
//! The algorithm splits the scores into a scalar `α` and `o`. We take for `α` the widest gap
//! between a row's true class and another, which keeps `γ̃` in [-1, 1].

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::target::Target;

/// What a round gained on the rows that earlier rounds found hard. It is 0 for numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// Algorithm 4's `γ̃_t`, from -1 to 1.
    pub correlation: f64,
    /// Algorithm 4's `√((γ̃_t² - γ̃_{t-1}²) / (1 - γ̃_{t-1}²))`, or 0 where the correlation fell.
    pub gain: f64,
}

impl Edge {
    /// The edge of the round that follows this one and moves the scores from `before` to `after`.
    pub(crate) fn next(
        self,
        before: ArrayView2<f32>,
        after: ArrayView2<f32>,
        target: &Target,
    ) -> Self {
        let Ok(labels) = target.labels() else {
            return Self::default();
        };
        let weights = target.weights();
        let pairs = || {
            let rows = labels.iter().enumerate();
            rows.flat_map(|(row, &label)| {
                let wrong = (0..after.ncols()).filter(move |&class| class != label);
                wrong.map(move |class| {
                    let lead = |s: ArrayView2<f32>| f64::from(s[[row, label]] - s[[row, class]]);
                    (row, lead(before), lead(after))
                })
            })
        };
        // Costs are taken relative to the largest, so that they cannot overflow.
        let worst = pairs().map(|pair| pair.1).fold(f64::INFINITY, f64::min);
        let (mut agreement, mut total, mut widest) = (0.0, 0.0, 0.0_f64);
        for (row, lead_before, lead_after) in pairs() {
            let cost = f64::from(weights[row]) * (worst - lead_before).exp();
            agreement += cost * lead_after;
            total += cost;
            widest = widest.max(lead_after.abs());
        }
        let correlation = agreement / (total * widest).max(f64::MIN_POSITIVE);
        let (now, earlier) = (correlation.max(0.0).powi(2), self.correlation.powi(2));
        let gain = ((now - earlier) / (1.0 - earlier)).max(0.0).sqrt();
        Self { correlation, gain }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn two_rounds_worked_by_hand() {
        let labels = array![0, 1];
        let start = Array2::zeros((2, 2));
        let target = Target::classes(labels.view(), 2).unwrap();
        // Leads of 2 and -1 under equal costs: (2 - 1) / (2 * 2).
        let first = array![[2.0, 0.0], [1.0, 0.0]];
        let edge = Edge::default().next(start.view(), first.view(), &target);
        assert_relative_eq!(edge.correlation, 0.25);
        assert_relative_eq!(edge.gain, 0.25);

        // Leads of 4 and 2 under costs e^-2 and e.
        let second = array![[4.0, 0.0], [0.0, 2.0]];
        let edge = edge.next(first.view(), second.view(), &target);
        let (easy, hard) = ((-2.0_f64).exp(), 1.0_f64.exp());
        let expected = (4.0 * easy + 2.0 * hard) / (4.0 * (easy + hard));
        assert_relative_eq!(edge.correlation, expected, epsilon = 1e-12);
        let gain = ((expected * expected - 0.0625) / 0.9375).sqrt();
        assert_relative_eq!(edge.gain, gain, epsilon = 1e-12);

        assert_eq!(edge.next(second.view(), start.view(), &target).gain, 0.0);
    }
}
