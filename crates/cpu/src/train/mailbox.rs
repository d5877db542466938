//! What a shard passes to the others. Each item is written in one phase and read in a later
//! one, so no lock is ever waited for.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::setup::Setup;
use crate::kernels::Panels;
use crate::layer::Layer;
use crate::wiring::DenseBranch;

pub(super) struct Mailbox {
    /// For each trained layer but the last, its units' values, with one row for each example.
    pub(super) outputs: Vec<Slot<Panels>>,
    /// For each of those layers, its part of the gradient of all the units.
    pub(super) gradients: Vec<Slot<Layer>>,
    /// Its units' part of the scores, with one row for each class.
    pub(super) scores: Slot<Panels>,
    /// By stage and branch, its part of the gradient of `α`.
    pub(super) alphas: Vec<Vec<Slot<Panels>>>,
}

impl Mailbox {
    pub(super) fn new(setup: &Setup, shard: usize, branches: &[Vec<DenseBranch>]) -> Self {
        let (batch, inner) = (setup.padded_batch, &setup.widths[..setup.widths.len() - 1]);
        let output = |&width| Slot::new(Panels::zeros(batch, setup.units(shard, width).len()));
        let gradient = |&width| Slot::new(Layer::zeros(batch, width));
        let alpha = |branch: &DenseBranch| {
            Slot::new(Panels::zeros(
                1,
                branch.alpha.map_or(1, |alpha| alpha.len()),
            ))
        };
        Self {
            outputs: inner.iter().map(output).collect(),
            gradients: inner.iter().map(gradient).collect(),
            scores: Slot::new(Panels::zeros(setup.outputs, batch)),
            alphas: branches
                .iter()
                .map(|stage| stage.iter().map(alpha).collect())
                .collect(),
        }
    }
}

/// A lock with a cache line to itself. Poisoning is ignored, as a panic ends the whole run.
#[repr(align(128))]
pub(super) struct Slot<T>(RwLock<T>);

impl<T> Slot<T> {
    pub(super) fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self) -> RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
