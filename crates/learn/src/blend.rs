//! The weights with which families' scores are summed, set by the loss on held-out rows.
//!
//! A weight is an inverse temperature, so blending and calibrating are one convex problem.

use genboost_boost::Target;
use genboost_boost::error::{check_finite, expect_count};
use ndarray::{Array2, ArrayView2};

use crate::error::Result;
use crate::loss;

/// The pull of each share toward an equal one, in nats over all rows. It decides on a small
/// table, where the differences between families are mostly noise.
const PULL: f64 = 10.0;
/// Where hardly a row is wrong, the pull is no more than this share of the summed loss, plus a nat.
const PULL_OF_LOSS: f64 = 0.1;

/// The pull of a temperature toward 1, which keeps it finite when no row is wrong.
const TEMPERATURE_PULL: f64 = 1.0;

/// Scores that do worse than guessing have their least loss at 0, which would erase their classes.
const LEAST_FACTOR: f32 = 0.01;

/// A family with less of the blend than this is not worth its time in prediction.
const LEAST_SHARE: f32 = 0.08;

const MAX_SWEEPS: usize = 12;
const TOLERANCE: f64 = 0.003;

/// The factor that gives `scores` their least loss on `target`.
pub fn calibrate(scores: ArrayView2<f32>, target: &Target) -> Result<f32> {
    check(&[scores], target)?;
    Ok(descend(&[scores], target, 1.0, TEMPERATURE_PULL)[0].max(LEAST_FACTOR))
}

/// A weight for each family's calibrated scores. One that would have under 8% of the blend gets none.
pub fn weigh(scores: &[ArrayView2<f32>], target: &Target) -> Result<Vec<Option<f32>>> {
    check(scores, target)?;
    let (mut kept, mut weighed) = (Vec::from_iter(0..scores.len()), vec![None; scores.len()]);
    let losses = scores
        .iter()
        .map(|&scores| Ok(loss::score(scores, target)?.loss));
    let least = (losses.collect::<Result<Vec<_>>>()?.into_iter()).fold(f64::MAX, f64::min);
    let nat = loss::nat(target.task(), least);
    let pull = (PULL * nat).min(nat + PULL_OF_LOSS * least * target.rows() as f64);
    while !kept.is_empty() {
        let left = Vec::from_iter(kept.iter().map(|&family| scores[family]));
        let weights = descend(&left, target, 1.0 / left.len() as f64, pull);
        let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        match (0..).zip(&weights).min_by(|a, b| a.1.total_cmp(b.1)) {
            Some((least, &weight)) if kept.len() > 1 && weight < LEAST_SHARE * total => {
                kept.remove(least);
            }
            _ => (kept.drain(..).zip(weights))
                .for_each(|(family, weight)| weighed[family] = Some(weight)),
        }
    }
    Ok(weighed)
}

fn check(scores: &[ArrayView2<f32>], target: &Target) -> Result<()> {
    for scores in scores {
        expect_count("rows of scores", target.rows(), scores.nrows())?;
        expect_count("scores in a row", target.task().outputs(), scores.ncols())?;
        check_finite("score", scores.view())?;
    }
    Ok(())
}

/// `Σ weight · scores`, of at least one.
pub(crate) fn sum(scores: &[ArrayView2<f32>], weights: &[f32]) -> Array2<f32> {
    let mut sum = Array2::zeros(scores[0].dim());
    for (scores, &weight) in scores.iter().zip(weights) {
        sum.scaled_add(weight, scores);
    }
    sum
}

/// Minimises the summed loss plus `pull · Σ (weight - start)² / 2` over weights that are not
/// negative, by Newton's method.
fn descend(scores: &[ArrayView2<f32>], target: &Target, start: f64, pull: f64) -> Vec<f32> {
    let mut weights = vec![start; scores.len()];
    let narrowed = |weights: &[f64]| Vec::from_iter(weights.iter().map(|&weight| weight as f32));
    for _ in 0..MAX_SWEEPS {
        let (mut slopes, mut curvatures) =
            loss::along(scores, sum(scores, &narrowed(&weights)), target);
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

/// The step that minimises the quadratic model and leaves no weight negative.
fn bounded_newton_step(weights: &[f64], slopes: &[f64], curvatures: &Array2<f64>) -> Vec<f64> {
    let mut steps = vec![0.0; weights.len()];
    // Families that are all nearly right are nearly alike, which takes many turns to tell apart.
    for family in (0..weights.len()).cycle().take(20_000 * weights.len()) {
        let row = curvatures.row(family);
        let moved: f64 = row.iter().zip(&steps).map(|(a, b)| a * b).sum();
        let step = steps[family] - (slopes[family] + moved) / row[family];
        steps[family] = step.max(-weights[family]);
    }
    steps
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Scores that are only noise, true ones, and classes and numbers drawn from the true ones.
    fn drawn() -> (Array2<f32>, Array2<f32>, [Target; 2]) {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut draw =
            || Array2::from_shape_simple_fn((20_000, 2), || rng.gen_range(-2.0..2.0_f32));
        let (noise, real, errors) = (draw(), draw(), draw());
        let gaps = &real.column(0) - &real.column(1);
        let labels = gaps.mapv(|gap| usize::from(rng.gen_bool((1.0 / (1.0 + gap.exp())).into())));
        let targets = [
            Target::classes(labels.view(), 2),
            Target::numbers((&real + errors).view()),
        ];
        (noise, real, targets.map(|target| target.unwrap()))
    }

    #[test]
    fn calibration_undoes_a_factor() {
        let (_, real, targets) = drawn();
        for (target, factor) in targets
            .iter()
            .flat_map(|target| [0.3, 1.0, 8.0].map(|f| (target, f)))
        {
            let found = calibrate((&real * factor).view(), target).unwrap();
            assert!((found * factor - 1.0).abs() < 0.05, "{found} for {factor}");
        }
    }

    #[test]
    fn noise_gets_no_weight() {
        let (noise, real, targets) = drawn();
        for target in targets {
            let weights = weigh(&[noise.view(), real.view()], &target).unwrap();
            assert!(
                matches!(weights[..], [None, Some(0.95..1.05)]),
                "{weights:?}"
            );
        }
    }
}
