//! One thread's images, and their forward and backward passes.

use std::ops::Range;

use genboost_boost::Shape;

use super::network::{Network, Outputs, Phase, Sums, TrainedBranch};
use crate::forward_maps::start_sum;
use crate::kernels::{Bands, Combine, Image, Maps};
use crate::train::batch::Step;

/// What a worker reads.
pub(super) struct Inputs<'a> {
    pub(super) step: &'a Step<'a>,
    pub(super) frozen_shapes: &'a [Shape],
    pub(super) network: &'a Network,
}

pub(super) struct Worker {
    /// The places of its images in a full batch.
    places: Range<usize>,
    traces: Vec<Trace>,
    outputs: Outputs,
    scratch: Scratch,
}

impl AsMut<Outputs> for Worker {
    fn as_mut(&mut self) -> &mut Outputs {
        &mut self.outputs
    }
}

/// What the backward pass needs of one image.
#[derive(Clone)]
struct Trace {
    /// By stage and branch, the input and the output of the convolution.
    convolutions: Vec<Vec<[Maps; 2]>>,
    /// Each trained layer but the last, and its gradient.
    layers: Vec<Vec<f32>>,
    gradients: Vec<Vec<f32>>,
}

#[derive(Default)]
struct Scratch {
    /// A stage's output, or its gradient.
    output: Maps,
    linear_gradient: Maps,
    input_gradient: Maps,
    term: Maps,
    bands: [Bands; 2],
}

impl Worker {
    pub(super) fn new(network: &Network, places: Range<usize>) -> Self {
        let stages = &network.stages;
        let inner = stages.iter().take(stages.len().saturating_sub(1));
        let layers = Vec::from_iter(inner.map(|stage| vec![0.0; stage.shape.values()]));
        let trace = Trace {
            convolutions: Vec::from_iter(
                (stages.iter()).map(|stage| vec![Default::default(); stage.branches.len()]),
            ),
            gradients: layers.clone(),
            layers,
        };
        Self {
            traces: vec![trace; places.len()],
            places,
            outputs: Outputs {
                sums: Sums::for_each_branch(stages),
                averages: Vec::new(),
            },
            scratch: Scratch::default(),
        }
    }

    pub(super) fn work(&mut self, inputs: &Inputs, phase: Phase) {
        let places = self.places.start..self.places.end.min(inputs.step.examples().len());
        let features = inputs.network.features.width;
        let Outputs { sums, averages } = &mut self.outputs;
        averages.resize(places.len() * features, 0.0);
        let images = self.traces.iter_mut().zip(averages.chunks_mut(features));
        for (place, (trace, averages)) in places.zip(images) {
            let (pass, scratch) = (Pass { inputs, place }, &mut self.scratch);
            match phase {
                Phase::Convolve(at) => pass.convolve(at, trace, &mut sums[at], scratch),
                Phase::Average => pass.average(trace, averages, scratch),
                Phase::Measure(at) => pass.measure(at, trace, &mut sums[at], scratch),
                Phase::PullBack(at) => pass.pull_back(at, trace, &mut sums[at], scratch),
            }
        }
    }
}

/// The work on the image at one place in the batch.
struct Pass<'a> {
    inputs: &'a Inputs<'a>,
    place: usize,
}

