//! The same for convolutional blocks.

use genboost_boost::network::Activation;
use genboost_boost::{BlockKind, FirstBlock, Loss, Method, Settings, Shape, StepSize, Update};

use crate::common::Data;
use crate::{Case, METHODS, adam, read_mixtures};

/// Odd sides that the head's squares do not cover, one plane of channels and a part of the next,
/// and a short last batch.
fn conv(method: Method) -> Case {
    let mut case = Case::new(method).with(|settings| {
        (settings.block, settings.head_pool) = (BlockKind::Conv, 3);
        (settings.width, settings.batch_size, settings.weight_decay) = (19, 14, 0.02);
    });
    case.data = Data::images(61, Shape::new(7, 8, 3));
    case
}

/// A ReLU whose input is zero up to rounding may fire on one engine alone, which gets likelier
/// with more channels. A sigmoid leaves only the rounding.
fn smooth(method: Method) -> Case {
    conv(method).with(|settings| settings.activation = Activation::Sigmoid)
}

fn pooled(settings: &mut Settings) {
    (settings.widths, settings.pool) = (vec![3, 16, 16, 70], true);
}

#[test]
fn every_method() {
    for method in METHODS {
        smooth(method).check();
    }
}

#[test]
fn relu_blocks() {
    for method in [Method::Dense, Method::EndToEnd] {
        conv(method).with(|settings| settings.width = 4).check();
    }
}

#[test]
fn pooling_dropout_and_normalizing() {
    for method in [Method::Dense, Method::EndToEnd] {
        let regularise = |settings: &mut Settings| {
            (settings.dropout, settings.input_dropout) = (0.2, 0.1);
            (settings.normalize, settings.carry_head) = (true, true);
        };
        smooth(method).with(pooled).with(regularise).check();
    }
}

#[test]
fn shifts_flips_two_layers_and_hidden_heads() {
    let change = |settings: &mut Settings| {
        (settings.shift, settings.flip) = (1, true);
        (settings.layers, settings.head_widths) = (vec![2], vec![18]);
    };
    smooth(Method::Std).with(pooled).with(change).check();
}

#[test]
fn adamw() {
    smooth(Method::Std).with(pooled).with(adam).check();
}

#[test]
fn the_gradient_update() {
    // After so few steps the line search may drop every block. A frozen one gives the later
    // rounds something other than zeros to read.
    let change = |settings: &mut Settings| {
        (settings.update, settings.first_block) = (Update::Gradient, FirstBlock::Random);
    };
    smooth(Method::Dense).with(change).check();
}

#[test]
fn the_exponential_loss() {
    let exponential = |settings: &mut Settings| settings.loss = Loss::Exponential;
    smooth(Method::Std).with(exponential).check();
}

#[test]
fn narrowing_after_a_frozen_first_block() {
    let change = |settings: &mut Settings| {
        (settings.growth, settings.first_block) = (Some(-5), FirstBlock::Random);
    };
    smooth(Method::Hybrid).with(change).check();
}

#[test]
fn stages_trained_together_that_read_a_mixture() {
    let mut case =
        smooth(Method::EndToEnd).with(|settings| settings.step = StepSize::Constant(0.5));
    case.start = read_mixtures;
    case.check();
}

#[test]
fn a_last_batch_of_one_pixel() {
    let mut case = smooth(Method::Std).with(pooled);
    case.data = Data::images(57, Shape::new(2, 1, 1));
    case.check();
}

#[test]
fn more_than_a_panel_of_channels_on_more_than_a_block_of_patches() {
    let mut case = smooth(Method::Dense)
        .with(|settings| (settings.width, settings.rounds, settings.batch_size) = (70, 3, 3));
    case.data = Data::images(6, Shape::new(33, 30, 3));
    case.check();
}
