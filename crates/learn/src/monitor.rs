//! How a fit reports to its caller.

use std::ops::ControlFlow;

use crate::checkpoint::Checkpoint;
use crate::error::Result;
use crate::summary::RoundScore;

/// What a fit is working on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Status {
    /// The family in training, such as `network` or `deep trees`.
    pub family: String,
    /// The block in training, or the trees so far.
    pub round: usize,
    /// The share that is done of the present step. Validation decides how many follow.
    pub share_done: f64,
}

/// Follows a fit. Every call is made on the thread that runs it.
pub trait Monitor {
    /// Called every few hundred steps. A `Break` ends the fit as its time limit does.
    fn progress(&mut self, _status: &Status) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called after each round of a family of networks, and each step of a family of trees.
    fn round_finished(&mut self, _round: &RoundScore) {}

    /// Called before the fit of each of a cross-validation's `folds`, counted from 0.
    fn fold_started(&mut self, _number: usize, _folds: usize) {}

    /// Called at least once a round, with all that has been trained. An error ends the fit.
    fn checkpoint(&mut self, _checkpoint: &Checkpoint) -> Result<()> {
        Ok(())
    }
}

/// Follows nothing.
impl Monitor for () {}
