//! One run, from its written settings to its record.

mod baselines;
mod boost;
mod checkpoint;
mod context;
mod job;
mod recipe;
mod resources;
mod tuned;

use genboost_baselines::XgBoost;
use serde_json::Value;

pub use self::job::{Job, Setup};
pub use self::recipe::{Recipe, Trees};
pub use self::resources::Resources;
use crate::study::record::RoundScore;
use crate::study::run::Learner;

/// What a fit adds to its record.
#[derive(Default)]
struct Outcome {
    scores: Vec<RoundScore>,
    engine: String,
    full_settings: Value,
    diverged: Option<usize>,
    resumed_after: Option<usize>,
    note: Option<String>,
}

/// Why a learner cannot run on this machine.
pub struct Absent {
    /// For the tables.
    pub reason: &'static str,
    /// For the user.
    pub advice: String,
}

pub fn absent(learner: Learner) -> Option<Absent> {
    match learner {
        Learner::Boost | Learner::AdaBoost | Learner::Tuned => None,
        Learner::XgBoost => XgBoost::version().err().map(|error| Absent {
            reason: "XGBoost is not available",
            advice: error.to_string(),
        }),
    }
}
