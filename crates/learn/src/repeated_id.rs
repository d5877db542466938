//! A column that looks like the id of a group of rows, which the fit was not told of.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::words::{number, percent};

/// A column whose held-out groups score clearly worse than held-out rows. The scores are those of
/// quick trees on a sample of the training rows, not the model's. It displays as a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RepeatedId {
    /// The column.
    pub column: String,
    /// On rows whose group has others in training.
    pub on_rows: ProbeScore,
    /// On the same rows, with their whole group held out.
    pub on_groups: ProbeScore,
}

/// How quick trees did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProbeScore {
    /// Numbers have none.
    pub accuracy: Option<f64>,
    /// The log loss, or for numbers the RMSE.
    pub loss: f64,
}

impl fmt::Display for ProbeScore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.accuracy {
            Some(accuracy) => write!(
                out,
                "accuracy {} (log loss {:.3})",
                percent(accuracy),
                self.loss
            ),
            None => write!(out, "RMSE {}", number(self.loss)),
        }
    }
}

impl fmt::Display for RepeatedId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            column,
            on_rows,
            on_groups,
        } = self;
        write!(
            out,
            "{column:?} looks like a repeated id: quick trees on a sample of the training rows had {on_rows} on held-out rows, \
             but {on_groups} on held-out groups of it; if the model is for new groups, fit it with --group"
        )
    }
}
