//! A loss of your own: the pinball loss, whose fit is a quantile.
//!
//! `cargo run -p genboost-boost --example own_loss`

use std::sync::Arc;

use genboost_boost::ndarray::Array2;
use genboost_boost::{
    Booster, Examples, LossFunction, Result, Schedule, Settings, Training, Truth,
};
use genboost_cpu::CpuEngine;

/// Holds the share of the targets that should lie below the score.
#[derive(Debug)]
pub struct Pinball(pub f32);

impl LossFunction for Pinball {
    fn value(&self, scores: &[f32], truth: Truth) -> f64 {
        let miss = |(score, number): (&f32, &f32)| {
            f64::from((self.0 * (number - score)).max((1.0 - self.0) * (score - number)))
        };
        scores.iter().zip(truth.numbers()).map(miss).sum()
    }

    fn gradient(&self, scores: &[f32], truth: Truth, gradient: &mut [f32]) {
        for ((slope, score), number) in gradient.iter_mut().zip(scores).zip(truth.numbers()) {
            *slope = f32::from(score > number) - self.0;
        }
    }
}

fn main() -> Result<()> {
    // A wave, and noise that grows along it.
    let x = Array2::from_shape_fn((1000, 1), |(row, _)| row as f32 / 250.0 - 2.0);
    let y = Array2::from_shape_fn((1000, 1), |(row, _)| {
        x[[row, 0]].sin() + (row as f32 * 0.618_034).fract() * row as f32 / 1000.0
    });

    let settings = Settings {
        rounds: 3,
        width: 16,
        // Its gradient does not shrink near the least, so the rate has to.
        schedule: Schedule::Cosine { warmup: 0.0 },
        ..Settings::default()
    };
    let booster = Booster::new(settings, Arc::new(CpuEngine::new(1)))?.with_loss(Pinball(0.9))?;
    let model = booster.train(Training::new(Examples::numbers(x.view(), y.view())?))?;
    let gaps = model.scores(x.view())? - &y;
    let below = gaps.iter().filter(|&&gap| gap > 0.0).count();
    println!("{below} of 1000 targets lie below the fitted 0.9 quantile");
    Ok(())
}
