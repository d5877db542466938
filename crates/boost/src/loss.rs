//! Losses: the one place that knows what a row's scores mean.

use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, expect_count, require};
use crate::score::{Score, best_class};
use crate::target::{Target, Task, Truth};

/// The loss of a row, as a function of its scores `s` and its label or numbers `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Loss {
    /// `ln Σ_k exp(s_k - s_y)`, for classes.
    #[default]
    CrossEntropy,
    /// `Σ_{k≠y} exp(s_k - s_y)`, for classes. Its gradient has no bound, so a step descends
    /// `ln(1 + the batch's mean)`, which points the same way. One row can still dominate a
    /// step: with many classes, use about a fifth of cross-entropy's learning rate.
    Exponential,
    /// `Σ_k (s_k - y_k)² / 2`, for numbers.
    Squared,
    /// The same up to a difference of `delta`, and linear beyond, so that outliers pull less.
    Huber {
        /// Where the square ends.
        delta: f64,
    },
    /// A [`LossFunction`], which [`Booster::with_loss`](crate::Booster::with_loss) sets.
    Custom,
}

/// A loss of your own, for classes or for numbers.
pub trait LossFunction: Debug + Send + Sync {
    /// The loss of one row.
    fn value(&self, scores: &[f32], truth: Truth) -> f64;

    /// Writes the derivative of [`Self::value`] in each score. `gradient` starts as zeros.
    fn gradient(&self, scores: &[f32], truth: Truth, gradient: &mut [f32]);
}

/// A loss that can be worked out. A batch's is the mean over its rows of weight times loss, and
/// for [`Self::Exponential`] it is `ln(1 + that mean)`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Objective {
    /// See [`Loss::CrossEntropy`].
    CrossEntropy {
        /// The share of the target that training steps spread over all classes, as PyTorch's do.
        /// Scores and gradients of whole sets of rows leave it out.
        label_smoothing: f64,
    },
    /// See [`Loss::Exponential`].
    Exponential,
    /// See [`Loss::Huber`]. The squared loss has an infinite `delta`.
    Huber {
        /// Where the square ends.
        delta: f64,
    },
    /// The user's own.
    Custom(Arc<dyn LossFunction>),
}

impl Loss {
    /// Fails for [`Loss::Custom`], which only stands for a function.
    pub fn objective(self, label_smoothing: f64) -> Result<Objective> {
        match self {
            Self::CrossEntropy => Ok(Objective::CrossEntropy { label_smoothing }),
            Self::Exponential => Ok(Objective::Exponential),
            Self::Squared => Ok(Objective::Huber {
                delta: f64::INFINITY,
            }),
            Self::Huber { delta } => Ok(Objective::Huber { delta }),
            Self::Custom => Err(Error::PlugIn {
                what: "loss".to_owned(),
                method: "with_loss",
            }),
        }
    }
}

impl Objective {
    /// Fails unless it is a loss for such a target.
    pub fn check(&self, task: Task) -> Result<()> {
        match (self, task) {
            (Self::Huber { .. }, Task::Classes(_)) => require(
                false,
                "loss",
                "for numbers",
                "cross-entropy or exponential for classes",
            ),
            (Self::CrossEntropy { .. } | Self::Exponential, Task::Numbers(_)) => {
                require(false, "loss", "for classes", "squared or huber for numbers")
            }
            _ => Ok(()),
        }
    }

    /// The weighted accuracy and mean loss of `scores`, which have a row for each of the target's.
    pub fn score(&self, scores: ArrayView2<f32>, target: &Target) -> Result<Score> {
        let (mut correct, mut loss, mut total) = (0.0, 0.0, 0.0);
        self.for_each_row(scores, target, |row, scores, truth| {
            let weight = f64::from(target.weights()[row]);
            correct += weight
                * match truth {
                    Truth::Class(label) => f64::from(best_class(scores) == label),
                    Truth::Numbers(_) => f64::NAN,
                };
            loss += weight * self.value(scores, truth);
            total += weight;
        })?;
        Ok(Score {
            accuracy: correct / total,
            // An exponential loss can overflow on one outlier, and JSON has no infinity.
            loss: (loss / total).clamp(f64::MIN, f64::MAX),
        })
    }

    /// The gradient of each row's loss in its scores, without the row's weight.
    pub fn gradients(&self, scores: ArrayView2<f32>, target: &Target) -> Result<Array2<f32>> {
        let mut gradients = Array2::zeros(scores.dim());
        self.for_each_row(scores, target, |row, scores, truth| {
            let gradient = gradients.row_mut(row).into_slice();
            self.gradient(scores, truth, gradient.unwrap_or_default());
        })?;
        Ok(gradients)
    }

