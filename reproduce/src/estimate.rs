//! A rough cost of a run, to start the long ones first and to tell the time left.
//!
//! The constants are seconds on one recent core. Only their ratios matter, as the time left is
//! scaled by how fast the work has gone so far.

use genboost_boost::{Method, Settings};

use crate::data::{self, Shape};
use crate::learners::{Recipe, Trees};
use crate::run::Run;

/// Starting a process and loading the data.
const PER_RUN: f64 = 0.5;
/// What libtorch spends outside the arithmetic on one layer in one step.
const PER_LAYER_STEP: f64 = 7e-5;
/// One weight and one row, forward and backward.
const PER_WEIGHT_ROW: f64 = 6e-11;
/// One value in one level of one tree.
const PER_TREE_VALUE: f64 = 3e-10;

pub fn seconds(run: &Run) -> f64 {
    let shape = data::expected_shape(run);
    let training = match Recipe::read(run.learner, &run.settings, run.seed) {
        Ok(Recipe::Boost(settings)) => networks(&settings, settings.method, shape),
        Ok(Recipe::AdaBoost(settings)) => networks(&settings, Method::Additive, shape),
        Ok(Recipe::XgBoost(settings)) => trees(&settings, shape),
        Err(_) => 0.0,
    };
    PER_RUN + training
}

fn networks(settings: &Settings, method: Method, shape: Shape) -> f64 {
    let width = settings.width as f64;
    let layer = |inputs: f64, outputs: f64| {
        let per_row = PER_LAYER_STEP / settings.batch_size as f64;
        per_row + PER_WEIGHT_ROW * inputs * outputs
    };
    let (first, inner) = (layer(shape.features, width), layer(width, width));
    let head = layer(width, shape.classes);
    let later_round = match method {
        Method::Additive => first + head,
        Method::Dense | Method::Hybrid => first + inner + head,
        Method::EndToEnd => inner,
        _ => inner + head,
    };
    let per_row = first + head + (settings.rounds - 1) as f64 * later_round;
    per_row * shape.rows * settings.epochs as f64
}

fn trees(settings: &Trees, shape: Shape) -> f64 {
    let per_round = if shape.classes > 2.0 {
        shape.classes
    } else {
        1.0
    };
    let levels = settings.rounds as f64 * per_round * settings.depth as f64;
    PER_TREE_VALUE * levels * shape.rows * shape.features
}
