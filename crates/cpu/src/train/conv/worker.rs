//! One thread's images, and their forward and backward passes.

use std::ops::Range;

use genboost_boost::Shape;

use super::network::{Network, Outputs, Phase, Sums, TrainedBranch};
use crate::forward_maps::{shaped, start_sum};
use crate::kernels::{Combine, Image, Maps, Patches, images_at_once};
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
    /// By stage, branch and image, the output of the convolution.
    linears: Vec<Vec<Vec<Maps>>>,
    outputs: Outputs,
    scratch: Scratch,
}

impl AsMut<Outputs> for Worker {
    fn as_mut(&mut self) -> &mut Outputs {
        &mut self.outputs
    }
}

/// One image's values of each trained layer but the last, and their gradients.
#[derive(Clone)]
struct Trace {
    layers: Vec<Vec<f32>>,
    gradients: Vec<Vec<f32>>,
}

/// Each list has maps for the images that are convolved together.
#[derive(Default)]
struct Scratch {
    /// A convolution's inputs, or their gradients.
    inputs: Vec<Maps>,
    output_gradients: Vec<Maps>,
    linear_gradients: Vec<Maps>,
    image: Maps,
    patches: [Patches; 2],
}

impl Worker {
    pub(super) fn new(network: &Network, places: Range<usize>) -> Self {
        let stages = &network.stages;
        let inner = stages.iter().take(stages.len().saturating_sub(1));
        let layers = Vec::from_iter(inner.map(|stage| vec![0.0; stage.shape.values()]));
        let trace = Trace {
            gradients: layers.clone(),
            layers,
        };
        let linears = stages.iter().map(|stage| {
            let mut linear = Maps::default();
            linear.reshape(stage.shape);
            vec![vec![linear; places.len()]; stage.branches.len()]
        });
        Self {
            traces: vec![trace; places.len()],
            linears: linears.collect(),
            places,
            outputs: Outputs {
                sums: Sums::for_each_branch(stages),
                averages: Vec::new(),
            },
            scratch: Scratch::default(),
        }
    }

    pub(super) fn work(&mut self, inputs: &Inputs, phase: Phase) {
        let first = self.places.start;
        let count = (first..self.places.end.min(inputs.step.examples().len())).len();
        let groups = |at: usize| {
            let together = images_at_once(inputs.network.stages[at].shape);
            (0..count)
                .step_by(together)
                .map(move |own| own..count.min(own + together))
        };
        match phase {
            Phase::Convolve(at) => groups(at).for_each(|group| self.convolve(inputs, at, group)),
            Phase::Average => self.average(inputs, count),
            Phase::Measure(at) => (0..count).for_each(|own| self.measure(inputs, at, own)),
            Phase::PullBack(at) => {
                groups(at).for_each(|group| self.pull_back(inputs, at, group));
                for sums in &mut self.outputs.sums[at] {
                    (inputs.step.setup.set)
                        .take_filter_gradient(&mut sums.filters, &mut sums.weights);
                }
            }
        }
    }

    /// Finishes the stage before `at`, and convolves for this one.
    fn convolve(&mut self, inputs: &Inputs, at: usize, group: Range<usize>) {
        let (set, stage) = (inputs.step.setup.set, &inputs.network.stages[at]);
        let (pass, scratch) = (inputs.passes(self.places.start), &mut self.scratch);
        if let Some(previous) = at.checked_sub(1) {
            for own in group.clone() {
                let trace = &mut self.traces[own];
                pass(own).activate(previous, trace, &self.linears[previous], &mut scratch.image);
                set.average(&scratch.image, 1, &mut trace.layers[previous]);
                trace.gradients[previous].fill(0.0);
            }
        }
        let parts = self.linears[at].iter_mut().zip(&mut self.outputs.sums[at]);
        for (branch, (linears, sums)) in stage.branches.iter().zip(parts) {
            let maps = shaped(&mut scratch.inputs, group.len(), branch.input);
            for (own, input) in group.clone().zip(&mut *maps) {
                pass(own).gather(branch, &self.traces[own], input);
            }
            let linears = &mut linears[group.clone()];
            set.convolve(maps, &branch.filters, linears, &mut scratch.patches);
            for linear in linears {
                set.add_moments(linear, &mut sums.channels);
            }
        }
    }

    fn average(&mut self, inputs: &Inputs, count: usize) {
        let (set, network) = (inputs.step.setup.set, inputs.network);
        let (averages, output) = (&mut self.outputs.averages, &mut self.scratch.image);
        averages.resize(count * network.features.width, 0.0);
        for (own, averages) in averages.chunks_mut(network.features.width).enumerate() {
            let pass = inputs.passes(self.places.start)(own);
            match network.stages.len().checked_sub(1) {
                Some(last) => pass.activate(last, &self.traces[own], &self.linears[last], output),
                None => {
                    let frozen = pass.layer(inputs.frozen_shapes.len() - 1, &[]);
                    start_sum(set, Some(frozen), frozen.shape, output);
                }
            }
            set.average(output, network.pool, averages);
        }
    }

