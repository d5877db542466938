//! Two numeric targets with outliers, under the squared loss and Huber's.
//!
//! `cargo run -p genboost-boost --example numbers`

use std::sync::Arc;

use genboost_boost::ndarray::{Array2, s};
use genboost_boost::{Booster, Examples, Loss, Result, Settings, Training};
use genboost_cpu::CpuEngine;

fn main() -> Result<()> {
    // Points of the plane, spread evenly.
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| {
        4.0 * (row as f32 * [0.754_877_7, 0.569_840_3][column]).fract() - 2.0
    });
    let truth = Array2::from_shape_fn((1000, 2), |(row, output)| match output {
        0 => x[[row, 0]].sin(),
        _ => x[[row, 0]] * x[[row, 1]] / 2.0,
    });
    let mut y = truth.clone();
    y.slice_mut(s![..;20, ..]).fill(10.0);

    for loss in [Loss::Squared, Loss::Huber { delta: 0.5 }] {
        let settings = Settings {
            loss,
            rounds: 3,
            width: 16,
            ..Settings::default()
        };
        let booster = Booster::new(settings, Arc::new(CpuEngine::new(1)))?;
        let model = booster.train(Training::new(Examples::numbers(x.view(), y.view())?))?;
        let misses = model.scores(x.view())? - &truth;
        println!(
            "{loss:?} misses the truth by {:.3}",
            misses.abs().sum() / 2000.0
        );
    }
    Ok(())
}
