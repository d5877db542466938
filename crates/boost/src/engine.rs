//! What an engine must do: apply a stage, and take optimiser steps on one round's problem.
//!
//! Everything random, every schedule and every method is decided by the boosting loop. Two
//! engines that are handed the same [`Problem`] and [`Steps`] therefore agree up to rounding.

use std::any::Any;
use std::fmt::Debug;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::error::{Error, Result};
pub use crate::loss::Objective;
use crate::network::{Block, Branch, Head, Stage};
use crate::settings::Optimizer;
use crate::shape::Shape;
use crate::target::Target;

/// One layer's values for some rows, wherever and however the engine keeps them.
pub trait Features: Any + Send {
    /// A copy of the given rows.
    fn select(&self, rows: &[usize]) -> Result<Box<dyn Features>>;

    /// A copy of everything in main memory.
    fn to_array(&self) -> Result<Array2<f32>>;
}

impl Features for Array2<f32> {
    fn select(&self, rows: &[usize]) -> Result<Box<dyn Features>> {
        Ok(Box::new(self.view().select(Axis(0), rows)))
    }

    fn to_array(&self) -> Result<Array2<f32>> {
        Ok(self.clone())
    }
}

/// Computes a network's features and scores.
pub trait Evaluator: Debug + Send + Sync {
    /// Takes in rows, which may have any memory layout.
    fn load(&self, rows: ArrayView2<f32>) -> Result<Box<dyn Features>>;

    /// Whether it has the stage's blocks. [`Portable`](crate::Portable) applies any others.
    fn applies(&self, stage: &Stage) -> bool {
        let is_built_in =
            |branch: &Branch| matches!(branch.block, Block::Dense(_) | Block::Conv(_));
        stage.branches.iter().all(is_built_in)
    }

    /// The layer that `stage` makes after `layers`. These may hold very many rows, so scratch
    /// memory must not grow with their number.
    fn apply(&self, stage: &Stage, layers: &Layers) -> Result<Box<dyn Features>>;

    /// [`Self::apply`] where nothing later reads the last of `layers`, so that it may be
    /// [taken](Layers::take_last) and written over.
    fn apply_over(&self, stage: &Stage, layers: &mut Layers) -> Result<Box<dyn Features>> {
        self.apply(stage, layers)
    }

    /// The scores of the last of `layers`.
    fn scores(&self, head: &Head, layers: &Layers) -> Result<Array2<f32>>;
}

/// An [`Evaluator`] that can also train.
pub trait Engine: Evaluator {
    /// A short name for records, such as `torch (cuda:0)`.
    fn name(&self) -> String;

    /// The bytes in which it keeps each value of a convolution's output.
    fn map_value_bytes(&self) -> usize {
        size_of::<f32>()
    }

    /// The bytes that a fit may take now on the engine's device, if that has a memory of its own.
    fn device_memory(&self) -> Option<u64> {
        None
    }

    /// Sets up the weights, and a new optimiser, for one problem.
    fn trainer<'a>(&'a self, problem: &Problem) -> Result<Box<dyn Trainer + 'a>>;
}

/// The state of an optimiser at work on one [`Problem`].
pub trait Trainer {
    /// Takes the steps, and returns each one's loss from before its update.
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>>;

    /// Writes the current weights into copies of the problem's stages and head.
    fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()>;

    /// All that its steps have changed, if it can tell. Otherwise a round cannot be taken up part way.
    fn state(&self) -> Result<Option<TrainerState>> {
        Ok(None)
    }

    /// Takes on the state of a trainer of the same problem. Gives `false`, and stays as it is,
    /// if it cannot.
    fn restore(&mut self, _state: &TrainerState) -> Result<bool> {
        Ok(false)
    }
}

/// A trainer's weights, running statistics and moments.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainerState {
    /// The steps taken.
    pub steps: u64,
    /// In an order of the engine's own.
    pub arrays: Vec<Array1<f32>>,
}

