//! What holds for every step and shard of one problem.

use genboost_boost::engine::{Problem, Steps};
use genboost_boost::error::expect_count;
use genboost_boost::{Error, Result};

use super::loss;
use crate::kernels::{InstructionSet, LANES, Parameter, Rule};
use crate::layer::Layer;
use crate::wiring;

pub(super) struct Setup {
    pub(super) set: InstructionSet,
    /// Whether wide dense blocks multiply in bf16.
    pub(super) bf16: bool,
    pub(super) rule: Rule,
    pub(super) loss: loss::Rule,
    pub(super) trains_head: bool,
    pub(super) weight_decay: f64,
    pub(super) batch_size: usize,
    /// The batch size in whole vectors. Rows of no weight fill up a batch.
    pub(super) padded_batch: usize,
    pub(super) outputs: usize,
    pub(super) frozen_layers: usize,
    /// The width of each trained layer.
    pub(super) widths: Vec<usize>,
    pub(super) shards: usize,
    pub(super) head_dropout: Option<Vec<f32>>,
    pub(super) input_dropout: Option<Vec<f32>>,
}

impl Setup {
    /// The head reads the last of `widths`.
    pub(super) fn new(
        set: InstructionSet,
        problem: &Problem,
        widths: Vec<usize>,
        shards: usize,
    ) -> Result<Self> {
        wiring::check_head(problem.head, widths[widths.len() - 1])?;
        if problem.batch_size == 0 || problem.head.weight.is_empty() || widths.contains(&0) {
            return Err(Error::Empty);
        }
        Ok(Self {
            set,
            bf16: false,
            rule: Rule::new(problem.optimizer)?,
            loss: loss::Rule::new(problem.objective)?,
            trains_head: problem.trains_head,
            weight_decay: problem.weight_decay,
            batch_size: problem.batch_size,
            padded_batch: problem.batch_size.next_multiple_of(LANES),
            outputs: problem.head.bias.len(),
            frozen_layers: problem.frozen.len(),
            widths,
            shards,
            head_dropout: problem.head_dropout.map(Vec::from),
            input_dropout: problem.input_dropout.map(Vec::from),
        })
    }

    /// Checks `steps`, and gives its layers by number, with `unread` for those not in `reads`.
    pub(super) fn frozen<'a>(
        &self,
        steps: &Steps<'a>,
        reads: impl Iterator<Item = usize>,
        unread: &'a Layer,
    ) -> Result<Vec<&'a Layer>> {
        let batches = steps.rows.len().div_ceil(self.batch_size);
        expect_count("learning rates", batches, steps.rates.len())?;
        expect_count(
            "frozen layers",
            self.frozen_layers,
            steps.layers.depth() + 1,
        )?;
        let mut frozen = vec![unread; self.frozen_layers];
        for layer in reads {
            frozen[layer] = steps.layers.get(layer)?;
        }
        Ok(frozen)
    }

    /// The dropout table of a block that reads nothing later than `layer`.
    pub(super) fn input_dropout_after(&self, layer: usize) -> Option<&[f32]> {
        (self.input_dropout.as_deref()).filter(|_| layer < self.frozen_layers)
    }

    /// The units of `shard` in a layer of `width`. None is without any.
    pub(super) fn units(&self, shard: usize, width: usize) -> std::ops::Range<usize> {
        let edge = |shard: usize| (width.div_ceil(LANES) * shard / self.shards * LANES).min(width);
        edge(shard)..edge(shard + 1)
    }
}

/// The share of layer `term` in a block's input. A block without `α` reads its one layer whole.
pub(super) fn share(alpha: Option<&Parameter>, term: usize) -> f32 {
    alpha.map_or(1.0, |alpha| alpha.values().get(0, term))
}
