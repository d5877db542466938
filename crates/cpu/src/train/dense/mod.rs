//! Optimiser steps on dense stages.
//!
//! The units of each trained layer are cut into shards, one for each thread. A shard keeps its
//! units' weights from step to step, and sees the other shards only through their mailboxes.
//! A step is a forward phase for each stage and then a backward phase for each, so the shards of
//! a greedy round meet twice a step. All memory is set aside before the first step.

mod branch;
mod products;
mod shard;
mod stage;

use std::sync::Mutex;

use genboost_boost::Result;
use genboost_boost::engine::{Problem, Steps, Trainer};
use genboost_boost::network::{Head, Stage};

pub(crate) use self::products::WIDE;
use self::shard::Shard;
use super::batch::{Run, Step};
use super::mailbox::Mailbox;
use super::setup::Setup;
use crate::kernels::{InstructionSet, LANES, without_denormals};
use crate::layer::Layer;
use crate::team::{in_lockstep, lock};
use crate::wiring;

/// The multiply-adds in a stage's forward pass that make another shard worth its meetings.
const WORK_PER_SHARD: usize = 200_000;

pub(crate) struct DenseTrainer {
    setup: Setup,
    shards: Vec<Mutex<Shard>>,
    mailboxes: Vec<Mailbox>,
    steps_taken: usize,
}

impl DenseTrainer {
    pub(crate) fn new(
        set: InstructionSet,
        threads: usize,
        bf16: bool,
        problem: &Problem,
    ) -> Result<Self> {
        let mut widths = Vec::from_iter(problem.stages.iter().map(|stage| stage.width));
        let mut branches = Vec::new();
        for stage in problem.stages {
            branches.push(wiring::branches(stage)?);
        }
        if widths.is_empty() {
            // A head alone trains on a stage that is only a shortcut.
            widths.push(problem.head.weight.ncols());
            branches.push(Vec::new());
        }
        let padded_batch = problem.batch_size.next_multiple_of(LANES);
        let weights = branches
            .iter()
            .flatten()
            .map(|branch| branch.block.weight.len());
        let work =
            padded_batch * (weights.sum::<usize>() + problem.head.weight.len()) / widths.len();
        let most_shards = widths.iter().map(|width| width.div_ceil(LANES));
        let shards = most_shards.fold(threads.min(work / WORK_PER_SHARD), usize::min);
        let setup = Setup {
            bf16,
            ..Setup::new(set, problem, widths, shards.max(1))?
        };
        let shard = |index| Mutex::new(Shard::new(&setup, index, problem, &branches));
        let mailbox = |index| Mailbox::new(&setup, index, &branches);
        Ok(Self {
            shards: (0..setup.shards).map(shard).collect(),
            mailboxes: (0..setup.shards).map(mailbox).collect(),
            setup,
            steps_taken: 0,
        })
    }
}

impl Trainer for DenseTrainer {
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        let (setup, count) = (&self.setup, steps.rates.len());
        let unread = Layer::default();
        let frozen = setup.frozen(steps, lock(&self.shards[0]).frozen_reads(), &unread)?;
        let steps = &Run::new(steps);
        let losses = Mutex::new(Vec::with_capacity(count));
        let stages = setup.widths.len();

        in_lockstep(count * 2 * stages, setup.shards, |phase, shard_index| {
            let (index, phase) = (phase / (2 * stages), phase % (2 * stages));
            let step = Step {
                setup,
                steps,
                frozen: &frozen,
                mailboxes: &self.mailboxes,
                index,
                number: self.steps_taken + index + 1,
            };
            let mut shard = lock(&self.shards[shard_index]);
            without_denormals(|| {
                if phase < stages {
                    return shard.forward(&step, phase);
                }
                if phase == stages {
                    let loss = shard.loss(&step);
                    if shard_index == 0 {
                        lock(&losses).push(loss);
                    }
                }
                shard.backward(&step, 2 * stages - 1 - phase);
            });
        });
        for shard in &self.shards {
            without_denormals(|| lock(shard).settle(setup, &self.mailboxes));
        }
        self.steps_taken += count;
        Ok(std::mem::take(&mut lock(&losses)))
    }

    fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        self.shards
            .iter()
            .try_for_each(|shard| lock(shard).store(stages, head))
    }
}
