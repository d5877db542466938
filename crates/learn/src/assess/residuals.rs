//! How predicted numbers miss: in all, by their own size, and as a histogram.

use serde::Serialize;

use super::interval::{factors, log_influences, of_mean_size};
use super::misses::Misses;
use super::slices::Slice;
use crate::draws::Draws;

/// The rows are sorted into up to so many bands, each of at least so many rows.
const MOST_BANDS: usize = 20;
const LEAST_BAND_ROWS: usize = 10;
const BINS: usize = 30;
/// One in so many residuals at each end may lie outside the histogram's range.
const ROWS_PER_STRAY: usize = 200;

/// A model's figures on rows with a number. Every row counts once. A residual is the true value
/// less the prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NumberEvaluation {
    /// The errors, and those of always answering the mean.
    #[serde(flatten)]
    pub misses: Misses,
    /// The groups that the rows came in, if they did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<usize>,
    /// A 95% interval for the RMSE, which counts any groups. It is too short if rare misses are huge.
    pub rmse_interval: Option<[f64; 2]>,
    /// The same for the mean absolute error.
    pub mae_interval: Option<[f64; 2]>,
    /// The same for R².
    pub r_squared_interval: Option<[f64; 2]>,
    /// The mean absolute error in each period, if the rows have times.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub periods: Vec<Slice>,
    /// The rows in bands of about equal numbers, from the lowest predictions to the highest.
    pub bands: Vec<ResidualBand>,
    /// The rows in equal bins of the residual. The first and the last also hold those beyond them.
    pub residuals: Vec<ResidualBin>,
    /// The rows that equal one that the model was trained on, by chance or not. `None` without
    /// its [file of rows](crate::Model::rows_path).
    pub training_rows: Option<usize>,
    /// What was odd about the rows, and any reasons to doubt the model.
    pub warnings: Vec<String>,
    /// The same without the contents of any feature's cell, for a page that will be passed on.
    #[serde(skip)]
    pub discreet_warnings: Vec<String>,
}

/// Rows with about the same prediction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ResidualBand {
    /// How many there are.
    pub rows: usize,
    /// Their mean prediction.
    pub prediction: f64,
    /// Their mean residual.
    pub residual: f64,
    /// A tenth of their residuals lie below the first, and a tenth above the second.
    pub deciles: [f64; 2],
}

/// Rows with about the same residual.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ResidualBin {
    /// How many there are.
    pub rows: usize,
    /// Where the bin starts and ends.
    pub span: [f64; 2],
}

impl NumberEvaluation {
    /// From the true value and the prediction of at least one row.
    pub(super) fn new(mut answers: Vec<(f64, f64)>, draws: &Draws) -> Self {
        let weighted = Vec::from_iter(answers.iter().map(|&(truth, found)| (truth, found, 1.0)));
        let misses = Misses::of_draws(&weighted, draws);
        let errors = Vec::from_iter(answers.iter().map(|&(truth, found)| distance(truth, found)));
        let deviations = Vec::from_iter(answers.iter().map(|row| distance(row.0, misses.mean)));
        let squares = log_influences(&errors, 2);
        let of_ratio =
            (squares.iter().zip(log_influences(&deviations, 2))).map(|(own, all)| own - all);
        let r_squared_interval = (misses.r_squared.zip(factors(draws, of_ratio)))
            .map(|(share, [low, high])| [high, low].map(|factor| 1.0 - (1.0 - share) * factor));
        let rmse_interval =
            factors(draws, squares).map(|ends| ends.map(|factor| misses.rmse * factor.sqrt()));
        answers.sort_by(|a, b| a.1.total_cmp(&b.1));
        let rows = answers.len();
        let bands = (rows / LEAST_BAND_ROWS).clamp(1, MOST_BANDS);
        let edge = |band: usize| band * rows / bands;
        Self {
            misses,
            groups: None,
            rmse_interval,
            mae_interval: of_mean_size(&errors, draws).1,
            r_squared_interval,
            periods: Vec::new(),
            bands: (0..bands)
                .map(|at| band(&answers[edge(at)..edge(at + 1)]))
                .collect(),
            residuals: histogram(&sorted_residuals(&answers)),
            training_rows: None,
            warnings: Vec::new(),
            discreet_warnings: Vec::new(),
        }
    }
}

/// How far a prediction is from the truth. It is always finite.
pub(crate) fn distance(truth: f64, found: f64) -> f64 {
    (truth - found).abs().min(f64::MAX)
}

fn sorted_residuals(answers: &[(f64, f64)]) -> Vec<f64> {
    let residual = |(truth, found): &(f64, f64)| (truth - found).clamp(f64::MIN, f64::MAX);
    let mut residuals = Vec::from_iter(answers.iter().map(residual));
    residuals.sort_by(f64::total_cmp);
    residuals
}

fn band(answers: &[(f64, f64)]) -> ResidualBand {
    let (residuals, rows) = (sorted_residuals(answers), answers.len());
    ResidualBand {
        rows,
        prediction: answers.iter().map(|answer| answer.1 / rows as f64).sum(),
        residual: residuals
            .iter()
            .map(|residual| residual / rows as f64)
            .sum(),
        deciles: [residuals[rows / 10], residuals[rows - 1 - rows / 10]],
    }
}

fn histogram(sorted: &[f64]) -> Vec<ResidualBin> {
    let strays = sorted.len() / ROWS_PER_STRAY;
    let (low, high) = (sorted[strays], sorted[sorted.len() - 1 - strays]);
    let width = high / BINS as f64 - low / BINS as f64;
    let bin = |index: usize| ResidualBin {
        rows: 0,
        span: [index, index + 1].map(|edge| low + width * edge as f64),
    };
    let mut bins = Vec::from_iter((0..BINS).map(bin));
    for residual in sorted {
        bins[(((residual - low) / width) as usize).min(BINS - 1)].rows += 1;
    }
    bins
}
