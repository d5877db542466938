//! The weights with which families' scores are summed, set by the log loss on held-out rows.
//!
//! A weight is an inverse temperature, so blending and calibrating are one convex problem.

use ndarray::{Array2, Zip};

use super::folds::Truth;

/// The pull of each share toward an equal one, in nats over all rows. It decides on a small
/// table, where the differences between families are mostly noise.
const PULL: f64 = 10.0;

/// The pull of a temperature toward 1, which keeps it finite when no row is wrong.
const TEMPERATURE_PULL: f64 = 1.0;

/// Scores that do worse than guessing have their least loss at 0, which would erase their classes.
const LEAST_FACTOR: f32 = 0.01;

const MAX_SWEEPS: usize = 12;
const TOLERANCE: f64 = 0.003;

/// The factor that gives `scores` their least log loss.
pub(super) fn calibrate(scores: &Array2<f32>, truth: &Truth) -> f32 {
    descend(&[scores], truth, 1.0, TEMPERATURE_PULL)[0].max(LEAST_FACTOR)
}

/// A weight for each family's calibrated scores.
pub(super) fn weigh(scores: &[&Array2<f32>], truth: &Truth) -> Vec<f32> {
    descend(scores, truth, 1.0 / scores.len() as f64, PULL)
}

/// `Σ weight · scores`.
pub(super) fn sum(scores: &[&Array2<f32>], weights: &[f32]) -> Array2<f32> {
    let mut sum = Array2::zeros(scores[0].dim());
    for (scores, &weight) in scores.iter().zip(weights) {
        sum.scaled_add(weight, scores);
    }
    sum
}

/// Minimises the summed log loss plus `pull · Σ (weight - start)² / 2` over weights that are not
/// negative, by Newton's method.
fn descend(scores: &[&Array2<f32>], truth: &Truth, start: f64, pull: f64) -> Vec<f32> {
    let mut weights = vec![start; scores.len()];
    let narrowed = |weights: &[f64]| Vec::from_iter(weights.iter().map(|&weight| weight as f32));
    for _ in 0..MAX_SWEEPS {
        let (mut slopes, mut curvatures) = derivatives(scores, &narrowed(&weights), truth);
        for (family, slope) in slopes.iter_mut().enumerate() {
            *slope += pull * (weights[family] - start);
            curvatures[[family, family]] += pull;
        }
        let steps = bounded_newton_step(&weights, &slopes, &curvatures);
        // The loss flattens as the weights grow, so a full step from far out overshoots.
        let size: f64 = steps.iter().map(|step| step.abs()).sum();
        let damping = (0.4 * weights.iter().sum::<f64>().max(0.1) / size).min(1.0);
        for (weight, step) in weights.iter_mut().zip(steps) {
            *weight += damping * step;
        }
        if size < TOLERANCE {
            break;
        }
    }
    narrowed(&weights)
}

/// The first and second derivatives of the summed log loss in the weights.
fn derivatives(scores: &[&Array2<f32>], weights: &[f32], truth: &Truth) -> (Vec<f64>, Array2<f64>) {
    let families = scores.len();
    let (mut slopes, mut curvatures) = (vec![0.0; families], Array2::zeros((families, families)));
    let chances = softmax(sum(scores, weights));
    let mut means = vec![0.0; families];
    for (row, chances) in chances.outer_iter().enumerate() {
        let (label, weight) = (truth.labels[row], f64::from(truth.weights[row]));
        for a in 0..families {
            means[a] = chances.dot(&scores[a].row(row));
            slopes[a] += weight * f64::from(means[a] - scores[a][[row, label]]);
            for b in 0..=a {
                let terms = Zip::from(chances)
                    .and(scores[a].row(row))
                    .and(scores[b].row(row));
                let covariance = terms.fold(0.0, |sum, chance, of_a, of_b| {
                    sum + chance * (of_a - means[a]) * (of_b - means[b])
                });
                curvatures[[a, b]] += weight * f64::from(covariance);
                curvatures[[b, a]] = curvatures[[a, b]];
            }
        }
    }
    (slopes, curvatures)
}

/// The step that minimises the quadratic model and leaves no weight negative.
fn bounded_newton_step(weights: &[f64], slopes: &[f64], curvatures: &Array2<f64>) -> Vec<f64> {
    let mut steps = vec![0.0; weights.len()];
    for family in (0..weights.len()).cycle().take(500 * weights.len()) {
        let row = curvatures.row(family);
        let moved: f64 = row.iter().zip(&steps).map(|(a, b)| a * b).sum();
        let step = steps[family] - (slopes[family] + moved) / row[family];
        steps[family] = step.max(-weights[family]);
    }
    steps
}

pub(super) fn softmax(mut scores: Array2<f32>) -> Array2<f32> {
    for mut row in scores.rows_mut() {
        let top = row.fold(f32::MIN, |top, &score| top.max(score));
        row.mapv_inplace(|score| (score - top).exp());
        row /= row.sum();
    }
    scores
}

#[cfg(test)]
mod tests {
    use ndarray::Array1;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Labels drawn from the softmax of the first scores, and scores that are only noise.
    fn drawn() -> (Array2<f32>, Array2<f32>, Truth) {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut draw = || Array2::from_shape_simple_fn((20_000, 2), || rng.gen_range(-2.0..2.0));
        let (real, noise) = (draw(), draw());
        let second = softmax(real.clone()).column(1).to_owned();
        let labels = second.mapv(|chance| usize::from(rng.gen_bool(chance.into())));
        let weights = Array1::ones(labels.len());
        (real, noise, Truth { labels, weights })
    }

    #[test]
    fn calibration_undoes_a_factor() {
        let (real, _, truth) = drawn();
        for factor in [0.3, 1.0, 8.0] {
            let found = calibrate(&(&real * factor), &truth);
            assert!((found * factor - 1.0).abs() < 0.05, "{found} for {factor}");
        }
    }

    #[test]
    fn noise_gets_no_weight() {
        let (real, noise, truth) = drawn();
        let weights = weigh(&[&real, &noise], &truth);
        assert!((weights[0] - 1.0).abs() < 0.05, "{weights:?}");
        assert!((0.0..0.03).contains(&weights[1]), "{weights:?}");
    }
}
