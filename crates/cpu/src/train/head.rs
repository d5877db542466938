//! One shard's columns of the head, and the loss, which every shard works out for itself.

use std::ops::Range;

use genboost_boost::network::Head;

use super::batch::{Batch, Step};
use super::loss::BatchLoss;
use super::setup::Setup;
use crate::kernels::{Combine, Lookahead, Nonlinearity, Panels, Parameter};

pub(super) struct HeadShard {
    shard: usize,
    units: Range<usize>,
    /// One row for each unit.
    weights: Parameter,
    /// Every shard has the same copy.
    bias: Parameter,
    bias_gradient: Panels,
    /// The dropout mask with one row for each example, and with one for each unit.
    masks: Option<[Panels; 2]>,
    /// One row for each output: the scores, and later in the step their gradient.
    scores: Panels,
    scores_turned: Panels,
    loss: BatchLoss,
}

impl HeadShard {
    pub(super) fn new(setup: &Setup, shard: usize, head: &Head) -> Self {
        let (rule, batch, outputs) = (setup.rule, setup.padded_batch, setup.outputs);
        let units = setup.units(shard, head.weight.ncols());
        let (first, count) = (units.start, units.len());
        let masks = |_| [Panels::zeros(batch, count), Panels::zeros(count, batch)];
        Self {
            shard,
            units,
            weights: Parameter::new(rule, count, outputs, |unit, output| {
                head.weight[[output, first + unit]]
            }),
            bias: Parameter::new(rule, 1, outputs, |_, output| head.bias[output]),
            bias_gradient: Panels::zeros(1, outputs),
            masks: setup.head_dropout.as_ref().map(masks),
            scores: Panels::zeros(outputs, batch),
            scores_turned: Panels::zeros(batch, outputs),
            loss: BatchLoss::new(setup.loss.clone(), outputs, batch),
        }
    }

    /// Applies dropout to `features`, and posts their part of the scores.
    pub(super) fn forward(
        &mut self,
        step: &Step,
        batch: &Batch,
        features: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let set = step.setup.set;
        if let (Some([drawn, mask]), Some(table)) = (&mut self.masks, &step.setup.head_dropout) {
            let own = batch.masks(table, self.units.end).columns(&self.units);
            set.gather(own, Combine::Replace(1.0), drawn);
            set.transpose(drawn, mask);
            set.mask(features, mask);
        }
        let mut part = step.mailboxes[self.shard].scores.write();
        set.multiply_transposed(self.weights.values(), features, &mut part, ahead);
    }

    /// Updates the head, writes the `gradient` of `features` if asked, and returns the loss.
    pub(super) fn backward(
        &mut self,
        step: &Step,
        features: &Panels,
        gradient: Option<&mut Panels>,
        ahead: &mut Lookahead,
    ) -> f32 {
        let Setup {
            set,
            trains_head,
            weight_decay,
            ..
        } = *step.setup;
        self.scores.clear();
        for (shard, mailbox) in step.mailboxes.iter().enumerate() {
            let part = mailbox.scores.read();
            match shard {
                0 => set.activate_units(
                    Nonlinearity::Identity,
                    1.0,
                    &part,
                    self.bias.values(),
                    &mut self.scores,
                ),
                _ => set.add(&mut self.scores, &part),
            }
        }
        let loss =
            (self.loss).differentiate(set, &mut self.scores, step.steps.target, step.examples());

        if let Some(gradient) = gradient {
            set.multiply(self.weights.values(), &self.scores, gradient, ahead);
            if let Some([_, mask]) = &self.masks {
                set.mask(gradient, mask);
            }
        }
        if trains_head {
            let update = step.update(weight_decay);
            set.transpose(&self.scores, &mut self.scores_turned);
            set.descend(
                &mut self.weights,
                update,
                [features, &self.scores_turned],
                ahead,
            );
            set.column_sums(&self.scores_turned, &mut self.bias_gradient);
            set.descend_by(&mut self.bias, update, &self.bias_gradient);
        }
        loss
    }

    pub(super) fn store(&self, head: &mut Head) {
        for (output, bias) in head.bias.iter_mut().enumerate() {
            *bias = self.bias.values().get(0, output);
            for (own, unit) in self.units.clone().enumerate() {
                head.weight[[output, unit]] = self.weights.values().get(own, output);
            }
        }
    }
}
