//! One shard's units of one stage.

use std::ops::Range;

use genboost_boost::network::Stage;

use super::branch::{BranchShard, Place};
use crate::kernels::{Combine, Lookahead, Panels};
use crate::train::batch::{Batch, Step};
use crate::train::setup::Setup;
use crate::wiring::DenseBranch;

pub(super) struct StageShard {
    place: Place,
    pub(super) units: Range<usize>,
    /// The layer that is added.
    pub(super) shortcut: Option<usize>,
    factor: f32,
    pub(super) branches: Vec<BranchShard>,
    /// One row for each unit.
    pub(super) output: Panels,
    pub(super) gradient: Panels,
    /// Room for either of those with one row for each example.
    turned: Panels,
}

impl StageShard {
    /// Without a `stage`, it hands on the last frozen layer.
    pub(super) fn new(
        setup: &Setup,
        place: Place,
        stage: Option<&Stage>,
        branches: &[DenseBranch],
    ) -> Self {
        let units = setup.units(place.shard, setup.widths[place.stage]);
        let previous = setup.frozen_layers + place.stage - 1;
        let branch = |(index, branch)| BranchShard::new(setup, place, index, &units, branch);
        Self {
            place,
            shortcut: stage.map_or(Some(previous), |stage| stage.added_layer(previous)),
            factor: stage.map_or(1.0, |stage| stage.step),
            branches: branches.iter().enumerate().map(branch).collect(),
            output: Panels::zeros(units.len(), setup.padded_batch),
            gradient: Panels::zeros(units.len(), setup.padded_batch),
            turned: Panels::zeros(setup.padded_batch, units.len()),
            units,
        }
    }

    pub(super) fn forward(&mut self, step: &Step, batch: &Batch, ahead: &mut Lookahead) {
        let (set, mailbox) = (step.setup.set, &step.mailboxes[self.place.shard]);
        match self.shortcut {
            Some(previous) => {
                let own = batch.layer(step, previous).columns(&self.units);
                set.gather(own, Combine::Replace(1.0), &mut self.turned);
                set.transpose(&self.turned, &mut self.output);
            }
            None => self.output.clear(),
        }
        for branch in &mut self.branches {
            branch.forward(step, batch, self.factor, &mut self.output, ahead);
        }
        if let Some(output) = mailbox.outputs.get(self.place.stage) {
            set.transpose(&self.output, &mut output.write());
            mailbox.gradients[self.place.stage].write().values.fill(0.0);
        }
    }

    /// The last stage has its gradient from the head, and the others from the mailboxes.
    pub(super) fn backward(&mut self, step: &Step, batch: &Batch, ahead: &mut Lookahead) {
        let (set, Place { shard, stage }) = (step.setup.set, self.place);
        let is_last = stage + 1 == step.setup.widths.len();
        if !is_last {
            for (term, mailbox) in step.mailboxes.iter().enumerate() {
                let part = mailbox.gradients[stage].read();
                let own = part.rows(&batch.in_order).columns(&self.units);
                set.gather(own, Combine::term(term, 1.0), &mut self.turned);
            }
            set.transpose(&self.turned, &mut self.gradient);
        }
        if let Some(added) =
            (self.shortcut).and_then(|layer| layer.checked_sub(step.setup.frozen_layers))
        {
            if is_last {
                set.transpose(&self.gradient, &mut self.turned);
            }
            let to = &mut *step.mailboxes[shard].gradients[added].write();
            set.scatter(
                &self.turned,
                Combine::Add(1.0),
                &mut to.values,
                to.width,
                self.units.start,
            );
        }
        for branch in self.branches.iter_mut().rev() {
            branch.backward(step, batch, self.factor, &self.gradient, ahead);
        }
    }
}
