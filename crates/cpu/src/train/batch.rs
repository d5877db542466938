//! One step's rows, and the layers of those rows.

use std::ops::Range;

use genboost_boost::Target;
use genboost_boost::engine::Steps;

use super::mailbox::Mailbox;
use super::setup::Setup;
use crate::kernels::{Rows, Update};
use crate::layer::Layer;

/// The slices of [`Steps`], which threads can share although its layers they cannot.
pub(super) struct Run<'a> {
    pub(super) rows: &'a [usize],
    pub(super) target: &'a Target,
    pub(super) dropout_offsets: &'a [usize],
    rates: &'a [f32],
}

impl<'a> Run<'a> {
    pub(super) fn new(steps: &Steps<'a>) -> Self {
        let Steps {
            rows,
            target,
            dropout_offsets,
            rates,
            ..
        } = *steps;
        Self {
            rows,
            target,
            dropout_offsets,
            rates,
        }
    }
}

/// One step of a run.
pub(super) struct Step<'a> {
    pub(super) setup: &'a Setup,
    pub(super) steps: &'a Run<'a>,
    pub(super) frozen: &'a [&'a Layer],
    pub(super) mailboxes: &'a [Mailbox],
    /// Its place in `steps`.
    pub(super) index: usize,
    /// Its place in the optimiser's life, from 1.
    pub(super) number: usize,
}

impl Step<'_> {
    /// The places of its examples in the slices of `steps`.
    pub(super) fn examples(&self) -> Range<usize> {
        self.examples_of(self.index)
    }

    pub(super) fn next_rows(&self) -> &[usize] {
        &self.steps.rows[self.examples_of(self.index + 1)]
    }

    pub(super) fn update(&self, decay: f64) -> Update {
        self.setup
            .rule
            .at(self.number, self.steps.rates[self.index], decay)
    }

    fn examples_of(&self, index: usize) -> Range<usize> {
        let edge = |index: usize| (index * self.setup.batch_size).min(self.steps.rows.len());
        edge(index)..edge(index + 1)
    }
}

/// A shard's view of the batch, filled up with copies of its first example.
pub(super) struct Batch {
    rows: Vec<usize>,
    dropout_offsets: Vec<usize>,
    pub(super) in_order: Vec<usize>,
    /// Every trained layer but the last, put together from all shards.
    pub(super) trained: Vec<Layer>,
}

impl Batch {
    pub(super) fn new(setup: &Setup) -> Self {
        let (size, inner) = (setup.padded_batch, &setup.widths[..setup.widths.len() - 1]);
        Self {
            rows: vec![0; size],
            dropout_offsets: vec![0; size],
            in_order: (0..size).collect(),
            trained: inner
                .iter()
                .map(|&width| Layer::zeros(size, width))
                .collect(),
        }
    }

    pub(super) fn begin(&mut self, step: &Step) {
        let fill = |padded: &mut [usize], all: &[usize]| {
            let given = &all[step.examples()];
            padded[..given.len()].copy_from_slice(given);
            padded[given.len()..].fill(given[0]);
        };
        fill(&mut self.rows, step.steps.rows);
        fill(&mut self.dropout_offsets, step.steps.dropout_offsets);
    }

    pub(super) fn layer<'a>(&'a self, step: &Step<'a>, layer: usize) -> Rows<'a> {
        match step.frozen.get(layer) {
            Some(frozen) => frozen.rows(&self.rows),
            None => self.trained[layer - step.frozen.len()].rows(&self.in_order),
        }
    }

    pub(super) fn masks<'a>(&'a self, table: &'a [f32], width: usize) -> Rows<'a> {
        Rows::masks(table, width, &self.dropout_offsets)
    }
}
