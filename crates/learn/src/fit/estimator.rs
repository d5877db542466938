//! All that a user decides about a fit.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use genboost_boost::Engine;

use super::precision::Precision;
use crate::checkpoint::Checkpoint;
use crate::dataset::Dataset;
use crate::decide::ThresholdRule;
use crate::recipe::Options;

/// The choices of a fit, and what it may use. Fill what you leave out with `..Estimator::default()`.
///
/// The model is a function of the rows, the options, the validation, the engine and its precision.
/// `memory` and `resume` do not change it, and `threads` does so only by the rounding in a lone
/// network.
#[derive(Clone, Debug)]
pub struct Estimator {
    /// The recipe, the seed, and any choices taken away from the recipe.
    pub options: Options,
    /// The rows that stop the rounds and calibrate the probabilities.
    pub validation: Validation,
    /// The class of interest, counted from 0, in place of the [usual one](crate::Model::positive).
    pub positive: Option<usize>,
    /// How to set a threshold for that class, on the validation rows. A precision that is out of
    /// their reach gets the nearest threshold, and one of the model's [doubts](crate::Model::doubts).
    pub threshold: Option<ThresholdRule>,
    /// What trains the networks, which then take turns. By default the CPU engine does, and the
    /// members of a blend train side by side.
    pub engine: Option<Arc<dyn Engine>>,
    /// The arithmetic of the default engine.
    pub precision: Precision,
    /// By default, every core that the process may use.
    pub threads: usize,
    /// The bytes to stay within, the rows included, by training fewer members at once and
    /// computing features again. A fit that cannot is refused at the start, with an amount that suffices.
    pub memory: u64,
    /// Training ends after about this long, and the model is made of what there is.
    pub time_limit: Option<Duration>,
    /// Skips the training that this holds. It must be of the same rows, validation and options,
    /// but for [`Options::rounds`].
    pub resume: Option<Checkpoint>,
}

/// The rows that stop the rounds and calibrate the probabilities.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Validation {
    /// The recipe's choice: cross-validation for a small table, a share of a large one.
    #[default]
    Auto,
    /// This share of each class, but never a class's last row; or of the groups; or the latest. With 0 there is one network,
    /// which keeps every round and is not calibrated.
    Share(f64),
    /// These rows, which are never trained on.
    Rows(Box<Dataset>),
}

impl Validation {
    pub(super) fn given_rows(&self) -> usize {
        match self {
            Self::Rows(given) => given.target.rows(),
            _ => 0,
        }
    }
}

impl Default for Estimator {
    fn default() -> Self {
        Self {
            options: Options::default(),
            validation: Validation::Auto,
            positive: None,
            threshold: None,
            engine: None,
            precision: Precision::Auto,
            threads: thread::available_parallelism().map_or(1, NonZero::get),
            memory: u64::MAX,
            time_limit: None,
            resume: None,
        }
    }
}