impl Pass<'_> {
    /// Finishes the stage before `at`, and convolves for this one.
    fn convolve(&self, at: usize, trace: &mut Trace, sums: &mut [Sums], scratch: &mut Scratch) {
        let (set, stage) = (self.inputs.step.setup.set, &self.inputs.network.stages[at]);
        if let Some(previous) = at.checked_sub(1) {
            self.activate(previous, trace, &mut scratch.output);
            set.average(&scratch.output, 1, &mut trace.layers[previous]);
            trace.gradients[previous].fill(0.0);
        }
        let parts = trace.convolutions[at].iter_mut().zip(sums);
        for (branch, ([input, linear], sums)) in stage.branches.iter().zip(parts) {
            input.reshape(branch.input);
            linear.reshape(stage.shape);
            for (term, layer) in branch.layers.clone().enumerate() {
                let combine = Combine::term(term, branch.share(term));
                set.gather_image(self.layer(layer, &trace.layers), combine, input);
            }
            self.drop_out(branch, input);
            set.convolve(input, &branch.filters, linear, &mut scratch.bands);
            set.add_moments(linear, &mut sums.channels);
        }
    }

    fn activate(&self, at: usize, trace: &Trace, output: &mut Maps) {
        let (set, stage) = (self.inputs.step.setup.set, &self.inputs.network.stages[at]);
        let shortcut = (stage.shortcut).then(|| self.layer(self.layer_before(at), &trace.layers));
        start_sum(set, shortcut, stage.shape, output);
        for (branch, [_, linear]) in stage.branches.iter().zip(&trace.convolutions[at]) {
            let affine = &branch.normalization.forward;
            set.activate_maps(branch.nonlinearity, stage.factor, linear, affine, output);
        }
    }

    fn average(&self, trace: &Trace, averages: &mut [f32], Scratch { output, .. }: &mut Scratch) {
        let (set, network) = (self.inputs.step.setup.set, self.inputs.network);
        match network.stages.len().checked_sub(1) {
            Some(last) => self.activate(last, trace, output),
            None => {
                let frozen = self.layer(self.layer_before(0), &[]);
                start_sum(set, Some(frozen), frozen.shape, output);
            }
        }
        set.average(output, network.pool, averages);
    }

    fn measure(&self, at: usize, trace: &Trace, sums: &mut [Sums], scratch: &mut Scratch) {
        let (set, stage) = (self.inputs.step.setup.set, &self.inputs.network.stages[at]);
        self.output_gradient(at, trace, &mut scratch.output);
        let parts = trace.convolutions[at].iter().zip(sums);
        for (branch, ([_, linear], sums)) in stage.branches.iter().zip(parts) {
            let (maps, affine) = ([linear, &scratch.output], &branch.normalization.forward);
            set.add_gradient_moments(branch.nonlinearity, maps, affine, &mut sums.channels);
        }
    }

    fn pull_back(&self, at: usize, trace: &mut Trace, sums: &mut [Sums], scratch: &mut Scratch) {
        let (set, stage) = (self.inputs.step.setup.set, &self.inputs.network.stages[at]);
        self.output_gradient(at, trace, &mut scratch.output);
        let mut hand_back = |layer: usize, share: f32, gradient: &Maps| {
            if let Some(trained) = layer.checked_sub(self.inputs.frozen_shapes.len()) {
                let image = self.layer(layer, &trace.layers);
                set.add_image_gradient(gradient, share, image, &mut trace.gradients[trained]);
            }
        };
        if stage.shortcut {
            hand_back(self.layer_before(at), 1.0, &scratch.output);
        }
        scratch.linear_gradient.reshape(stage.shape);
        let parts = trace.convolutions[at].iter().zip(sums);
        for (branch, ([input, linear], sums)) in stage.branches.iter().zip(parts) {
            set.pull_back_maps(
                branch.nonlinearity,
                stage.factor,
                [linear, &scratch.output],
                [
                    &branch.normalization.forward,
                    &branch.normalization.correction,
                ],
                &mut scratch.linear_gradient,
            );
            let bands = &mut scratch.bands;
            set.add_filter_gradient(input, &scratch.linear_gradient, &mut sums.filters, bands);
            let Some((_, reversed)) = &branch.reversed else {
                continue;
            };
            let gradient = &mut scratch.input_gradient;
            gradient.reshape(branch.input);
            set.convolve(&scratch.linear_gradient, reversed, gradient, bands);
            self.drop_out(branch, gradient);
            for (term, layer) in branch.layers.clone().enumerate() {
                if branch.alpha.is_some() {
                    let image = self.layer(layer, &trace.layers);
                    start_sum(set, Some(image), branch.input, &mut scratch.term);
                    let part = set.dot_maps(&scratch.term, gradient);
                    sums.alpha.set(0, term, sums.alpha.get(0, term) + part);
                }
                hand_back(layer, branch.share(term), gradient);
            }
        }
    }

    /// The last stage has it from the head, and the others from the stages after them.
    fn output_gradient(&self, at: usize, trace: &Trace, to: &mut Maps) {
        let (set, network) = (self.inputs.step.setup.set, self.inputs.network);
        let shape = network.stages[at].shape;
        to.reshape(shape);
        match trace.gradients.get(at) {
            Some(values) => set.gather_image(Image { values, shape }, Combine::Replace(1.0), to),
            None => set.spread(network.features.row(self.place), network.pool, to),
        }
    }

    fn drop_out(&self, branch: &TrainedBranch, maps: &mut Maps) {
        let Step { setup, steps, .. } = self.inputs.step;
        if let Some(table) = setup.input_dropout_after(*branch.layers.end()) {
            let mask = Image {
                values: &table[steps.dropout_offsets[self.example()]..],
                shape: branch.input,
            };
            setup.set.gather_image(mask, Combine::Multiply, maps);
        }
    }

    fn layer<'a>(&'a self, layer: usize, trained: &'a [Vec<f32>]) -> Image<'a> {
        let Inputs {
            step,
            frozen_shapes,
            network,
        } = self.inputs;
        match layer.checked_sub(frozen_shapes.len()) {
            None => step.frozen[layer].image(step.steps.rows[self.example()], frozen_shapes[layer]),
            Some(at) => Image {
                values: &trained[at],
                shape: network.stages[at].shape,
            },
        }
    }

    fn layer_before(&self, stage: usize) -> usize {
        self.inputs.frozen_shapes.len() + stage - 1
    }

    /// Its place in the slices of the run.
    fn example(&self) -> usize {
        self.inputs.step.examples().start + self.place
    }
}
