//! Progress reports. The library never prints.

use std::ops::ControlFlow;

use crate::model::Model;
use crate::snapshot::Snapshot;

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The round in training, from 1.
    pub round: usize,
    /// The most rounds that the fit will take.
    pub rounds: usize,
    /// The share of this round that is done.
    pub share_done: f64,
}

/// Follows a fit, and may end it early with `Break`. The fit then returns what it has.
pub trait Observer {
    /// Called every few hundred steps. After a `Break` the round is kept as it stands, and
    /// marked [`cut_short`](crate::Report::cut_short).
    fn progress(&mut self, _progress: Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Asked between the epochs of an exact greedy or end-to-end round. After `true`, an engine
    /// that can [tell its state](crate::engine::Trainer::state) gives it to [`Self::snapshot`].
    fn wants_snapshot(&mut self) -> bool {
        false
    }

    /// Takes the snapshot that it asked for.
    fn snapshot(&mut self, _snapshot: Snapshot) {}

    /// Called after each round, with the model so far.
    fn round_finished(&mut self, _model: &Model) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Observes nothing.
impl Observer for () {}
