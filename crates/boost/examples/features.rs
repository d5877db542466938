//! The features `φ_t(x)` after each round, and a fit that is taken a round at a time.
//!
//! `cargo run -p genboost-boost --example features`

use std::sync::Arc;

use genboost_boost::ndarray::{Array2, Axis};
use genboost_boost::{Booster, Examples, Method, Result, Settings, Training};
use genboost_cpu::CpuEngine;

fn main() -> Result<()> {
    // Points of the plane, spread evenly.
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| {
        4.0 * (row as f32 * [0.754_877_7, 0.569_840_3][column]).fract() - 2.0
    });
    let y = x.map_axis(Axis(1), |point| usize::from(point[0] * point[1] > 0.0));

    let settings = Settings {
        method: Method::Cmplx,
        rounds: 3,
        width: 16,
        ..Settings::default()
    };
    let booster = Booster::new(settings, Arc::new(CpuEngine::new(1)))?;
    let mut fit = booster.start(Training::new(Examples::new(x.view(), y.view(), 2)?))?;
    while let Some(report) = fit.step(&mut ())? {
        println!("round {}: loss {:.4}", report.round, report.train.loss);
    }

    let model = fit.into_model();
    for round in 1..=3 {
        let features = model.embed(x.view(), round)?;
        println!(
            "φ_{round} is {:?}, and starts {:.2}",
            features.dim(),
            features.row(0)
        );
    }
    Ok(())
}
