//! Optimiser steps on convolutional stages.
//!
//! Each worker has some of a batch's images, and takes them one at a time so that their maps stay
//! in its cache. Batch normalisation and the loss need the whole batch, so the workers stop for
//! them, and one thread puts their sums together in a fixed order.

mod network;
mod normalization;
mod worker;

use std::sync::Mutex;

use genboost_boost::Result;
use genboost_boost::engine::{Problem, Steps, Trainer};
use genboost_boost::error::expect_count;
use genboost_boost::network::{Head, Stage};

use self::network::{Network, Phase};
use self::worker::{Inputs, Worker};
use super::batch::{Run, Step};
use super::mailbox::{Mailbox, Slot};
use super::setup::Setup;
use crate::kernels::{InstructionSet, without_denormals};
use crate::layer::Layer;
use crate::team::{in_lockstep, lock};
use crate::wiring;

/// The multiply-adds in a batch's forward pass that make another worker worth its meetings.
const WORK_PER_WORKER: usize = 1_000_000;

pub(crate) struct ConvTrainer {
    /// To the head, the averaged maps are one layer with one shard.
    setup: Setup,
    mailbox: [Mailbox; 1],
    phases: Vec<Phase>,
    network: Slot<Network>,
    workers: Vec<Mutex<Worker>>,
    steps_taken: usize,
}

impl ConvTrainer {
    pub(crate) fn new(set: InstructionSet, threads: usize, problem: &Problem) -> Result<Self> {
        let setup = Setup::new(set, problem, vec![problem.head.weight.ncols()], 1)?;
        let network = Network::new(&setup, problem)?;
        let work = network.work().saturating_mul(setup.batch_size);
        let workers = threads.min(work / WORK_PER_WORKER).max(1);
        let share = setup.batch_size.div_ceil(workers);
        let worker = |first| Mutex::new(Worker::new(&network, first..first + share));

        let stages = 0..problem.stages.len();
        let backward = |stage| [Phase::Measure(stage), Phase::PullBack(stage)];
        let phases = (stages.clone().map(Phase::Convolve))
            .chain([Phase::Average])
            .chain(stages.rev().flat_map(backward));
        Ok(Self {
            mailbox: [Mailbox::new(&setup, 0, &[Vec::new()])],
            phases: phases.collect(),
            workers: (0..setup.batch_size).step_by(share).map(worker).collect(),
            network: Slot::new(network),
            setup,
            steps_taken: 0,
        })
    }
}

impl Trainer for ConvTrainer {
    fn run(&mut self, steps: &Steps) -> Result<Vec<f32>> {
        let (setup, count, shapes) = (&self.setup, steps.rates.len(), steps.layers.shapes());
        let unread = Layer::default();
        let (frozen, features) = {
            let network = self.network.read();
            let frozen = setup.frozen(steps, network.reads(setup), &unread)?;
            let last = network.stages.last().map(|stage| stage.shape);
            let last = last.unwrap_or(shapes[shapes.len() - 1]);
            (frozen, wiring::averages(last, network.pool)?)
        };
        expect_count("inputs of the head", features, setup.widths[0])?;
        let steps = &Run::new(steps);
        let losses = Mutex::new(Vec::with_capacity(count));

        let turns = 2 * self.phases.len();
        in_lockstep(count * turns, self.workers.len(), |turn, worker| {
            let (index, phase) = (turn / turns, self.phases[turn % turns / 2]);
            let step = &Step {
                setup,
                steps,
                frozen: &frozen,
                mailboxes: &self.mailbox,
                index,
                number: self.steps_taken + index + 1,
            };
            without_denormals(|| {
                if turn % 2 == 0 {
                    let inputs = Inputs {
                        step,
                        frozen_shapes: shapes,
                        network: &self.network.read(),
                    };
                    lock(&self.workers[worker]).work(&inputs, phase);
                } else if worker == 0 {
                    let loss = self.network.write().conclude(step, phase, &self.workers);
                    lock(&losses).extend(loss);
                }
            });
        });
        self.steps_taken += count;
        Ok(std::mem::take(&mut lock(&losses)))
    }

    fn store(&self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        self.network.read().store(stages, head)
    }
}
