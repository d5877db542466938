//! The two surrogate losses, and scoring against labels.

use ndarray::{Array2, ArrayView1, ArrayView2, Zip};
use serde::{Deserialize, Serialize};

use crate::examples::Examples;

/// A convex stand-in for the error, as a function of class scores `s` and the label `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loss {
    /// `ln Σ_k exp(s_k - s_y)`.
    #[default]
    CrossEntropy,
    /// `Σ_{k≠y} exp(s_k - s_y)`. Its gradient has no bound, so a step descends
    /// `ln(1 + the batch's mean)`, which points the same way. One row can still dominate a
    /// step: with many classes, use about a fifth of cross-entropy's learning rate.
    Exponential,
}

/// How well a model does on some rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The share of rows classified correctly, from 0 to 1.
    pub accuracy: f64,
    /// The mean loss.
    pub loss: f64,
}

impl Loss {
    fn of_row(self, scores: ArrayView1<f32>, label: usize) -> f64 {
        let gap = |class: usize, base: usize| f64::from(scores[class]) - f64::from(scores[base]);
        let classes = 0..scores.len();
        match self {
            Self::CrossEntropy => {
                let top = best_class(scores);
                classes.map(|k| gap(k, top).exp()).sum::<f64>().ln() + gap(top, label)
            }
            Self::Exponential => {
                let wrong = classes.filter(|&k| k != label);
                wrong.map(|k| gap(k, label).exp()).sum()
            }
        }
    }

    /// The gradient of each row's loss with respect to its scores.
    pub(crate) fn gradient(self, mut scores: Array2<f32>, examples: &Examples) -> Array2<f32> {
        let rows = Zip::from(scores.rows_mut()).and(examples.labels);
        rows.for_each(|mut row, &label| {
            let base = match self {
                Self::CrossEntropy => row[best_class(row.view())],
                Self::Exponential => row[label],
            };
            row.mapv_inplace(|score| (score - base).exp());
            if self == Self::CrossEntropy {
                row /= row.sum();
            }
            // Both losses ignore a shift of all scores, so their gradients sum to zero.
            row[label] = 0.0;
            row[label] = -row.sum();
        });
        scores
    }

    pub(crate) fn score(self, scores: ArrayView2<f32>, examples: &Examples) -> Score {
        let (mut correct, mut loss, mut total) = (0.0, 0.0, 0.0);
        let rows = scores.outer_iter().zip(examples.labels);
        for ((row, &label), weight) in rows.zip(examples.relative_weights()) {
            let weight = f64::from(weight);
            correct += weight * f64::from(best_class(row) == label);
            loss += weight * self.of_row(row, label);
            total += weight;
        }
        Score {
            accuracy: correct / total,
            // An exponential loss can overflow on one outlier, and JSON has no infinity.
            loss: (loss / total).clamp(0.0, f64::MAX),
        }
    }
}

/// The first class with the highest score.
pub(crate) fn best_class(scores: ArrayView1<f32>) -> usize {
    let higher = |best: usize, class: usize| {
        if scores[class] > scores[best] {
            class
        } else {
            best
        }
    };
    (1..scores.len()).fold(0, higher)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::{Array1, array};
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let scores = array![[0.3, -1.2, 0.8, 0.1]];
        let labels = array![1];
        let examples = Examples::new(scores.view(), labels.view(), 4).unwrap();
        for loss in [Loss::CrossEntropy, Loss::Exponential] {
            let gradient = loss.gradient(scores.clone(), &examples);
            for class in 0..4 {
                let at = |shift: f32| {
                    let mut moved = scores.clone();
                    moved[[0, class]] += shift;
                    loss.score(moved.view(), &examples).loss
                };
                let slope = (at(0.01) - at(-0.01)) / 0.02;
                assert_relative_eq!(gradient[[0, class]], slope as f32, max_relative = 1e-3);
            }
        }
    }

    #[test]
    fn cross_entropy_is_finite_for_huge_scores() {
        let loss = Loss::CrossEntropy.of_row(array![1e30, -1e30].view(), 1);
        assert_relative_eq!(loss, 2e30, max_relative = 1e-6);
    }

    /// Proposition 4.1: a classifier whose error is (1 - β)/2 under the gradient's weights has
    /// an inner product of at least β/√n times the gradient's norm with the negative gradient.
    #[test]
    fn a_classical_weak_learner_meets_the_weak_learning_condition() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for loss in [Loss::CrossEntropy, Loss::Exponential].repeat(100) {
            let n = rng.gen_range(1..40);
            let scores = Array2::from_shape_simple_fn((n, 2), || rng.gen_range(-3.0..3.0));
            let labels = Array1::from_shape_simple_fn(n, || rng.gen_range(0..2));
            let examples = Examples::new(scores.view(), labels.view(), 2).unwrap();
            let descent = -&loss.gradient(scores.clone(), &examples).column(1);
            let votes = labels.mapv(|y| if rng.gen_bool(0.8) { y } else { 1 - y });

            let weights = descent.abs() / descent.abs().sum();
            let wrong = (0..n).filter(|&i| votes[i] != labels[i]);
            let beta = 1.0 - 2.0 * wrong.map(|i| weights[i]).sum::<f32>();
            let signs = votes.mapv(|vote| 2.0 * vote as f32 - 1.0);
            let inner = signs.dot(&descent) / n as f32;
            let norm = (descent.dot(&descent) / n as f32).sqrt();
            assert!(beta <= 0.0 || inner >= 0.9999 * beta / (n as f32).sqrt() * norm);
        }
    }
}
