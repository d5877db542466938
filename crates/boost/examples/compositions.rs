//! Three ways to compose a round: the paper's Equation (3), concatenation, and one of your own.
//!
//! `cargo run -p genboost-boost --example compositions`

use std::sync::Arc;

use genboost_boost::ndarray::{Array2, Axis};
use genboost_boost::{
    Booster, Composition, Examples, Method, Reads, Result, Settings, Training, Wiring,
};
use genboost_cpu::CpuEngine;

/// Each round has one block on each of the two layers before it.
#[derive(Debug)]
pub struct LastTwo;

impl Composition for LastTwo {
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring {
        let reads = (round.saturating_sub(2)..round).map(|layer| match layer {
            0 => Reads::Input,
            _ => Reads::Round(layer),
        });
        Wiring::new(settings.width, Vec::from_iter(reads))
    }
}

fn main() -> Result<()> {
    // Points of the plane, spread evenly.
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| {
        4.0 * (row as f32 * [0.754_877_7, 0.569_840_3][column]).fract() - 2.0
    });
    let y = x.map_axis(Axis(1), |point| usize::from(point[0] * point[1] > 0.0));
    let rows = Examples::new(x.view(), y.view(), 2)?;

    let booster = |method| {
        let settings = Settings {
            method,
            rounds: 3,
            width: 16,
            ..Settings::default()
        };
        Booster::new(settings, Arc::new(CpuEngine::new(1)))
    };
    for booster in [
        booster(Method::DenseSum)?,
        booster(Method::DenseConcat)?,
        booster(Method::Custom)?.with_composition(LastTwo),
    ] {
        let model = booster.train(Training::new(rows))?;
        let losses = Vec::from_iter(model.reports().iter().map(|report| report.train.loss));
        println!("{}: loss by round {losses:.3?}", model.settings().method);
    }
    Ok(())
}