    fn for_each_row(
        &self,
        scores: ArrayView2<f32>,
        target: &Target,
        mut visit: impl FnMut(usize, &[f32], Truth),
    ) -> Result<()> {
        self.check(target.task())?;
        expect_count("rows of scores", target.rows(), scores.nrows())?;
        expect_count("scores in a row", target.task().outputs(), scores.ncols())?;
        for (row, scores) in scores.as_standard_layout().outer_iter().enumerate() {
            visit(
                row,
                scores.as_slice().unwrap_or_default(),
                target.truth(row),
            );
        }
        Ok(())
    }

    /// NaN where [`Self::check`] fails.
    fn value(&self, scores: &[f32], truth: Truth) -> f64 {
        let gap = |class: usize, base: usize| f64::from(scores[class]) - f64::from(scores[base]);
        let classes = 0..scores.len();
        match (self, truth) {
            (Self::CrossEntropy { .. }, Truth::Class(label)) => {
                let top = best_class(scores);
                classes.map(|k| gap(k, top).exp()).sum::<f64>().ln() + gap(top, label)
            }
            (Self::Exponential, Truth::Class(label)) => {
                let wrong = classes.filter(|&k| k != label);
                wrong.map(|k| gap(k, label).exp()).sum()
            }
            (&Self::Huber { delta }, Truth::Numbers(numbers)) => {
                let huber = |(&score, &number): (&f32, &f32)| {
                    let miss = (f64::from(score) - f64::from(number)).abs();
                    miss.min(delta) * (miss - miss.min(delta) / 2.0)
                };
                scores.iter().zip(numbers).map(huber).sum()
            }
            (Self::Custom(loss), _) => loss.value(scores, truth),
            _ => f64::NAN,
        }
    }

    fn gradient(&self, scores: &[f32], truth: Truth, gradient: &mut [f32]) {
        match (self, truth) {
            (Self::CrossEntropy { .. } | Self::Exponential, Truth::Class(label)) => {
                let is_softmax = matches!(self, Self::CrossEntropy { .. });
                let base = scores[if is_softmax {
                    best_class(scores)
                } else {
                    label
                }];
                let mut row = ndarray::aview_mut1(gradient);
                row.zip_mut_with(&ndarray::aview1(scores), |odds, score| {
                    *odds = (score - base).exp();
                });
                if is_softmax {
                    row /= row.sum();
                }
                // Both losses ignore a shift of all scores, so their gradients sum to zero.
                row[label] = 0.0;
                row[label] = -row.sum();
            }
            (&Self::Huber { delta }, Truth::Numbers(numbers)) => {
                for ((slope, score), number) in gradient.iter_mut().zip(scores).zip(numbers) {
                    *slope = (score - number).min(delta as f32).max(-delta as f32);
                }
            }
            (Self::Custom(loss), _) => loss.gradient(scores, truth, gradient),
            _ => gradient.fill(f32::NAN),
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::{Array1, array};
    use rand::{Rng, SeedableRng};

    use super::*;

    const FOR_CLASSES: [Loss; 2] = [Loss::CrossEntropy, Loss::Exponential];

    #[test]
    fn gradients_match_finite_differences() {
        let scores = array![[0.3, -1.2, 0.8, 0.1]];
        let class = Target::classes(array![1].view(), 4).unwrap();
        let numbers = Target::numbers(array![[0.5, 2.0, -1.0, 0.0]].view()).unwrap();
        for (loss, target) in [
            (Loss::CrossEntropy, &class),
            (Loss::Exponential, &class),
            (Loss::Squared, &numbers),
            (Loss::Huber { delta: 0.7 }, &numbers),
        ] {
            let objective = loss.objective(0.0).unwrap();
            let gradient = objective.gradients(scores.view(), target).unwrap();
            for output in 0..4 {
                let at = |shift: f32| {
                    let mut moved = scores.clone();
                    moved[[0, output]] += shift;
                    objective.score(moved.view(), target).unwrap().loss
                };
                let slope = (at(0.01) - at(-0.01)) / 0.02;
                assert_relative_eq!(gradient[[0, output]], slope as f32, max_relative = 1e-3);
            }
        }
    }

    #[test]
    fn cross_entropy_is_finite_for_huge_scores() {
        let objective = Loss::CrossEntropy.objective(0.0).unwrap();
        let loss = objective.value(&[1e30, -1e30], Truth::Class(1));
        assert_relative_eq!(loss, 2e30, max_relative = 1e-6);
    }

    /// Proposition 4.1: a classifier whose error is (1 - β)/2 under the gradient's weights has
    /// an inner product of at least β/√n times the gradient's norm with the negative gradient.
    #[test]
    fn a_classical_weak_learner_meets_the_weak_learning_condition() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for loss in FOR_CLASSES.repeat(100) {
            let n = rng.gen_range(1..40);
            let scores = Array2::from_shape_simple_fn((n, 2), || rng.gen_range(-3.0..3.0));
            let labels = Array1::from_shape_simple_fn(n, || rng.gen_range(0..2));
            let target = Target::classes(labels.view(), 2).unwrap();
            let gradients = loss
                .objective(0.0)
                .unwrap()
                .gradients(scores.view(), &target);
            let descent = -&gradients.unwrap().column(1);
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
