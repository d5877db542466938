//! The rows of one fit, and how it is run.

use std::time::Instant;

use crate::error::Result;
use crate::examples::Examples;
use crate::model::Model;
use crate::observer::Observer;
use crate::shape::Shape;
use crate::snapshot::Snapshot;
use crate::streamed::Streamed;
use crate::target::Target;

/// The rows of one fit, and how it is run.
#[must_use]
pub struct Training<'a> {
    pub(crate) rows: Given<'a>,
    pub(crate) validation: Option<Given<'a>>,
    pub(crate) observer: Option<&'a mut dyn Observer>,
    pub(crate) memory: u64,
    pub(crate) earlier: Option<Model>,
    pub(crate) snapshot: Option<Snapshot>,
    pub(crate) resampled: bool,
    pub(crate) deadline: Option<Instant>,
}

pub(crate) enum Given<'a> {
    Held(Examples<'a>),
    Streamed(Streamed),
}

impl Given<'_> {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Held(examples) => examples.rows(),
            Self::Streamed(rows) => rows.target.rows(),
        }
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Held(examples) => {
                (examples.image).unwrap_or(Shape::flat(examples.features.ncols()))
            }
            Self::Streamed(rows) => rows.shape,
        }
    }

    pub(crate) fn target(&self) -> Result<Target> {
        match self {
            Self::Held(examples) => examples.target(),
            Self::Streamed(rows) => Ok(rows.target.clone()),
        }
    }
}

impl<'a> Training<'a> {
    /// Trains on these rows, and keeps every round.
    pub fn new<'e: 'a>(examples: Examples<'e>) -> Self {
        Self::of(Given::Held(examples.reborrow()))
    }

    /// The same for rows that are read a window at a time. It gives the same model.
    pub fn streamed(rows: Streamed) -> Self {
        Self::of(Given::Streamed(rows))
    }

    fn of(rows: Given<'a>) -> Self {
        Self {
            rows,
            validation: None,
            observer: None,
            memory: u64::MAX,
            earlier: None,
            snapshot: None,
            resampled: false,
            deadline: None,
        }
    }

    /// Scores these rows after each round. The model predicts with the round that does best.
    pub fn validation<'e: 'a>(mut self, examples: Examples<'e>) -> Self {
        self.validation = Some(Given::Held(examples.reborrow()));
        self
    }

    /// The same for rows that are read a window at a time.
    pub fn streamed_validation(mut self, rows: Streamed) -> Self {
        self.validation = Some(Given::Streamed(rows));
        self
    }

    /// Draws each epoch's rows anew, with replacement and in proportion to their weights. The
    /// expected loss stays the same, and very uneven weights do not make the steps uneven.
    pub fn resampled(mut self) -> Self {
        self.resampled = true;
        self
    }

    /// Ends the fit at about this time. The round in training is [cut short](crate::Report::cut_short),
    /// and scored on 256 of the training rows and as many of the validation rows.
    pub fn deadline(mut self, end: Instant) -> Self {
        self.deadline = Some(end);
        self
    }

    /// Reports the progress of [`Booster::train`](crate::Booster::train) to `observer`.
    pub fn observer(mut self, observer: &'a mut dyn Observer) -> Self {
        self.observer = Some(observer);
        self
    }

    /// Goes on after the last whole round of `model`, which must come from the same rows and
    /// settings but for their number of rounds. The result is that of an unbroken fit. The later
    /// rounds may also differ in whether they [flip](crate::Settings::flip) images.
    pub fn resume(mut self, model: Model) -> Self {
        self.earlier = Some(model);
        self
    }

    /// Goes on from `snapshot` when its round comes, with the result of an unbroken fit. It must
    /// come from the same rows. With other settings, or an engine that cannot take it, the round
    /// starts afresh.
    pub fn resume_round(mut self, snapshot: Snapshot) -> Self {
        self.snapshot = Some(snapshot);
        self
    }

    /// Stays within about this many bytes, the rows themselves included, by computing again the
    /// features that do not fit. A fit that cannot is refused at the start.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = bytes;
        self
    }
}
