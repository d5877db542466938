//! A run is one fit. It is described completely by a [`Run`], and named by that value's hash.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use genboost_data::Scaling;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Settings as an experiment spells them. The libraries' defaults are left out, so that a
/// setting added to a library does not rename the runs that never mention it.
pub type Written = BTreeMap<String, Value>;

/// The setting that every learner counts its rounds in, and that the hold-out chooses.
const ROUNDS: &str = "rounds";

/// The settings that ask for a scaling, in place of the data set's own.
pub const SCALINGS: [(&str, Scaling); 2] = [
    ("standardize", Scaling::Standard),
    ("min_max", Scaling::MinMax),
];

/// The scaling that `settings` ask for, if any.
pub fn written_scaling(settings: &Written) -> Result<Option<Scaling>> {
    let mut chosen = None;
    for (name, scaling) in SCALINGS {
        let is_on = settings.get(name).map_or(Some(false), Value::as_bool);
        if is_on.with_context(|| format!("`{name}` must be true or false"))? {
            ensure!(
                chosen.replace(scaling).is_none(),
                "`standardize` and `min_max` exclude each other"
            );
        }
    }
    Ok(chosen)
}

/// The family of models that a method belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Learner {
    Boost,
    AdaBoost,
    XgBoost,
    /// The library's own recipe, which validates inside the rows that it is given.
    Tuned,
}

impl Learner {
    /// Whether its networks are the paper's, with convolutional blocks where the paper has them.
    pub fn has_paper_blocks(self) -> bool {
        matches!(self, Self::Boost | Self::AdaBoost)
    }
}

/// The two steps of the paper's protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Trains on 80% of the training rows and scores the other 20%.
    Search,
    /// Trains on all training rows and scores the test rows.
    Final,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Search => "search",
            Self::Final => "final",
        })
    }
}

/// Upper limits on the rows that a run uses. Without one, it uses them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowLimits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train_rows: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_rows: Option<usize>,
}

/// All that decides a fit's result, up to rounding. Threads and device are not part of it.
///
/// A field added here must be skipped when it has its default, or every stored run is renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub dataset: String,
    pub data_checksum: String,
    pub limits: RowLimits,
    /// The method, not the row: `dense-zero` is `dense` with a setting.
    pub method: String,
    pub learner: Learner,
    pub settings: Written,
    pub stage: Stage,
    pub seed: u64,
}

impl Run {
    /// The first 64 bits of the SHA-256 of this run as JSON with sorted keys, in hexadecimal.
    pub fn id(&self) -> String {
        let mut canonical = json!(self);
        canonical.sort_all_objects();
        let digest = Sha256::digest(canonical.to_string());
        hex::encode(&digest[..8])
    }

    /// The final fit that follows when this candidate wins, at round `rounds` if that was chosen.
    pub fn to_final(&self, rounds: Option<usize>, seed: u64) -> Self {
        let mut run = self.clone();
        (run.stage, run.seed) = (Stage::Final, seed);
        if let Some(rounds) = rounds {
            run.settings.insert(ROUNDS.to_owned(), rounds.into());
        }
        run
    }
}
