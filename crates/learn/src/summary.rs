//! What a model holds, and how its fit went.

use std::fmt;

use genboost_boost::Score;
use serde::{Deserialize, Serialize};

use crate::assess::{Baseline, Misses};
use crate::decide::{CalibrationSummary, Threshold};
use crate::recipe::Options;
use crate::repeated_id::RepeatedId;
use crate::times::LastTime;
use crate::words::scores;

/// What a model holds, and how it was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The fit's options.
    pub options: Options,
    /// The rows that it was trained on, less any without a weight.
    pub rows: usize,
    /// The rows that validated.
    pub held_out_rows: usize,
    /// The score on those rows, each by the members that did not train on it. They also chose the
    /// rounds and the weights, so this is no test score. Numbers are in standard deviations.
    pub validation: Option<Score>,
    /// The comparison with the commonest class: on the same rows, or without `validation` on a
    /// sample of the training rows. Numbers have none.
    pub baseline: Option<Baseline>,
    /// For each output of numbers, the comparison with the mean on those rows, in its own units.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub misses: Vec<Misses>,
    /// Whether the time limit or a monitor ended the fit.
    pub cut_short: bool,
    /// The families in the blend. With none, every row gets the classes' frequencies, or the mean.
    pub families: Vec<FamilySummary>,
    /// The ROC AUC on the validation rows, if the fit had a class of interest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roc_auc: Option<f64>,
    /// The column whose groups no split parted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_column: Option<String>,
    /// The column that put the rows in order, and where they ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_time: Option<LastTime>,
    /// A column that should perhaps have been given as the groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated_id: Option<RepeatedId>,
    /// The class of interest, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<usize>,
    /// The threshold that it decides by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Threshold>,
    /// The rows that its guarantees rest on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<CalibrationSummary>,
}

/// One family of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FamilySummary {
    /// Its name, such as `network` or `deep trees`.
    pub name: String,
    /// The models whose scores are averaged.
    pub members: usize,
    /// The most blocks or trees with which a member predicts.
    pub rounds: usize,
    /// The width of a network's first block.
    pub width: Option<usize>,
    /// The trained values in all members.
    pub parameters: usize,
    /// Its share of the blend, from 0 to 1.
    pub share: f64,
    /// Its own calibrated score on the held-out rows.
    pub validation: Option<Score>,
}

/// A point on a family's learning curve: the mean over its members, before calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RoundScore {
    /// The family, such as `network` or `deep trees`.
    pub family: String,
    /// The blocks or trees so far.
    pub round: usize,
    /// Whether these are the members that train on all rows, once the rounds are chosen.
    pub refit: bool,
    /// The score on the training rows, or on 256 of them if the time limit cut the round short.
    pub train: Score,
    /// The same on the held-out rows, if there are any.
    pub validation: Option<Score>,
}

impl fmt::Display for RoundScore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = if self.refit { " on all rows" } else { "" };
        let (family, scores) = (&self.family, scores(self.train, self.validation));
        write!(out, "{family}{rows}, round {}: {scores}", self.round)
    }
}
