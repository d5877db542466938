//! The recipes' settings for images.

use genboost_boost::{BlockKind, Method, Settings, Shape, StepSize};

use super::networks;
use super::options::Options;
use super::size::Size;

/// The channels of each round. The maps are halved before each widening.
const WIDTHS: [usize; 5] = [32, 64, 64, 128, 128];

/// The squares that each round's head averages along a side. Early features say little without
/// their places, and a fine head on late ones learns the training rows by heart.
const HEAD_SQUARES: [usize; 5] = [7, 7, 4, 2, 2];

/// The features so far have unit size. With this step a new block outweighs them from its start.
const STEP: f64 = 3.0;

/// An image with a shorter side than this is pooled once less, and one of twice that once more.
const USUAL_SIDES: std::ops::Range<usize> = 16..64;

const BATCH_SIZE: usize = 128;
const EPOCHS: usize = 4;

/// With few rows, a round takes more epochs to come near this many steps.
const STEPS: usize = 1000;
const MAX_EPOCHS: usize = 40;

pub(super) fn held_out_share(size: &Size) -> f64 {
    (2500.0 / size.rows as f64).min(0.15)
}

pub(super) fn tuned(size: &Size, image: Shape, options: &Options) -> Settings {
    let side = image.height.min(image.width);
    let (mut widths, mut head_squares) = (WIDTHS.to_vec(), HEAD_SQUARES.to_vec());
    if side < USUAL_SIDES.start {
        widths.remove(0);
        head_squares.remove(0);
    } else if side >= USUAL_SIDES.end {
        widths.insert(0, WIDTHS[0] / 2);
        head_squares.insert(0, HEAD_SQUARES[0]);
    }
    let holds_out = size.is_validated() && size.given_rows == 0;
    let rows =
        size.rows - usize::from(holds_out) * (held_out_share(size) * size.rows as f64) as usize;
    let (first, batch_size) = (widths[0], BATCH_SIZE.min((rows / 16).max(16)));
    let width = options.width.unwrap_or(first);
    let batches = rows.div_ceil(batch_size);
    let mut settings = Settings {
        block: BlockKind::Conv,
        method: Method::Std,
        rounds: widths.len(),
        widths: widths
            .iter()
            .map(|later| width.saturating_mul(later / first))
            .collect(),
        width,
        pool: true,
        head_pool: side.div_ceil(4).next_power_of_two(),
        batch_size,
        epochs: STEPS.div_ceil(batches).clamp(EPOCHS, MAX_EPOCHS),
        learning_rate: 0.006,
        weight_decay: 0.05,
        ..networks::common(size)
    };
    if options.method.is_none() && options.update.is_none() {
        (settings.step, settings.head_squares) = (StepSize::Constant(STEP), head_squares);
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
