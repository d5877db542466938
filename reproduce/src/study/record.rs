//! What a finished run leaves behind.

use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::machine::Hardware;
use crate::store::records::Stored;

/// One finished run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub id: String,
    pub scale: String,
    pub reduced: bool,
    /// Whether the data is not the paper's: a stand-in, or files that are not the publisher's.
    pub stand_in: bool,
    pub run: Run,
    /// The run's settings with the defaults that the library filled in.
    pub full_settings: serde_json::Value,
    pub trained_rows: usize,
    pub scored_rows: usize,
    /// On the hold-out for a search run, on the test rows for a final one.
    pub scores: Vec<RoundScore>,
    /// The round in which the loss stopped being finite. `scores` has those before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diverged: Option<usize>,
    /// The rounds that were read from a checkpoint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumed_after: Option<usize>,
    /// Anything else that a reader of the scores should know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub version: String,
    /// Absent if the binary was not built in a git checkout.
    pub commit: Option<String>,
    pub engine: String,
    pub threads: usize,
    pub hardware: Hardware,
    /// RFC 3339 in UTC, which sorts as text.
    pub finished: String,
    /// Training and scoring, without loading the data.
    pub seconds: f64,
    /// The process's largest resident size, where the system tells it.
    pub peak_memory_bytes: Option<u64>,
}

/// How well the model cut after `round` predicts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoundScore {
    /// Counted from 1.
    pub round: usize,
    /// In percent.
    pub accuracy: f64,
    /// The accuracy on the rows that it trained on, where the learner tells it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub train: Option<f64>,
}

impl RoundScore {
    /// From the share of rows that are right. Six decimals tell apart a hundred million rows.
    pub fn new(round: usize, share: f64) -> Self {
        Self {
            round,
            accuracy: (share * 1e8).round() / 1e6,
            train: None,
        }
    }

    pub fn with_train(self, share: f64) -> Self {
        let train = Some((share * 1e4).round() / 1e2);
        Self { train, ..self }
    }
}

impl Record {
    /// The most accurate round, and the earliest of equals. Only for search runs: to take it
    /// from a final run would be to choose on the test rows.
    pub fn best(&self) -> Option<RoundScore> {
        let scores = self.scores.iter().copied();
        scores.reduce(|best, next| {
            if next.accuracy > best.accuracy {
                next
            } else {
                best
            }
        })
    }

    /// The score of the whole model.
    pub fn last(&self) -> Option<RoundScore> {
        self.scores.last().copied()
    }
}

impl Stored for Record {
    /// Fields may be added, with defaults, within a format.
    const FORMAT: u32 = 1;

    /// Whether the record is of the run that it claims, and has scores that can be true.
    fn is_sound(&self) -> bool {
        let possible = |s: &RoundScore| s.round > 0 && (0.0..=100.0).contains(&s.accuracy);
        let ended = !self.scores.is_empty() || self.diverged.is_some();
        self.id == self.run.id() && ended && self.scores.iter().all(possible)
    }

    /// A line for each field, so that a record is small and still reads well in a diff.
    fn to_text(&self) -> serde_json::Result<String> {
        let fields: serde_json::Map<_, _> = serde_json::from_value(serde_json::to_value(self)?)?;
        let lines = fields
            .iter()
            .map(|(name, value)| format!("  \"{name}\": {value}"));
        Ok(format!(
            "{{\n{}\n}}\n",
            lines.collect::<Vec<_>>().join(",\n")
        ))
    }
}
