//! The weights that all workers read, and what one thread does with their sums between phases.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use genboost_boost::engine::Problem;
use genboost_boost::network::{Block, Branch, Head, Source, Stage};
use genboost_boost::{Error, Result, Shape};
use ndarray::Array1;

use super::normalization::Normalization;
use crate::kernels::{
    Combine, Filters, InstructionSet, Lookahead, Nonlinearity, Panels, Parameter, TAPS,
    reverse_weights,
};
use crate::layer::Layer;
use crate::team::lock;
use crate::train::batch::{Batch, Step};
use crate::train::head::HeadShard;
use crate::train::setup::Setup;
use crate::wiring::{self, ConvBranch};

/// What all workers do between two meetings. Stages are counted among the trained ones.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// Convolves for a stage, up to its normalisation.
    Convolve(usize),
    /// Finishes the last stage, and averages its maps for the head.
    Average,
    /// Sums the gradient that a stage's normalisation is given.
    Measure(usize),
    /// Takes that gradient through the normalisation and the convolution.
    PullBack(usize),
}

pub(super) struct Network {
    pub(super) stages: Vec<ConvStage>,
    head: HeadShard,
    /// The side of the squares that the head averages.
    pub(super) pool: usize,
    /// One row for each image: the head's input, and later in the step its gradient.
    pub(super) features: Layer,
    batch: Batch,
    /// The same in panels, and with one row for each feature both the values and their gradient.
    by_image: Panels,
    by_feature: [Panels; 2],
}

pub(super) struct ConvStage {
    pub(super) shape: Shape,
    /// The layer that is added.
    pub(super) shortcut: Option<usize>,
    pub(super) factor: f32,
    pub(super) branches: Vec<TrainedBranch>,
}

pub(super) struct TrainedBranch {
    pub(super) layers: RangeInclusive<usize>,
    pub(super) alpha: Option<Parameter>,
    pub(super) input: Shape,
    weights: Parameter,
    pub(super) filters: Filters,
    /// The reversed weights and their filters, if the gradient of its input is needed.
    pub(super) reversed: Option<(Panels, Filters)>,
    pub(super) normalization: Normalization,
    pub(super) nonlinearity: Nonlinearity,
    /// The totals of all workers' [`Sums`].
    channel_sums: Vec<[f64; 2]>,
    weight_gradient: Panels,
    alpha_gradient: Panels,
}

/// What a worker hands in at a meeting.
pub(super) struct Outputs {
    /// By stage and branch, over its images.
    pub(super) sums: Vec<Vec<Sums>>,
    /// What the head reads of each of its images.
    pub(super) averages: Vec<f32>,
}

/// What is summed over images for one branch.
pub(super) struct Sums {
    pub(super) channels: Vec<[f64; 2]>,
    /// The gradients of the filters, of the plain weights once all images are in, and of `α`.
    pub(super) filters: Filters,
    pub(super) weights: Panels,
    pub(super) alpha: Panels,
}

impl Sums {
    pub(super) fn for_each_branch(stages: &[ConvStage]) -> Vec<Vec<Self>> {
        let zeros = |branch: &TrainedBranch| {
            let outputs = branch.weights.values().columns();
            Self {
                channels: vec![[0.0; 2]; outputs],
                filters: Filters::zeros(branch.input.channels, outputs),
                weights: Panels::zeros(TAPS * branch.input.channels, outputs),
                alpha: Panels::zeros(1, branch.layers.clone().count()),
            }
        };
        Vec::from_iter((stages.iter()).map(|stage| stage.branches.iter().map(zeros).collect()))
    }
}

impl TrainedBranch {
    fn new(setup: &Setup, branch: ConvBranch, output: Shape) -> Self {
        let (block, rule, input) = (branch.block, setup.rule, branch.input(output));
        let passes_back = branch.alpha.is_some() || *branch.layers.end() >= setup.frozen_layers;
        let (inputs, outputs) = (input.channels, output.channels);
        let weights = Parameter::new(rule, TAPS * inputs, outputs, |at, unit| {
            block.weight[[unit, at]]
        });
        let mut filters = Filters::zeros(inputs, outputs);
        setup.set.prepare_filters(weights.values(), &mut filters);
        let reversed = || {
            let weights = Panels::zeros(TAPS * outputs, inputs);
            (weights, Filters::zeros(outputs, inputs))
        };
        Self {
            alpha: (branch.alpha)
                .map(|alpha| Parameter::new(rule, 1, alpha.len(), |_, at| alpha[at])),
            input,
            weights,
            filters,
            reversed: passes_back.then(reversed),
            channel_sums: vec![[0.0; 2]; outputs],
            weight_gradient: Panels::zeros(TAPS * inputs, outputs),
            alpha_gradient: Panels::zeros(1, branch.layers.clone().count()),
            normalization: Normalization::new(setup, block),
            nonlinearity: branch.nonlinearity,
            layers: branch.layers,
        }
    }

    pub(super) fn share(&self, term: usize) -> f32 {
        crate::train::setup::share(self.alpha.as_ref(), term)
    }

    /// Adds in what a worker has summed in `phase`, and clears that.
    fn take(&mut self, set: InstructionSet, phase: Phase, part: &mut Sums) {
        if let Phase::PullBack(_) = phase {
            set.add(&mut self.weight_gradient, &part.weights);
            set.add(&mut self.alpha_gradient, &part.alpha);
            part.alpha.clear();
        }
        let parts = part.channels.as_flattened_mut();
        for (sum, part) in self.channel_sums.as_flattened_mut().iter_mut().zip(parts) {
            *sum += std::mem::take(part);
        }
    }

