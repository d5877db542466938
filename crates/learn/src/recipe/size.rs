//! All that a recipe knows of the rows. It is known before they are in memory.

use genboost_boost::{Shape, Task};

use crate::loss::{self, Loss};

/// The size of the table for which the recipe's settings are written. They follow powers of the
/// ratio of a table's rows to these.
const USUAL_ROWS: f64 = 2000.0;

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
    /// Whether the images lie in a file.
    pub(crate) is_spooled: bool,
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

    pub(super) fn has_classes(&self) -> bool {
        matches!(self.task, Task::Classes(_))
    }

    /// The rows over [`USUAL_ROWS`], to a `power`.
    pub(super) fn scale(&self, power: f64) -> f64 {
        (self.rows as f64 / USUAL_ROWS).powf(power)
    }
}
