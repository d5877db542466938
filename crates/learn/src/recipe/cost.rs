//! About how long a member's round takes on one core. The figures follow from the settings alone,
//! so what they decide is the same on every machine.

use genboost_boost::{Method, Settings, Shape};

use super::size::Size;
use crate::forest::{ForestSettings, TREES_PER_ROUND};

/// The seconds for a weight and a row in a step, and those for a unit besides its weights.
const PER_WEIGHT: f64 = 5e-11;
const PER_UNIT: f64 = 2e-9;
/// The same for a convolution and a pixel, and the share of that which a frozen block takes.
const PER_KERNEL_WEIGHT: f64 = 2.5e-11;
const PER_CHANNEL: f64 = 2.5e-9;
const FROZEN_SHARE: f64 = 0.4;
const KERNEL_PIXELS: f64 = 9.0;
/// The seconds for each cube of the inputs' number, to find the map that whitens them.
const PER_MAPPED_CUBE: f64 = 1.2e-9;
/// The seconds for one operation on a row at one level of a tree.
const PER_LEVEL: f64 = 5e-10;

/// For each round of a dense network that has so many `inputs`.
pub(super) fn of_network(settings: &Settings, inputs: usize, size: &Size) -> Vec<f64> {
    let (width, inputs) = (settings.width as f64, inputs as f64);
    let of_round = |round: usize| {
        let or = |values, usual| in_round(values, round, usual);
        let (layers, width) = (
            or(&settings.layers, 1),
            or(&settings.widths, width as usize),
        );
        let reads_input = round == 0 || settings.method != Method::Std;
        let reads_features =
            round > 0 && !matches!(settings.method, Method::Additive | Method::Reweighted);
        let first = f64::from(reads_input) * inputs + f64::from(reads_features) * width;
        let weights = width * (first + 1.5 * (layers - 1.0) * width + size.task.outputs() as f64);
        let rows = size.rows as f64 * or(&settings.epochs_by_round, settings.epochs);
        let maps = (reads_input && settings.whiten)
            || (round > 0 && settings.method == Method::Reweighted);
        let mapping = if maps { inputs.min(512.0).powi(3) } else { 0.0 };
        rows * (PER_WEIGHT * weights + PER_UNIT * width * layers) + PER_MAPPED_CUBE * mapping
    };
    (0..settings
        .layers
        .len()
        .max(settings.epochs_by_round.len())
        .max(2))
        .map(of_round)
        .collect()
}

/// For each round of a convolutional network that keeps no features between epochs.
pub(super) fn of_convolutions(settings: &Settings, image: Shape, size: &Size) -> Vec<f64> {
    let (mut pixels, mut channels, mut frozen) =
        (image.pixels() as f64, image.channels as f64, 0.0);
    let of_round = |round: usize| {
        let or = |values, usual| in_round(values, round, usual);
        let (layers, width) = (
            or(&settings.layers, 1),
            or(&settings.widths, settings.width),
        );
        if settings.pool && round > 0 && width > channels {
            pixels /= 4.0;
        }
        let layer = |reads: f64, writes: f64| {
            pixels * writes * (PER_KERNEL_WEIGHT * KERNEL_PIXELS * reads + PER_CHANNEL)
        };
        let block = layer(channels, width) + (layers - 1.0) * layer(width, width);
        let step = frozen + block + layer(width, or(&settings.head_widths, 0));
        (channels, frozen) = (width, frozen + FROZEN_SHARE * block);
        size.rows as f64 * or(&settings.epochs_by_round, settings.epochs) * step
    };
    (0..settings.widths.len().max(2)).map(of_round).collect()
}

/// A setting that is listed by round, where the last value goes on.
fn in_round(values: &[usize], round: usize, usual: usize) -> f64 {
    *values.get(round).or(values.last()).unwrap_or(&usual) as f64
}

/// For a round of trees, where a row takes so many `operations` at each level.
pub(super) fn of_trees(settings: &ForestSettings, operations: f64, size: &Size) -> f64 {
    let rows = size.rows as f64 * settings.row_share * TREES_PER_ROUND as f64;
    PER_LEVEL * rows * operations * settings.grower.depth as f64
}
