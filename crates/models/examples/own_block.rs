//! A block of your own in tch: a gated linear unit, trained by both updates, saved and loaded.
//!
//! `cargo run -p genboost-models --example own_block`

use std::sync::Arc;

use genboost_boost::{Booster, Examples, Model, Settings, Training, Update};
use genboost_models::ndarray::{Array2, Axis};
use genboost_models::tch::nn;
use genboost_models::{Device, TorchEngine, TorchModule};

/// `(Vx + b) ⊙ sigmoid(Gx + c)`.
pub fn gated() -> TorchModule {
    TorchModule::new("gated", |path, inputs, outputs| {
        let value = nn::linear(path / "value", inputs, outputs, Default::default());
        let gate = nn::linear(path / "gate", inputs, outputs, Default::default());
        nn::func(move |rows| rows.apply(&value) * rows.apply(&gate).sigmoid())
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Points of the plane, spread evenly.
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| {
        4.0 * (row as f32 * [0.754_877_7, 0.569_840_3][column]).fract() - 2.0
    });
    let y = x.map_axis(Axis(1), |point| usize::from(point[0] * point[1] > 0.0));
    let rows = Examples::new(x.view(), y.view(), 2)?;
    let engine = Arc::new(TorchEngine::new(Device::Cpu, 1)?);
    let path = std::env::temp_dir().join(format!("gated-{}.safetensors", std::process::id()));

    for update in [Update::Exact, Update::Gradient] {
        let settings = Settings {
            update,
            rounds: 3,
            width: 16,
            ..Settings::default()
        };
        let booster = Booster::new(settings, engine.clone())?.with_block(gated())?;
        booster.train(Training::new(rows))?.save(&path)?;

        // The file has the block's weights and its name, but not its code.
        let model = Model::load(&path)?.with_block(gated())?;
        let scores = model.evaluate_with(&*engine, rows)?;
        let accuracy = Vec::from_iter(scores.iter().map(|score| score.accuracy));
        println!("{update:?}: accuracy by round {accuracy:.3?}");
    }
    Ok(std::fs::remove_file(path)?)
}
