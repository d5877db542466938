//! All that a recipe knows of the rows. It is known before they are in memory.

use genboost_boost::{Shape, Task};

use crate::loss::{self, Loss};

/// Up to this many rows, every row is held out by one of [`FOLDS`] members.
pub(crate) const SMALL_ROWS: usize = 3000;
pub(super) const FOLDS: usize = 6;

/// Past this many operations in a pass over the rows, a kind has one family instead of two.
pub(super) const COSTLY: f64 = 2e7;

/// The members that train on all rows in the end, shared among the families as the blend is.
const REFITS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    /// Those that may be trained on.
    pub(crate) rows: usize,
    /// Those that only validate.
    pub(crate) given_rows: usize,
    /// The members of a family that are validated, each by a fold of its own.
    pub(crate) folds: usize,
    pub(crate) features: usize,
    pub(crate) task: Task,
    pub(crate) image: Option<Shape>,
}

impl Size {
    pub(crate) fn is_validated(&self) -> bool {
        self.folds > 0
    }

    pub(super) fn dimensions(&self) -> usize {
        loss::dimensions(self.task)
    }

    pub(super) fn loss(&self) -> genboost_boost::Loss {
        Loss::of_task(self.task)
    }

    /// Cross-validated members have trained on every row already.
    pub(super) fn refits(&self) -> usize {
        if (1..FOLDS).contains(&self.folds) {
            REFITS
        } else {
            0
        }
    }
}
