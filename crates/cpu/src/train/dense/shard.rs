//! One thread's share of the network, and the order of its work in a step.

use genboost_boost::Result;
use genboost_boost::engine::Problem;
use genboost_boost::network::{Head, Stage};

use super::branch::Place;
use super::stage::StageShard;
use crate::kernels::{Combine, Lookahead};
use crate::train::batch::{Batch, Step};
use crate::train::head::HeadShard;
use crate::train::mailbox::Mailbox;
use crate::train::setup::Setup;
use crate::wiring::DenseBranch;

/// Aligned so that two shards never write to one cache line.
#[repr(align(128))]
pub(super) struct Shard {
    stages: Vec<StageShard>,
    head: HeadShard,
    batch: Batch,
    frozen_reads: Vec<usize>,
    ahead: Lookahead,
}

impl Shard {
    pub(super) fn new(
        setup: &Setup,
        shard: usize,
        problem: &Problem,
        branches: &[Vec<DenseBranch>],
    ) -> Self {
        let stages = Vec::from_iter(branches.iter().enumerate().map(|(stage, branches)| {
            StageShard::new(
                setup,
                Place { shard, stage },
                problem.stages.get(stage),
                branches,
            )
        }));
        let is_read = |layer: &usize| {
            let mut branches = branches.iter().flatten();
            stages.iter().any(|stage| stage.shortcut == Some(*layer))
                || branches.any(|branch| branch.layers.contains(layer))
        };
        let frozen_reads = Vec::from_iter((0..setup.frozen_layers).filter(is_read));
        Self {
            head: HeadShard::new(setup, shard, problem.head),
            batch: Batch::new(setup),
            ahead: Lookahead::with_capacity(frozen_reads.len() * setup.batch_size),
            stages,
            frozen_reads,
        }
    }

    pub(super) fn frozen_reads(&self) -> impl Iterator<Item = usize> {
        self.frozen_reads.iter().copied()
    }

    pub(super) fn forward(&mut self, step: &Step, stage: usize) {
        match stage.checked_sub(1) {
            None => self.begin(step),
            Some(previous) => self.collect(step, previous),
        }
        self.stages[stage].forward(step, &self.batch, &mut self.ahead);
        if stage + 1 == self.stages.len() {
            let features = &mut self.stages[stage].output;
            self.head
                .forward(step, &self.batch, features, &mut self.ahead);
        }
    }

    /// The first part of the backward pass.
    pub(super) fn loss(&mut self, step: &Step) -> f32 {
        let last = self.stages.len() - 1;
        let last = &mut self.stages[last];
        let gradient = (!last.branches.is_empty()).then_some(&mut last.gradient);
        self.head
            .backward(step, &last.output, gradient, &mut self.ahead)
    }

    pub(super) fn backward(&mut self, step: &Step, stage: usize) {
        self.stages[stage].backward(step, &self.batch, &mut self.ahead);
    }

    /// Finishes what the last step left for the next.
    pub(super) fn settle(&mut self, setup: &Setup, mailboxes: &[Mailbox]) {
        for branch in self.stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            branch.settle(setup, mailboxes);
        }
    }

    pub(super) fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        for (own, stage) in self.stages.iter().zip(stages) {
            for (trained, branch) in own.branches.iter().zip(&mut stage.branches) {
                trained.store(&own.units, branch)?;
            }
        }
        self.head.store(head);
        Ok(())
    }

    fn begin(&mut self, step: &Step) {
        self.batch.begin(step);
        let next = |&layer: &usize| step.frozen[layer].rows(step.next_rows());
        self.ahead.refill(self.frozen_reads.iter().map(next));
    }

    /// Puts together the layer that all shards have just made.
    fn collect(&mut self, step: &Step, stage: usize) {
        let layer = &mut self.batch.trained[stage];
        for (shard, mailbox) in step.mailboxes.iter().enumerate() {
            let (part, first) = (
                mailbox.outputs[stage].read(),
                step.setup.units(shard, layer.width).start,
            );
            step.setup.set.scatter(
                &part,
                Combine::Replace(1.0),
                &mut layer.values,
                layer.width,
                first,
            );
        }
    }
}
