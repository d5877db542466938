//! Batch normalisation in training.

use genboost_boost::network::Conv;
use ndarray::Array1;

use crate::kernels::{Affine, ChannelSums, Panels, Parameter};
use crate::train::batch::Step;
use crate::train::setup::Setup;

/// PyTorch's default weight of a new batch in the running statistics.
const STATISTICS_MOMENTUM: f64 = 0.1;

pub(super) struct Normalization {
    /// The scales in one row, and the shifts in another.
    parameters: Parameter,
    gradient: Panels,
    running: Vec<Statistics>,
    batch: Vec<Statistics>,
    /// The values of a channel in this batch.
    count: f64,
    /// What it does to this batch.
    pub(super) forward: Affine,
    /// The part of a value's gradient that the batch's mean and variance take back.
    pub(super) correction: Affine,
}

#[derive(Clone, Copy)]
struct Statistics {
    mean: f64,
    variance: f64,
}

impl Statistics {
    fn inverse_spread(self) -> f64 {
        (self.variance + f64::from(Conv::EPSILON)).sqrt().recip()
    }
}

impl Normalization {
    pub(super) fn new(setup: &Setup, block: &Conv) -> Self {
        let channels = block.scale.len();
        let running = Vec::from_iter((0..channels).map(|channel| Statistics {
            mean: block.mean[channel].into(),
            variance: block.variance[channel].into(),
        }));
        Self {
            parameters: Parameter::new(setup.rule, 2, channels, |row, channel| {
                [&block.scale, &block.shift][row][channel]
            }),
            gradient: Panels::zeros(2, channels),
            batch: running.clone(),
            running,
            count: 0.0,
            forward: Affine::zeros(channels),
            correction: Affine::zeros(channels),
        }
    }

    /// Takes in the sums of each channel's `count` values, and of their squares.
    pub(super) fn observe(&mut self, step: &Step, count: usize, sums: &ChannelSums) {
        self.count = count as f64;
        // The first steps are averaged evenly, so that the starting values leave no trace.
        let momentum = STATISTICS_MOMENTUM.max(1.0 / step.number as f64);
        for (channel, [sum, squares]) in sums.iter().enumerate() {
            let (batch, running) = (&mut self.batch[channel], &mut self.running[channel]);
            if count > 1 {
                batch.mean = sum / self.count;
                batch.variance = (squares / self.count - batch.mean * batch.mean).max(0.0);
                let unbiased = batch.variance * self.count / (self.count - 1.0);
                running.mean += momentum * (batch.mean - running.mean);
                running.variance += momentum * (unbiased - running.variance);
            } else {
                // One value has no variance.
                *batch = *running;
            }
            let [scale, shift] = [0, 1].map(|row| self.parameters.values().get(row, channel));
            let factor = scale * batch.inverse_spread() as f32;
            self.forward.set(channel, batch.mean as f32, factor, shift);
        }
    }

    /// Takes in the sums of `add_gradient_moments`, and updates the scales and shifts. The
    /// block's output is multiplied by `factor`.
    pub(super) fn descend(&mut self, step: &Step, factor: f32, sums: &ChannelSums) {
        let share = if self.count > 1.0 {
            self.count.recip()
        } else {
            0.0
        };
        for (channel, (&[plain, weighted], batch)) in sums.iter().zip(&self.batch).enumerate() {
            let along_scale = weighted * batch.inverse_spread();
            self.gradient.set(0, channel, factor * along_scale as f32);
            self.gradient.set(1, channel, factor * plain as f32);
            let slope = share * along_scale * batch.inverse_spread();
            (self.correction).set(
                channel,
                batch.mean as f32,
                slope as f32,
                (share * plain) as f32,
            );
        }
        let update = step.update(step.setup.weight_decay);
        (step.setup.set).descend_by(&mut self.parameters, update, &self.gradient);
    }

    pub(super) fn store(&self, block: &mut Conv) {
        let row = |row| {
            Array1::from_shape_fn(self.running.len(), |at| {
                self.parameters.values().get(row, at)
            })
        };
        (block.scale, block.shift) = (row(0), row(1));
        block.mean = self.running.iter().map(|own| own.mean as f32).collect();
        block.variance = self.running.iter().map(|own| own.variance as f32).collect();
    }
}
