//! One shard's units of one block.

use std::ops::{Range, RangeInclusive};

use genboost_boost::network::{Block, Branch};
use genboost_boost::{Error, Result};

use super::products::Products;
use crate::kernels::{Combine, Joined, Lookahead, Nonlinearity, Panels, Parameter, Update};
use crate::train::batch::{Batch, Step};
use crate::train::mailbox::Mailbox;
use crate::train::setup::{Setup, share};
use crate::wiring::DenseBranch;

/// Below this, a lone `α` is not divided by.
const SMALLEST_DIVISOR: f32 = 1e-6;

/// A shard, and a stage counted among the trained ones.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) shard: usize,
    pub(super) stage: usize,
}

pub(super) struct BranchShard {
    place: Place,
    /// Its place among the stage's branches.
    index: usize,
    pub(super) layers: RangeInclusive<usize>,
    /// Working memory, if those layers lie side by side.
    joined: Option<Joined>,
    /// For the layers from 1 on. Every shard has the same copy.
    alpha: Option<Parameter>,
    /// The update of `α` that waits for the other shards' parts of its gradient.
    alpha_update: Option<Update>,
    alpha_gradient: Panels,
    nonlinearity: Nonlinearity,
    /// One row for each unit.
    weights: Parameter,
    products: Products,
    bias: Parameter,
    bias_gradient: Panels,
    /// One row for each example.
    input: Panels,
    /// `weights · input` with one row for each unit, and later in the step its gradient.
    linear: Panels,
    input_gradient: Panels,
}

impl BranchShard {
    pub(super) fn new(
        setup: &Setup,
        place: Place,
        index: usize,
        units: &Range<usize>,
        branch: &DenseBranch,
    ) -> Self {
        let (block, rule, batch) = (branch.block, setup.rule, setup.padded_batch);
        let (first, units, inputs) = (units.start, units.len(), block.weight.ncols());
        Self {
            place,
            index,
            layers: branch.layers.clone(),
            joined: branch
                .is_concatenated()
                .then(|| Joined::with_capacity(batch, inputs)),
            alpha: branch
                .alpha
                .map(|alpha| Parameter::new(rule, 1, alpha.len(), |_, at| alpha[at])),
            alpha_update: None,
            alpha_gradient: Panels::zeros(1, branch.alpha.map_or(1, |alpha| alpha.len())),
            nonlinearity: branch.nonlinearity,
            weights: Parameter::new(rule, units, inputs, |unit, input| {
                block.weight[[first + unit, input]]
            }),
            products: Products::new(setup, branch, units),
            bias: Parameter::new(rule, 1, units, |_, unit| block.bias[first + unit]),
            bias_gradient: Panels::zeros(1, units),
            input: Panels::zeros(batch, inputs),
            linear: Panels::zeros(units, batch),
            input_gradient: Panels::zeros(batch, inputs),
        }
    }

    /// Adds `factor` times the block's output to `sum`.
    pub(super) fn forward(
        &mut self,
        step: &Step,
        batch: &Batch,
        factor: f32,
        sum: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let set = step.setup.set;
        self.settle(step.setup, step.mailboxes);
        let layers = self.layers.clone().map(|layer| batch.layer(step, layer));
        let shares = self
            .layers
            .clone()
            .map(|layer| share_of(self.alpha.as_ref(), layer));
        match &mut self.joined {
            Some(joined) => set.concatenate(layers, joined, &mut self.input),
            None => set.mix(layers.zip(shares), &mut self.input),
        }
        if let Some(table) = self.dropout(step.setup) {
            set.gather(
                batch.masks(table, self.input.columns()),
                Combine::Multiply,
                &mut self.input,
            );
        }
        let factors = [self.weights.values(), &self.input];
        self.products.forward(factors, &mut self.linear, ahead);
        set.activate_units(
            self.nonlinearity,
            factor,
            &self.linear,
            self.bias.values(),
            sum,
        );
    }

