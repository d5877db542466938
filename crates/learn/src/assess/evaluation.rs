//! How well probabilities match labels.

use serde::Serialize;

use super::baseline::Baseline;
use super::interval::Figure;
use super::ranking::{CalibrationBin, Ranking};
use super::slices::Slice;

/// A model's figures on labelled rows. Every row counts once.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows that were scored.
    pub rows: usize,
    /// The groups that they came in, if they did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<usize>,
    /// The rows whose prediction is wrong.
    pub errors: usize,
    /// The share of the rows whose prediction is right.
    pub accuracy: f64,
    /// Clopper and Pearson's 95% interval for the accuracy, or one that counts groups. It is 0 to 1
    /// where the other figures have none.
    pub accuracy_interval: [f64; 2],
    /// The comparison with always answering the commonest class of these rows.
    pub baseline: Baseline,
    /// The mean recall of the classes that these rows have.
    pub balanced_accuracy: Figure,
    /// The chance that a row of a class gets a higher probability of it than another row does. It is
    /// that of the class of interest, or else the mean over the classes, if there are up to 100.
    pub roc_auc: Option<Figure>,
    /// The mean precision at the thresholds that just flag each row of a class, likewise.
    pub average_precision: Option<Figure>,
    /// The mean squared error of the probabilities: of one for two classes, and else summed over all.
    pub brier_score: Figure,
    /// The mean of `-ln p`, where `p` is the probability of the true class.
    pub log_loss: f64,
    /// That of always answering these rows' class frequencies.
    pub baseline_log_loss: f64,
    /// The mean gap between confidence and accuracy over the bins of `calibration`, by rows.
    pub calibration_error: f64,
    /// Each class's figures, in the model's order.
    pub classes: Vec<ClassFigures>,
    /// `confusion[t][p]` rows of class `t` were predicted as `p`, in the order of `classes`.
    pub confusion: Vec<Vec<usize>>,
    /// The rows by the probability of their prediction, in ten equal bins. Empty ones are left out.
    pub calibration: Vec<CalibrationBin>,
    /// The rows in 20 equal bins of the margin, from -1 to 1. A margin is the probability of the
    /// true class less the highest other.
    pub margins: Vec<usize>,
    /// For the class of interest, if there is one, and some rows but not all are of it.
    pub ranking: Option<Ranking>,
    /// The error rate in each period, if the rows have times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<Slice>,
    /// The rows that equal one that the model was trained on, by chance or not. `None` without
    /// its [file of rows](crate::Model::rows_path).
    pub training_rows: Option<usize>,
    /// What was odd about the rows, and any reasons to doubt the model.
    pub warnings: Vec<String>,
    /// The same without the contents of any feature's cell, for a page that will be passed on.
    #[serde(skip)]
    pub discreet_warnings: Vec<String>,
}

/// One class's figures. A ratio is `None` where it would divide by zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// The class, as the training rows spelled it.
    pub label: String,
    /// The rows that belong to it.
    pub rows: usize,
    /// The share of its predictions that are right.
    pub precision: Option<f64>,
    /// The share of its rows that were found.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
}