    fn measure(&mut self, inputs: &Inputs, at: usize, own: usize) {
        let (set, stage) = (inputs.step.setup.set, &inputs.network.stages[at]);
        let gradient = &mut self.scratch.image;
        inputs.passes(self.places.start)(own).output_gradient(at, &self.traces[own], gradient);
        let parts = self.linears[at].iter().zip(&mut self.outputs.sums[at]);
        for (branch, (linears, sums)) in stage.branches.iter().zip(parts) {
            let (maps, affine) = ([&linears[own], &*gradient], &branch.normalization.forward);
            set.add_gradient_moments(branch.nonlinearity, maps, affine, &mut sums.channels);
        }
    }

    fn pull_back(&mut self, inputs: &Inputs, at: usize, group: Range<usize>) {
        let (set, stage) = (inputs.step.setup.set, &inputs.network.stages[at]);
        let (pass, scratch) = (inputs.passes(self.places.start), &mut self.scratch);
        let given = shaped(&mut scratch.output_gradients, group.len(), stage.shape);
        for (own, gradient) in group.clone().zip(&mut *given) {
            let (pass, trace) = (pass(own), &mut self.traces[own]);
            pass.output_gradient(at, trace, gradient);
            if let Some(added) = stage.shortcut {
                pass.hand_back(added, 1.0, gradient, trace);
            }
        }
        let gradients = shaped(&mut scratch.linear_gradients, group.len(), stage.shape);
        let parts = self.linears[at].iter().zip(&mut self.outputs.sums[at]);
        for (branch, (linears, sums)) in stage.branches.iter().zip(parts) {
            let maps = shaped(&mut scratch.inputs, group.len(), branch.input);
            for (index, own) in group.clone().enumerate() {
                let normalization = &branch.normalization;
                set.pull_back_maps(
                    branch.nonlinearity,
                    stage.factor,
                    [&linears[own], &given[index]],
                    [&normalization.forward, &normalization.correction],
                    &mut gradients[index],
                );
                // Reading the layers again costs less than keeping every image's input.
                pass(own).gather(branch, &self.traces[own], &mut maps[index]);
            }
            set.add_filter_gradient(maps, gradients, &mut sums.filters, &mut scratch.patches);
            let Some((_, reversed)) = &branch.reversed else {
                continue;
            };
            set.convolve(gradients, reversed, maps, &mut scratch.patches);
            for (own, gradient) in group.clone().zip(maps) {
                let (trace, term) = (&mut self.traces[own], &mut scratch.image);
                pass(own).pass_back(branch, gradient, trace, sums, term);
            }
        }
    }
}

impl<'a> Inputs<'a> {
    /// The pass of each image of a worker whose places start at `first`.
    fn passes(&'a self, first: usize) -> impl Fn(usize) -> Pass<'a> {
        move |own| Pass {
            inputs: self,
            own,
            place: first + own,
        }
    }
}

/// The work on one image.
struct Pass<'a> {
    inputs: &'a Inputs<'a>,
    /// Its place among its worker's images, and in the batch.
    own: usize,
    place: usize,
}

impl Pass<'_> {
    /// Writes what `branch` convolves.
    fn gather(&self, branch: &TrainedBranch, trace: &Trace, input: &mut Maps) {
        for (term, layer) in branch.layers.clone().enumerate() {
            let combine = Combine::term(term, branch.share(term));
            (self.inputs.step.setup.set).gather_image(
                self.layer(layer, &trace.layers),
                combine,
                input,
            );
        }
        self.drop_out(branch, input);
    }

    /// Takes the `gradient` of what `branch` convolves to its `α` and to trained layers. `term` is
    /// working memory.
    fn pass_back(
        &self,
        branch: &TrainedBranch,
        gradient: &mut Maps,
        trace: &mut Trace,
        sums: &mut Sums,
        term: &mut Maps,
    ) {
        let set = self.inputs.step.setup.set;
        self.drop_out(branch, gradient);
        for (index, layer) in branch.layers.clone().enumerate() {
            if branch.alpha.is_some() {
                start_sum(
                    set,
                    Some(self.layer(layer, &trace.layers)),
                    branch.input,
                    term,
                );
                let part = set.dot_maps(term, gradient);
                sums.alpha.set(0, index, sums.alpha.get(0, index) + part);
            }
            self.hand_back(layer, branch.share(index), gradient, trace);
        }
    }

    /// Adds `share` times `gradient` to that of `layer`, if it is trained.
    fn hand_back(&self, layer: usize, share: f32, gradient: &Maps, trace: &mut Trace) {
        if let Some(trained) = layer.checked_sub(self.inputs.frozen_shapes.len()) {
            let (set, image) = (self.inputs.step.setup.set, self.layer(layer, &trace.layers));
            set.add_image_gradient(gradient, share, image, &mut trace.gradients[trained]);
        }
    }

    /// Writes the `output` of stage `at`, given its `linears` by branch and image.
    fn activate(&self, at: usize, trace: &Trace, linears: &[Vec<Maps>], output: &mut Maps) {
        let (set, stage) = (self.inputs.step.setup.set, &self.inputs.network.stages[at]);
        let shortcut = (stage.shortcut).map(|added| self.layer(added, &trace.layers));
        start_sum(set, shortcut, stage.shape, output);
        for (branch, linears) in stage.branches.iter().zip(linears) {
            let (linear, affine) = (&linears[self.own], &branch.normalization.forward);
            set.activate_maps(branch.nonlinearity, stage.factor, linear, affine, output);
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

    /// Its place in the slices of the run.
    fn example(&self) -> usize {
        self.inputs.step.examples().start + self.place
    }
}
