//! The rows of one fit, and how it is run.

use std::time::Instant;

use crate::examples::Examples;
use crate::model::Model;
use crate::observer::Observer;
use crate::snapshot::Snapshot;

/// The rows of one fit, and how it is run.
#[must_use]
pub struct Training<'a> {
    pub(crate) examples: Examples<'a>,
    pub(crate) validation: Option<Examples<'a>>,
    pub(crate) observer: Option<&'a mut dyn Observer>,
    pub(crate) memory: u64,
    pub(crate) earlier: Option<Model>,
    pub(crate) snapshot: Option<Snapshot>,
    pub(crate) resampled: bool,
    pub(crate) deadline: Option<Instant>,
}

impl<'a> Training<'a> {
    /// Trains on these rows, and keeps every round.
    pub fn new<'e: 'a>(examples: Examples<'e>) -> Self {
        Self {
            examples: examples.reborrow(),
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
        self.validation = Some(examples.reborrow());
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
    /// settings but for their number of rounds. The result is that of an unbroken fit.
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
