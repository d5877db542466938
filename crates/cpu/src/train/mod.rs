//! Optimiser steps, with the backward pass written by hand.
//!
//! The units of each trained layer are cut into shards, one for each thread. A shard keeps its
//! units' weights from step to step, and sees the other shards only through their mailboxes.
//! A step is a forward phase for each stage and then a backward phase for each, so the shards of
//! a greedy round meet twice a step. All memory is set aside before the first step.

mod batch;
mod branch;
mod head;
mod mailbox;
mod shard;
mod stage;

use std::sync::Mutex;

use genboost_boost::engine::{Problem, Steps, Trainer};
use genboost_boost::network::{Head, Stage};
use genboost_boost::{Error, Result};

use self::batch::{Run, Step};
use self::mailbox::Mailbox;
use self::shard::Shard;
use crate::kernels::{Criterion, InstructionSet, LANES, Rule, without_denormals};
use crate::layer::Layer;
use crate::team::{in_lockstep, lock};
use crate::wiring::{self, expect};

/// The multiply-adds in a stage's forward pass that make another shard worth its meetings.
const WORK_PER_SHARD: usize = 200_000;

/// What holds for every step and shard.
struct Setup {
    set: InstructionSet,
    rule: Rule,
    criterion: Criterion,
    weight_decay: f64,
    batch_size: usize,
    /// The batch size in whole vectors. Rows of no weight fill up a batch.
    padded_batch: usize,
    classes: usize,
    frozen_layers: usize,
    /// The width of each trained layer.
    widths: Vec<usize>,
    shards: usize,
    head_dropout: Option<Vec<f32>>,
    input_dropout: Option<Vec<f32>>,
}

impl Setup {
    /// The units of `shard` in a layer of `width`. None is without any.
    fn units(&self, shard: usize, width: usize) -> std::ops::Range<usize> {
        let edge = |shard: usize| (width.div_ceil(LANES) * shard / self.shards * LANES).min(width);
        edge(shard)..edge(shard + 1)
    }
}

pub(crate) struct CpuTrainer {
    setup: Setup,
    shards: Vec<Mutex<Shard>>,
    mailboxes: Vec<Mailbox>,
    steps_taken: usize,
}

impl CpuTrainer {
    pub(crate) fn new(set: InstructionSet, threads: usize, problem: &Problem) -> Result<Self> {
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
        wiring::check_head(problem.head, widths[widths.len() - 1])?;
        if problem.batch_size == 0 || problem.head.weight.is_empty() || widths.contains(&0) {
            return Err(Error::Empty);
        }

        let padded_batch = problem.batch_size.next_multiple_of(LANES);
        let weights = branches
            .iter()
            .flatten()
            .map(|branch| branch.block.weight.len());
        let work =
            padded_batch * (weights.sum::<usize>() + problem.head.weight.len()) / widths.len();
        let most_shards = widths.iter().map(|width| width.div_ceil(LANES));
        let setup = Setup {
            set,
            rule: Rule::new(problem.optimizer)?,
            criterion: Criterion::new(problem.objective)?,
            weight_decay: problem.weight_decay,
            batch_size: problem.batch_size,
            padded_batch,
            classes: problem.head.bias.len(),
            frozen_layers: problem.frozen_layers,
            shards: most_shards
                .fold(threads.min(work / WORK_PER_SHARD), usize::min)
                .max(1),
            widths,
            head_dropout: problem.head_dropout.map(Vec::from),
            input_dropout: problem.input_dropout.map(Vec::from),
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

    /// The frozen layers by number, with `unread` for those that no stage reads.
    fn frozen<'a>(&self, steps: &Steps<'a>, unread: &'a Layer) -> Result<Vec<&'a Layer>> {
        expect(
            "frozen layers",
            self.setup.frozen_layers,
            steps.layers.depth() + 1,
        )?;
        let mut frozen = vec![unread; self.setup.frozen_layers];
        for &layer in lock(&self.shards[0]).frozen_reads() {
            frozen[layer] = steps.layers.get(layer)?;
        }
        Ok(frozen)
    }
}

impl Trainer for CpuTrainer {
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        let (setup, count) = (&self.setup, steps.rates.len());
        expect(
            "learning rates",
            steps.rows.len().div_ceil(setup.batch_size),
            count,
        )?;
        let unread = Layer::default();
        let frozen = self.frozen(steps, &unread)?;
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
