//! The recipes' settings for images.

use genboost_boost::{BlockKind, Method, Settings, Shape, StepSize};

use super::networks;
use super::options::Options;
use super::size::Size;

/// By effort, the channels on maps of [`USUAL_SIDE`], the epochs of a round, and the share of an
/// image's side by which it is shifted.
const WIDTH: [usize; 3] = [16, 32, 48];
const EPOCHS: [f64; 3] = [3.0, 4.0, 12.0];
const SHIFT: [f64; 3] = [0.03, 0.04, 0.08];
const USUAL_SIDE: f64 = 32.0;
/// Each round halves the maps and doubles the channels, until the maps are about this wide.
const LAST_SIDE: f64 = 8.0;

/// The squares that the last rounds' heads average along a side. Early features say little without
/// their places, and a fine head on late ones learns the training rows by heart.
const HEAD_SQUARES: [usize; 3] = [4, 3, 2];

/// The features so far have unit size. With this step a new block outweighs them from its start.
const STEP: f64 = 3.0;

const BATCH_SIZE: usize = 128;

/// With few rows, each of the epochs is repeated to come near this many steps.
const STEPS_PER_EPOCH: f64 = 250.0;
const MOST_REPEATS: f64 = 10.0;

pub(super) fn held_out_share(size: &Size) -> f64 {
    (2500.0 / size.rows as f64).min(0.15)
}

pub(super) fn tuned(size: &Size, image: Shape, options: &Options) -> Settings {
    let (side, effort) = (image.height.min(image.width), options.effort);
    let rounds = (((side as f64 / LAST_SIDE).log2().round() + 1.0) as usize).clamp(2, 5);
    let last_width = effort.pick(WIDTH) * (USUAL_SIDE / LAST_SIDE) as usize;
    let width = (options.width).unwrap_or((last_width >> (rounds - 1)).next_multiple_of(16));
    let widths = Vec::from_iter((0..rounds).map(|round| width.saturating_mul(1 << round)));
    let head_width = |round: usize| widths[(round + 1).min(rounds - 1)];
    let squares = |round: usize| HEAD_SQUARES[(round + HEAD_SQUARES.len()).saturating_sub(rounds)];

    let batch_size = BATCH_SIZE.min((size.rows / 16).max(16));
    let repeats = STEPS_PER_EPOCH / size.rows.div_ceil(batch_size) as f64;
    let mut settings = Settings {
        block: BlockKind::Conv,
        method: Method::Std,
        rounds,
        width,
        layers: vec![2],
        head_widths: (0..rounds).map(head_width).collect(),
        pool: true,
        head_pool: side.div_ceil(4).next_power_of_two(),
        shift: ((side as f64 * effort.pick(SHIFT)).round() as usize)
            .max(1)
            .min(side / 2),
        batch_size,
        epochs: (effort.pick(EPOCHS) * repeats.clamp(1.0, MOST_REPEATS)).round() as usize,
        learning_rate: 0.006,
        weight_decay: 0.05,
        label_smoothing: networks::smoothing(size, 0.1),
        widths: widths.clone(),
        ..networks::common(size)
    };
    if options.is_free() {
        settings.step = StepSize::Constant(STEP);
        settings.head_squares = (0..rounds).map(squares).collect();
    }
    settings
}

pub(super) fn paper() -> Settings {
    Settings {
        block: BlockKind::Conv,
        width: 128,
        rounds: 4,
        weight_decay: 0.001,
        ..Settings::default()
    }
}
