//! Training rows where there should be none.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The outcome of looking for training rows in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeakCheck {
    /// Chance explains the matches.
    Passed,
    /// It does not, but the caller vouched for the rows.
    Overruled,
    /// The model's [file of rows](crate::Model::rows_path) was not at hand.
    Unchecked,
}

/// More rows equal to training rows than chance explains. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// The rows of the file.
    pub rows: usize,
    /// Those that equal a training or validation row.
    pub seen: usize,
    /// About how many chance would explain. `None` if it explains each match, but the file is
    /// the training rows exactly.
    pub expected: Option<usize>,
}

impl fmt::Display for Leak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, seen, .. } = self;
        write!(
            out,
            "{seen} of the {rows} rows equal rows that the model was trained on or validated with, "
        )?;
        match self.expected {
            Some(expected) => write!(
                out,
                "where chance would explain about {expected}, going by how often rows repeat"
            ),
            None => write!(out, "and each stands exactly as often as it did there"),
        }
    }
}

impl Leak {
    /// The sentence for one into the rows that chose a threshold.
    pub(crate) fn of_threshold(&self) -> String {
        let Self { rows, seen, .. } = self;
        format!("{seen} of the {rows} rows equal rows that chose the model's threshold")
    }
}

/// Groups that shaped a model, where there should be none. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupLeak {
    /// The column of the groups.
    pub column: String,
    /// The groups of the file.
    pub groups: usize,
    /// Those that shaped the model.
    pub seen: usize,
}

impl fmt::Display for GroupLeak {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            column,
            groups,
            seen,
        } = self;
        write!(
            out,
            "the model was trained on, or tuned with, {seen} of these {groups} groups of {column:?}"
        )
    }
}