    /// Updates the block, and posts its part of the gradients of `α` and of trained layers.
    pub(super) fn backward(
        &mut self,
        step: &Step,
        batch: &Batch,
        factor: f32,
        sum_gradient: &Panels,
        ahead: &mut Lookahead,
    ) {
        let set = step.setup.set;
        let along_input = set.pull_back(
            self.nonlinearity,
            factor,
            &mut self.linear,
            self.bias.values(),
            sum_gradient,
        );
        let reads_trained = *self.layers.end() >= step.setup.frozen_layers;
        // The input is proportional to a lone `α`, which gives its gradient with no product.
        let is_lone = self.layers == (1..=1) && self.share(0).abs() > SMALLEST_DIVISOR;
        if reads_trained || (self.alpha.is_some() && !is_lone) {
            self.pass_back(step, batch, ahead);
        } else if self.alpha.is_some() {
            let slot = &step.mailboxes[self.place.shard].alphas[self.place.stage][self.index];
            slot.write().set(0, 0, along_input / self.share(0));
        }
        self.alpha_update = self.alpha.as_ref().map(|_| step.update(0.0));

        let update = step.update(step.setup.weight_decay);
        set.row_sums(&self.linear, &mut self.bias_gradient);
        set.descend_by(&mut self.bias, update, &self.bias_gradient);
        self.products.descend(
            &mut self.weights,
            update,
            [&self.linear, &self.input],
            ahead,
        );
    }

    fn pass_back(&mut self, step: &Step, batch: &Batch, ahead: &mut Lookahead) {
        let (set, mailbox) = (step.setup.set, &step.mailboxes[self.place.shard]);
        let factors = [&self.linear, self.weights.values()];
        self.products
            .backward(factors, &mut self.input_gradient, ahead);
        if let Some(table) = self.dropout(step.setup) {
            let masks = batch.masks(table, self.input.columns());
            set.gather(masks, Combine::Multiply, &mut self.input_gradient);
        }
        let mut offset = 0;
        for layer in self.layers.clone() {
            let values = batch.layer(step, layer);
            if self.alpha.is_some() && layer > 0 {
                let gradient = set.dot(values, &self.input_gradient);
                mailbox.alphas[self.place.stage][self.index]
                    .write()
                    .set(0, layer - 1, gradient);
            }
            if let Some(trained) = layer.checked_sub(step.setup.frozen_layers) {
                let to = &mut *mailbox.gradients[trained].write();
                let add = Combine::Add(share_of(self.alpha.as_ref(), layer));
                match self.joined {
                    Some(_) => set.add_part(&self.input_gradient, offset, &mut to.values, to.width),
                    None => set.scatter(&self.input_gradient, add, &mut to.values, to.width, 0),
                }
            }
            offset += values.width();
        }
    }

    /// Finishes the last step's update of `α`, once all shards have ended that step.
    pub(super) fn settle(&mut self, setup: &Setup, mailboxes: &[Mailbox]) {
        let (Some(alpha), Some(update)) = (&mut self.alpha, self.alpha_update.take()) else {
            return;
        };
        self.alpha_gradient.clear();
        for mailbox in mailboxes {
            let part = mailbox.alphas[self.place.stage][self.index].read();
            setup.set.add(&mut self.alpha_gradient, &part);
        }
        setup.set.descend_by(alpha, update, &self.alpha_gradient);
    }

    pub(super) fn store(&self, units: &Range<usize>, branch: &mut Branch) -> Result<()> {
        let Block::Dense(block) = &mut branch.block else {
            return Err(Error::Unsupported("blocks other than dense ones"));
        };
        for (own, unit) in units.clone().enumerate() {
            block.bias[unit] = self.bias.values().get(0, own);
            for (input, weight) in block.weight.row_mut(unit).iter_mut().enumerate() {
                *weight = self.weights.values().get(own, input);
            }
        }
        if let Some(alpha) = branch.source.alpha_mut() {
            for (term, share) in alpha.iter_mut().enumerate() {
                *share = self.share(term);
            }
        }
        Ok(())
    }

    fn share(&self, term: usize) -> f32 {
        share(self.alpha.as_ref(), term)
    }

    fn dropout<'a>(&self, setup: &'a Setup) -> Option<&'a [f32]> {
        setup.input_dropout_after(*self.layers.end())
    }
}

/// The share of `layer` in a block's input. The network's own input always counts whole.
fn share_of(alpha: Option<&Parameter>, layer: usize) -> f32 {
    layer.checked_sub(1).map_or(1.0, |term| share(alpha, term))
}
