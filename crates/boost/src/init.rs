//! Starting weights and dropout tables, drawn from the fit's own generator.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, s};
use rand::Rng;
use rand::distributions::Uniform;

use crate::architecture::{Architecture, Module};
use crate::error::Result;
use crate::network::{Block, Branch, Conv, Dense, Head, Source, Stage};
use crate::plan::Plan;
use crate::settings::{BlockKind, Settings};
use crate::wiring::Reads;

/// The number of different masks in a dropout table.
pub(crate) const DROPOUT_MASKS: usize = 8192;

/// Stage `number` with Xavier-uniform weights and zero biases, or with those of `architecture`.
pub(crate) fn stage(
    number: usize,
    plan: &Plan,
    settings: &Settings,
    architecture: Option<&Arc<dyn Architecture>>,
    rng: &mut impl Rng,
) -> Result<Stage> {
    let (wiring, round) = (plan.wiring(number), plan.round_of(number));
    let branch = |&reads: &Reads| {
        let fan_in = plan.fan_in(number, reads);
        let block = match architecture {
            Some(architecture) => Block::Module(Module {
                name: architecture.name().to_owned(),
                weights: architecture.initialize(fan_in, wiring.width, rng.r#gen())?,
                architecture: Some(architecture.clone()),
            }),
            None => block(fan_in, wiring.width, settings, rng),
        };
        let source = Source::new(reads, number);
        Ok(Branch { source, block })
    };
    Ok(Stage {
        width: wiring.width,
        size: [plan.shape(number).height, plan.shape(number).width],
        shortcut: wiring.shortcut,
        hidden_layers: plan.hidden_layers(number),
        step: match number == plan.depth_after(round) {
            true => settings.step.at(round, settings.method),
            false => 1.0,
        },
        branches: wiring.reads.iter().map(branch).collect::<Result<_>>()?,
        rescale: None,
    })
}

/// The hidden layer of the head on layer `depth`, if it has one.
pub(crate) fn head_layer(
    depth: usize,
    plan: &Plan,
    settings: &Settings,
    rng: &mut impl Rng,
) -> Option<Stage> {
    let (shape, fan_in) = (
        plan.head_layer(depth)?,
        plan.fan_in(depth + 1, Reads::Round(depth)),
    );
    Some(Stage {
        width: shape.channels,
        size: [shape.height, shape.width],
        shortcut: false,
        hidden_layers: 0,
        step: 1.0,
        branches: vec![Branch {
            source: Source::Layer(depth),
            block: block(fan_in, shape.channels, settings, rng),
        }],
        rescale: None,
    })
}

fn block(fan_in: usize, width: usize, settings: &Settings, rng: &mut impl Rng) -> Block {
    let activation = settings.activation;
    let mut xavier =
        |fan_out: usize| uniform(width, fan_in, (6.0 / (fan_in + fan_out) as f32).sqrt(), rng);
    match settings.block {
        BlockKind::Dense => Block::Dense(Dense {
            weight: xavier(width),
            bias: Array1::zeros(width),
            activation,
        }),
        BlockKind::Conv => Block::Conv(Conv {
            weight: xavier(width * Conv::TAPS),
            scale: Array1::ones(width),
            shift: Array1::zeros(width),
            mean: Array1::zeros(width),
            variance: Array1::ones(width),
            activation,
        }),
    }
}

/// The linear part of the head on layer `depth`, as PyTorch starts it. `carried`, the head of the
/// round before, overwrites it as far as it reaches, unless either has a hidden layer.
pub(crate) fn head(
    outputs: usize,
    depth: usize,
    plan: &Plan,
    carried: Option<&Head>,
    rng: &mut impl Rng,
) -> Head {
    let earlier = plan.depth_after(plan.round_of(depth) - 1);
    let (input, before) = (plan.head_input(depth), plan.head_input(earlier));
    let carried = carried.filter(|head| head.hidden.is_none() && plan.head_layer(depth).is_none());
    let bound = (input.values() as f32).sqrt().recip();
    let mut weight = uniform(outputs, input.values(), bound, rng);
    let mut bias = uniform(1, outputs, bound, rng).row(0).to_owned();
    if let Some(carried) = carried.filter(|_| input == before.with_channels(input.channels)) {
        let shared = s![.., ..input.channels.min(before.channels)];
        let old_cells = carried.weight.axis_chunks_iter(Axis(1), before.channels);
        for (mut cell, old) in weight
            .axis_chunks_iter_mut(Axis(1), input.channels)
            .zip(old_cells)
        {
            cell.slice_mut(shared).assign(&old.slice(shared));
        }
        bias.assign(&carried.bias);
    }
    let pool = plan.head_pool(depth);
    Head {
        hidden: None,
        weight,
        bias,
        pool,
    }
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
