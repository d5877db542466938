//! The engine itself.

use genboost_boost::engine::{Engine, Evaluator, Features, Layers, Problem, Trainer};
use genboost_boost::network::{Block, Head, Stage};
use genboost_boost::{Model, Result};
use ndarray::{Array2, ArrayView2};

use crate::forward::{PackedStage, for_each_strip};
use crate::kernels::InstructionSet;
use crate::layer::Layer;
use crate::predictor::Predictor;
use crate::train::{ConvTrainer, DenseTrainer, WIDE};
use crate::{forward_maps, wiring};

/// Trains and evaluates dense and convolutional blocks, in f32 unless [`Self::with_bf16`] says
/// otherwise.
///
/// A fit repeats to the last bit with the same instruction set and number of threads, however
/// busy the machine is. With others it differs by rounding.
#[derive(Clone, Debug)]
pub struct CpuEngine {
    set: InstructionSet,
    threads: usize,
    bf16: bool,
}

impl CpuEngine {
    /// An engine that uses up to `threads` threads, and at least one. Work that is too small to
    /// share runs on fewer.
    pub fn new(threads: usize) -> Self {
        Self {
            set: InstructionSet::best(),
            threads: threads.max(1),
            bf16: false,
        }
    }

    /// The same engine on another of [`InstructionSet::available`].
    #[must_use]
    pub fn with_instruction_set(self, set: InstructionSet) -> Self {
        Self { set, ..self }
    }

    /// The same engine, but it rounds the factors of a wide block's products to bf16 in training.
    /// A wide block is dense, has at least 512 units and as many inputs, and reads an earlier
    /// block. Sums, weights and predictions stay f32, as do gradients that are mostly zeros.
    ///
    /// Every processor rounds alike, but it is faster only where [`InstructionSet::has_fast_bf16`].
    #[must_use]
    pub fn with_bf16(self) -> Self {
        Self { bf16: true, ..self }
    }

    /// A predictor for the best round of `model`, whose blocks must be dense. For convolutions,
    /// give the engine to [`Model::scores_with`].
    pub fn predictor(&self, model: &Model) -> Result<Predictor> {
        self.predictor_at(model, model.best_round())
    }

    /// A predictor for `round` of `model`, counted from 1.
    pub fn predictor_at(&self, model: &Model, round: usize) -> Result<Predictor> {
        Predictor::new(self.set, self.threads, model, round)
    }

    fn next_layer(&self, stage: &PackedStage, layers: &Layers) -> Result<Layer> {
        let unread = Layer::default();
        let mut inputs = vec![&unread; layers.depth() + 1];
        for layer in stage.reads() {
            inputs[layer] = layers.get(layer)?;
        }
        let mut next = Layer::zeros(layers.rows(), stage.width);
        for_each_strip(
            &mut next.values,
            stage.width,
            stage.work(),
            self.threads,
            |strip, output, scratch| {
                let layer = |layer: usize| strip.of(&inputs[layer].values, inputs[layer].width);
                stage.forward(layer, output, scratch);
            },
        );
        Ok(next)
    }
}

impl Evaluator for CpuEngine {
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>> {
        Ok(Box::new(Layer::copy_of(rows)))
    }

    fn applies(&self, stage: &Stage) -> bool {
        stage.branches.iter().all(|branch| match branch.block {
            Block::Dense(_) => true,
            Block::Conv(_) => wiring::is_convolvable(&branch.source),
            _ => false,
        })
    }

    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>> {
        // Its blocks cannot tell: the gradient greedy update also applies stages that have none.
        if layers.shapes()[0].pixels() > 1 {
            let layer = forward_maps::next_layer(self.set, self.threads, stage, layers, None)?;
            return Ok(Box::new(layer));
        }
        let stage = PackedStage::new(self.set, stage, layers.shapes())?;
        Ok(Box::new(self.next_layer(&stage, layers)?))
    }

    fn apply_over(&self, stage: &Stage, layers: &mut Layers) -> Result<Box<dyn Features>> {
        // Maps are so large that clearing new pages for them can take longer than convolving.
        let shapes = layers.shapes();
        if shapes[0].pixels() == 1 || shapes[layers.depth()] != stage.shape() {
            return self.apply(stage, layers);
        }
        let last = layers.take_last();
        let layer = forward_maps::next_layer(self.set, self.threads, stage, layers, last)?;
        Ok(Box::new(layer))
    }

    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>> {
        if head.pool != 1 {
            return forward_maps::scores(self.set, self.threads, head, layers)?.into_array();
        }
        let last: &Layer = layers.get(layers.depth())?;
        let head = PackedStage::head(self.set, head, layers.depth(), last.width)?;
        self.next_layer(&head, layers)?.into_array()
    }
}

impl Engine for CpuEngine {
    fn name(&self) -> String {
        match self.bf16 {
            true => format!("cpu ({}, bf16 from {WIDE} units)", self.set),
            false => format!("cpu ({})", self.set),
        }
    }

    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>> {
        let (set, threads) = (self.set, self.threads);
        if problem.head.pool != 1 || problem.stages.iter().any(wiring::is_convolutional) {
            return Ok(Box::new(ConvTrainer::new(set, threads, problem)?));
        }
        Ok(Box::new(DenseTrainer::new(
            set, threads, self.bf16, problem,
        )?))
    }
}
