//! Starting weights and dropout tables, drawn from the fit's own generator.

use ndarray::{Array1, Array2, s};
use rand::Rng;
use rand::distributions::Uniform;

use crate::method::Reads;
use crate::network::{Block, Branch, Dense, Head, Source, Stage};
use crate::plan::Plan;
use crate::settings::Settings;

/// The number of different masks in a dropout table.
pub(crate) const DROPOUT_MASKS: usize = 8192;

/// Stage `number` with Xavier-uniform weights, zero biases and `α = (0, …, 0, 1)`.
pub(crate) fn stage(number: usize, plan: &Plan, settings: &Settings, rng: &mut impl Rng) -> Stage {
    let wiring = plan.wiring(number);
    let branch = |&reads: &Reads| {
        let inputs = plan.input_width(number, reads);
        let bound = (6.0 / (inputs + wiring.width) as f32).sqrt();
        let block = Block::Dense(Dense {
            weight: uniform(wiring.width, inputs, bound, rng),
            bias: Array1::zeros(wiring.width),
            activation: settings.activation,
        });
        let source = match reads {
            Reads::Input => Source::Layer(0),
            Reads::Round(layer) => Source::Layer(layer),
            Reads::Mixture => {
                Source::Mixture((1..number).map(|i| f32::from(i + 1 == number)).collect())
            }
        };
        Branch { source, block }
    };
    Stage {
        width: wiring.width,
        shortcut: wiring.shortcut,
        step: settings.step.at(number, settings.method),
        branches: wiring.reads.iter().map(branch).collect(),
        rescale: None,
    }
}

/// A head as PyTorch starts a linear layer, overwritten by `carried` as far as that reaches.
pub(crate) fn head(
    classes: usize,
    width: usize,
    carried: Option<&Head>,
    rng: &mut impl Rng,
) -> Head {
    let bound = (width as f32).sqrt().recip();
    let mut weight = uniform(classes, width, bound, rng);
    let mut bias = uniform(1, classes, bound, rng).row(0).to_owned();
    if let Some(carried) = carried {
        let shared = s![.., ..width.min(carried.weight.ncols())];
        weight
            .slice_mut(shared)
            .assign(&carried.weight.slice(shared));
        bias.assign(&carried.bias);
    }
    Head { weight, bias }
}

/// Overlapping masks of `width` values each. Slicing one out costs a step far less than drawing
/// it, and gives every engine the same mask.
pub(crate) fn dropout_table(share: f64, width: usize, rng: &mut impl Rng) -> Option<Vec<f32>> {
    let kept = (1.0 - share).recip() as f32;
    let draw = |_| if rng.gen_bool(share) { 0.0 } else { kept };
    (share > 0.0).then(|| (0..DROPOUT_MASKS + width).map(draw).collect())
}

fn uniform(rows: usize, columns: usize, bound: f32, rng: &mut impl Rng) -> Array2<f32> {
    let range = Uniform::new(-bound, bound);
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(range))
}
