//! Tests of the baselines through their public interface.

#![allow(clippy::unwrap_used)]

mod adaboost;
mod deepboost;
mod inputs;
mod networks;
mod xgboost;

use genboost_baselines::Ensemble;
use ndarray::{Array1, Array2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Points of the unit square, labelled by which of `classes` diagonal bands holds them.
fn bands(rows: usize, classes: usize, seed: u64) -> (Array2<f32>, Array1<usize>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let x = Array2::from_shape_simple_fn((rows, 2), || rng.gen_range(0.0..1.0_f32));
    let y = x
        .rows()
        .into_iter()
        .map(|row| (row.sum() / 2.0 * classes as f32) as usize)
        .collect();
    (x, y)
}

fn labels_by_round(model: &dyn Ensemble, x: &Array2<f32>) -> Vec<Array1<usize>> {
    let mut rounds = Vec::new();
    model
        .classify_by_round(x.view(), &mut |labels| rounds.push(labels))
        .unwrap();
    rounds
}