/// The weights to train, at their starting values, and what they should minimise.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The shapes of the frozen layers, the input first. The first stage makes the next layer.
    pub frozen: &'a [Shape],
    /// One stage in a greedy round, many in an end-to-end fit, none when only the head trains.
    pub stages: &'a [Stage],
    /// The head on the last layer.
    pub head: &'a Head,
    /// What to minimise.
    pub objective: &'a Objective,
    /// Whether the head is trained with the stages. Otherwise it stays as it is.
    pub trains_head: bool,
    /// The rule of a step.
    pub optimizer: Optimizer,
    /// Applies to every trained weight and bias, but not to a mixture's `α`.
    pub weight_decay: f64,
    /// The rows in a step.
    pub batch_size: usize,
    /// Dropout on the head's input: a row with offset `o` multiplies feature `j` by `table[o + j]`.
    pub head_dropout: Option<&'a [f32]>,
    /// The same, on the input of each block that reads only frozen layers.
    pub input_dropout: Option<&'a [f32]>,
}

/// Some consecutive steps. All but `rates` have an entry for each of `rows`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Steps<'a> {
    /// The frozen layers.
    pub layers: &'a Layers,
    /// Rows of `layers`, batch after batch. Only the last batch may be short.
    pub rows: &'a [usize],
    /// The right answer and the weight of each row.
    pub target: &'a Target,
    /// Where each row's mask starts in the dropout tables.
    pub dropout_offsets: &'a [usize],
    /// The learning rate of each step.
    pub rates: &'a [f32],
}

/// The layers of a network for the same rows: the input first, then one for each stage.
pub struct Layers {
    rows: usize,
    shapes: Vec<Shape>,
    /// `None` once no later stage reads the layer.
    layers: Vec<Option<Box<dyn Features>>>,
}

impl Layers {
    pub(crate) fn new(
        evaluator: &dyn Evaluator,
        input: ArrayView2<f32>,
        shape: Shape,
    ) -> Result<Self> {
        Ok(Self::of_input(evaluator.load(input)?, input.nrows(), shape))
    }

    pub(crate) fn of_input(input: Box<dyn Features>, rows: usize, shape: Shape) -> Self {
        Self {
            shapes: vec![shape],
            rows,
            layers: vec![Some(input)],
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of the last layer, which is the number of stages applied.
    pub fn depth(&self) -> usize {
        self.layers.len() - 1
    }

    /// The shape of each layer's rows.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// A layer, as the type in which the engine made it.
    pub fn get<F: Features>(&self, layer: usize) -> Result<&F> {
        let features: &dyn Any = self.untyped(layer)?;
        let foreign = Error::Unsupported("features made by another engine");
        features.downcast_ref().ok_or(foreign)
    }

    /// Takes out the last layer, if it is kept and is an `F`.
    pub fn take_last<F: Features>(&mut self) -> Option<F> {
        self.get::<F>(self.depth()).ok()?;
        let features: Box<dyn Any> = self.layers.last_mut()?.take()?;
        features.downcast().ok().map(|features| *features)
    }

    pub(crate) fn untyped(&self, layer: usize) -> Result<&dyn Features> {
        let features = self.layers.get(layer).and_then(Option::as_deref);
        features.ok_or(Error::Unsupported("reading a layer that is not kept"))
    }

    pub(crate) fn push(&mut self, layer: Box<dyn Features>, shape: Shape) {
        self.layers.push(Some(layer));
        self.shapes.push(shape);
    }

    pub(crate) fn pop(&mut self) {
        self.layers.pop();
        self.shapes.pop();
    }

    /// Puts another input in the place of the one that the later layers were made from.
    pub(crate) fn replace_input(&mut self, input: Box<dyn Features>) -> Option<Box<dyn Features>> {
        self.layers[0].replace(input)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        for (layer, features) in self.layers.iter_mut().enumerate() {
            features.take_if(|_| !keep(layer));
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self> {
        self.map(rows.len(), |features| features.select(rows))
    }

    /// A copy in plain arrays.
    pub(crate) fn to_host(&self) -> Result<Self> {
        self.map(self.rows, |features| Ok(Box::new(features.to_array()?)))
    }

    fn map(
        &self,
        rows: usize,
        copy: impl Fn(&dyn Features) -> Result<Box<dyn Features>>,
    ) -> Result<Self> {
        let layers = self.layers.iter();
        let copies = layers.map(|features| features.as_deref().map(&copy).transpose());
        let layers = copies.collect::<Result<_>>()?;
        let shapes = self.shapes.clone();
        Ok(Self {
            rows,
            shapes,
            layers,
        })
    }
}