    fn descend(&mut self, step: &Step) {
        let set = step.setup.set;
        let update = step.update(step.setup.weight_decay);
        set.descend_by(&mut self.weights, update, &self.weight_gradient);
        set.prepare_filters(self.weights.values(), &mut self.filters);
        if let Some(alpha) = &mut self.alpha {
            set.descend_by(alpha, step.update(0.0), &self.alpha_gradient);
        }
        self.weight_gradient.clear();
        self.alpha_gradient.clear();
    }

    fn store(&self, branch: &mut Branch) -> Result<()> {
        let Block::Conv(block) = &mut branch.block else {
            return Err(Error::Unsupported("storing a block as another kind"));
        };
        for ((unit, at), weight) in block.weight.indexed_iter_mut() {
            *weight = self.weights.values().get(at, unit);
        }
        self.normalization.store(block);
        if let Source::Mixture(alpha) = &mut branch.source {
            *alpha = Array1::from_shape_fn(alpha.len(), |term| self.share(term));
        }
        Ok(())
    }
}

impl Network {
    pub(super) fn new(setup: &Setup, problem: &Problem) -> Result<Self> {
        let stage = |(at, stage): (usize, &Stage)| {
            let branches = wiring::conv_branches(stage)?.into_iter();
            let trained = |branch| TrainedBranch::new(setup, branch, stage.shape());
            Ok(ConvStage {
                shape: stage.shape(),
                shortcut: stage.added_layer(setup.frozen_layers + at - 1),
                factor: stage.step,
                branches: branches.map(trained).collect(),
            })
        };
        let stages: Vec<_> = problem
            .stages
            .iter()
            .enumerate()
            .map(stage)
            .collect::<Result<_>>()?;
        let (images, features) = (setup.padded_batch, setup.widths[0]);
        Ok(Self {
            stages,
            head: HeadShard::new(setup, 0, problem.head),
            pool: problem.head.pool,
            features: Layer::zeros(images, features),
            batch: Batch::new(setup),
            by_image: Panels::zeros(images, features),
            by_feature: [(); 2].map(|()| Panels::zeros(features, images)),
        })
    }

    /// The multiply-adds of one image's convolutions.
    pub(super) fn work(&self) -> usize {
        let of_stage = |stage: &ConvStage| {
            let inputs = stage.branches.iter().map(|branch| branch.input.channels);
            stage.shape.values() * TAPS * inputs.sum::<usize>()
        };
        self.stages.iter().map(of_stage).sum()
    }

    /// The frozen layers that it reads.
    pub(super) fn reads(&self, setup: &Setup) -> impl Iterator<Item = usize> {
        let frozen = setup.frozen_layers;
        let branches = self.stages.iter().flat_map(|stage| &stage.branches);
        (branches.flat_map(|branch| branch.layers.clone()))
            .chain(self.stages.iter().filter_map(|stage| stage.shortcut))
            .filter(move |&layer| layer < frozen)
            .chain(self.stages.is_empty().then_some(frozen - 1))
    }

    /// Acts on what the workers have made in `phase`. Returns the loss, if that gives it.
    pub(super) fn conclude(
        &mut self,
        step: &Step,
        phase: Phase,
        workers: &[Mutex<impl AsMut<Outputs>>],
    ) -> Option<f32> {
        let (Phase::Convolve(at) | Phase::Measure(at) | Phase::PullBack(at)) = phase else {
            return Some(self.train_head(step, workers));
        };
        let (set, stage) = (step.setup.set, &mut self.stages[at]);
        for worker in workers {
            for (branch, part) in stage
                .branches
                .iter_mut()
                .zip(&mut lock(worker).as_mut().sums[at])
            {
                branch.take(set, phase, part);
            }
        }
        for branch in &mut stage.branches {
            let sums = &branch.channel_sums;
            match phase {
                Phase::Convolve(_) => {
                    let count = step.examples().len() * stage.shape.pixels();
                    branch.normalization.observe(step, count, sums);
                }
                Phase::Measure(_) => {
                    branch.normalization.descend(step, stage.factor, sums);
                    if let Some((weights, filters)) = &mut branch.reversed {
                        reverse_weights(branch.weights.values(), weights);
                        set.prepare_filters(weights, filters);
                    }
                }
                _ => branch.descend(step),
            }
            branch.channel_sums.fill([0.0; 2]);
        }
        None
    }

    fn train_head(&mut self, step: &Step, workers: &[Mutex<impl AsMut<Outputs>>]) -> f32 {
        let (set, ahead) = (step.setup.set, &mut Lookahead::default());
        let Layer { values, width } = &mut self.features;
        values.clear();
        for worker in workers {
            values.extend_from_slice(&lock(worker).as_mut().averages);
        }
        values.resize(step.setup.padded_batch * *width, 0.0);
        let width = *width;

        self.batch.begin(step);
        let [features, gradient] = &mut self.by_feature;
        let rows = self.features.rows(&self.batch.in_order);
        set.gather(rows, Combine::Replace(1.0), &mut self.by_image);
        set.transpose(&self.by_image, features);
        self.head.forward(step, &self.batch, features, ahead);
        let loss = self.head.backward(step, features, Some(gradient), ahead);
        set.transpose(gradient, &mut self.by_image);
        let to = &mut self.features.values;
        set.scatter(&self.by_image, Combine::Replace(1.0), to, width, 0);
        loss
    }

    pub(super) fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        for (own, stage) in self.stages.iter().zip(stages) {
            for (trained, branch) in own.branches.iter().zip(&mut stage.branches) {
                trained.store(branch)?;
            }
        }
        self.head.store(head);
        Ok(())
    }
}
