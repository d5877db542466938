//! The choices of a fit.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use genboost_learn::{Estimator, Monitor, Options, ThresholdRule};

use crate::checkpoint::Checkpoint;
use crate::compute::{Compute, default_memory};
use crate::data::Data;
use crate::table::{ReadOptions, Roles, TaskChoice};

const IMAGE_SIDE: usize = 32;

/// The rows that choose when to stop.
#[derive(Debug, Default)]
#[non_exhaustive]
pub enum Validation {
    /// A share that the recipe chooses.
    #[default]
    Auto,
    /// This share of each class. 0 keeps every round.
    Share(f64),
    /// These rows, which are not trained on.
    Rows(Box<Data>),
    /// The same, from a file or folder that is read as [`Model::read`](crate::Model::read) does.
    File(PathBuf, ReadOptions),
}

/// Something to tell the user, before training or about its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note<'a> {
    /// What was made of the rows, or how they will be trained on.
    Info(&'a str),
    /// Something that may be a mistake.
    Warning(&'a str),
}

/// A fit that is being set up. Only a table's target is required.
#[must_use]
pub struct Fit<'a> {
    pub(super) data: Data,
    pub(super) roles: Option<Roles>,
    pub(super) task: TaskChoice,
    pub(super) estimator: Estimator,
    pub(super) validation: Validation,
    pub(super) positive: Option<String>,
    pub(super) compute: Compute,
    pub(super) image_side: usize,
    pub(super) resume: Option<Checkpoint>,
    pub(super) checkpoint_path: Option<PathBuf>,
    pub(super) monitor: Option<&'a mut dyn Monitor>,
    pub(super) on_note: Box<dyn FnMut(Note) + 'a>,
}

impl<'a> Fit<'a> {
    /// A fit of these rows with the `tuned` recipe. It frees them once they are typed.
    pub fn new(data: Data) -> Self {
        Self {
            data,
            roles: None,
            task: TaskChoice::Auto,
            estimator: Estimator {
                memory: default_memory(),
                ..Estimator::default()
            },
            validation: Validation::Auto,
            positive: None,
            compute: Compute::default(),
            image_side: IMAGE_SIDE,
            resume: None,
            checkpoint_path: None,
            monitor: None,
            on_note: Box::new(|_| ()),
        }
    }

    /// Names the column that holds the classes or the numbers. All the others are features.
    pub fn target(self, column: &str) -> Self {
        self.roles(Roles::new(column))
    }

    /// Names the target, and also columns to ignore, to take as categories, or to weigh, group or
    /// order the rows by.
    pub fn roles(mut self, roles: Roles) -> Self {
        self.roles = Some(roles);
        self
    }

    /// Says whether the target holds classes or numbers, where its values would leave a doubt.
    pub fn task(mut self, task: TaskChoice) -> Self {
        self.task = task;
        self
    }

    /// Sets the recipe and the seed, and overrides the recipe's own choices.
    pub fn options(mut self, options: Options) -> Self {
        self.estimator.options = options;
        self
    }

    /// Sets the rows that choose when to stop.
    pub fn validation(mut self, validation: Validation) -> Self {
        self.validation = validation;
        self
    }

    /// Names the class of interest, which ROC AUC, thresholds and reasons are for.
    pub fn positive(mut self, class: &str) -> Self {
        self.positive = Some(class.to_owned());
        self
    }

    /// Gives the model a threshold for that class, which the validation rows may choose.
    pub fn threshold(mut self, rule: ThresholdRule) -> Self {
        self.estimator.threshold = Some(rule);
        self
    }

    /// Sets the engine, the device and the threads.
    pub fn compute(mut self, compute: Compute) -> Self {
        self.compute = compute;
        self
    }

    /// Trains within about this many bytes, in place of [`default_memory`].
    pub fn memory(mut self, bytes: u64) -> Self {
        self.estimator.memory = bytes;
        self
    }

    /// Ends after about this long, with the best model so far. Of images that would take most of
    /// that time to read, it trains on a sample.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.estimator.time_limit = Some(limit);
        self
    }

    /// Shrinks images to at most this many pixels each way, in place of 32.
    pub fn image_size(mut self, pixels: NonZero<usize>) -> Self {
        self.image_side = pixels.get();
        self
    }

    /// Goes on from a checkpoint of the same rows and options. Only `rounds` may differ.
    pub fn resume(mut self, checkpoint: Checkpoint) -> Self {
        self.resume = Some(checkpoint);
        self
    }

    /// Keeps a [`Checkpoint`] in this file as the fit goes on. It is as private as the rows.
    pub fn checkpoint_to(mut self, path: impl Into<PathBuf>) -> Self {
        self.checkpoint_path = Some(path.into());
        self
    }

    /// Reports progress, each round's scores and each checkpoint.
    pub fn monitor(mut self, monitor: &'a mut dyn Monitor) -> Self {
        self.monitor = Some(monitor);
        self
    }

    /// Reports what was made of the rows, and warns of columns and labels that look wrong, and of
    /// a model that is no good.
    pub fn on_note(mut self, listener: impl FnMut(Note) + 'a) -> Self {
        self.on_note = Box::new(listener);
        self
    }
}
