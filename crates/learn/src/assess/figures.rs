//! An evaluation of either task, and the few measures that sum it up.

use serde::Serialize;

use super::evaluation::Evaluation;
use super::interval::Figure;
use super::residuals::NumberEvaluation;
use super::slices::Slice;
use crate::error::{Error, Result};
use crate::words::{number, percent};

/// A model's figures on labelled rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "there is one for each file")]
pub enum Figures {
    /// For classes.
    Classes(Evaluation),
    /// For a number.
    Numbers(NumberEvaluation),
}

/// A way to sum up how good a model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the evaluations' fields define them")]
pub enum Measure {
    Accuracy,
    BalancedAccuracy,
    RocAuc,
    AveragePrecision,
    BrierScore,
    LogLoss,
    Rmse,
    Mae,
    RSquared,
}

impl Measure {
    /// What it is called.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "Accuracy",
            Self::BalancedAccuracy => "Balanced accuracy",
            Self::RocAuc => "ROC AUC",
            Self::AveragePrecision => "Average precision",
            Self::BrierScore => "Brier score",
            Self::LogLoss => "Log loss",
            Self::Rmse => "RMSE",
            Self::Mae => "MAE",
            Self::RSquared => "R²",
        }
    }

    /// A value of it as text.
    pub fn spell(self, value: f64) -> String {
        match self {
            Self::Accuracy | Self::BalancedAccuracy => percent(value),
            Self::Rmse | Self::Mae => number(value),
            _ if value.abs() >= 1e6 => number(value),
            _ => format!("{value:.4}"),
        }
    }
}

impl TryFrom<Figures> for Evaluation {
    type Error = Error;

    fn try_from(figures: Figures) -> Result<Self> {
        match figures {
            Figures::Classes(figures) => Ok(figures),
            Figures::Numbers(_) => Err(genboost_boost::Error::NotClasses.into()),
        }
    }
}

impl TryFrom<Figures> for NumberEvaluation {
    type Error = Error;

    fn try_from(figures: Figures) -> Result<Self> {
        match figures {
            Figures::Numbers(figures) => Ok(figures),
            Figures::Classes(_) => Err(Error::NotNumbers),
        }
    }
}

/// Evaluates an expression for whichever evaluation `$figures` holds, as both have these fields.
macro_rules! either {
    ($figures:expr, $each:ident => $value:expr) => {
        match $figures {
            Figures::Classes($each) => $value,
            Figures::Numbers($each) => $value,
        }
    };
}

impl Figures {
    /// Those that these rows allow, the main one first.
    pub fn measures(&self) -> Vec<(Measure, Figure)> {
        use Measure::*;
        let figure = |value, interval, baseline| Figure {
            value,
            interval,
            baseline,
        };
        let measures = match self {
            Self::Classes(all) => {
                let interval = (all.brier_score.interval).map(|_| all.accuracy_interval);
                vec![
                    (
                        Accuracy,
                        Some(figure(all.accuracy, interval, all.baseline.accuracy)),
                    ),
                    (BalancedAccuracy, Some(all.balanced_accuracy)),
                    (RocAuc, all.roc_auc),
                    (AveragePrecision, all.average_precision),
                    (BrierScore, Some(all.brier_score)),
                    (
                        LogLoss,
                        Some(figure(all.log_loss, None, all.baseline_log_loss)),
                    ),
                ]
            }
            Self::Numbers(all @ NumberEvaluation { misses, .. }) => vec![
                (
                    Rmse,
                    Some(figure(misses.rmse, all.rmse_interval, misses.baseline_rmse)),
                ),
                (
                    Mae,
                    Some(figure(misses.mae, all.mae_interval, misses.baseline_mae)),
                ),
                (
                    RSquared,
                    (misses.r_squared).map(|share| figure(share, all.r_squared_interval, 0.0)),
                ),
            ],
        };
        (measures.into_iter())
            .filter_map(|(measure, figure)| Some((measure, figure?)))
            .collect()
    }

    /// The rows that were scored.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classes(all) => all.rows,
            Self::Numbers(all) => all.misses.rows,
        }
    }

    /// The groups that they came in, if they did.
    pub fn groups(&self) -> Option<usize> {
        either!(self, all => all.groups)
    }

    /// The error in each period, if the rows have times.
    pub fn periods(&self) -> &[Slice] {
        either!(self, all => &all.periods)
    }

    /// The rows that equal one that the model was trained on, if that could be checked.
    pub fn training_rows(&self) -> Option<usize> {
        either!(self, all => all.training_rows)
    }

    /// What was odd about the rows, and any reasons to doubt the model.
    pub fn warnings(&self) -> &[String] {
        either!(self, all => &all.warnings)
    }

    /// The same without the contents of any feature's cell.
    pub fn discreet_warnings(&self) -> &[String] {
        either!(self, all => &all.discreet_warnings)
    }

    /// Puts a warning before the others. In the format `{:#}` it must quote no cell.
    pub fn warn_first(&mut self, warning: impl std::fmt::Display) {
        either!(self, all => {
            all.warnings.insert(0, warning.to_string());
            all.discreet_warnings.insert(0, format!("{warning:#}"));
        });
    }

    pub(super) fn describe_rows(
        &mut self,
        groups: Option<usize>,
        periods: Vec<Slice>,
        seen: Option<usize>,
    ) {
        either!(self, all => (all.groups, all.periods, all.training_rows) = (groups, periods, seen));
    }

    /// For rows that no interval would be true of.
    pub(super) fn withhold_intervals(&mut self) {
        either!(&mut *self, all => all.periods.iter_mut().for_each(|period| period.interval = None));
        match self {
            Self::Classes(all) => {
                all.accuracy_interval = [0.0, 1.0];
                let always = [&mut all.balanced_accuracy, &mut all.brier_score];
                let ranked = all.roc_auc.iter_mut().chain(&mut all.average_precision);
                ranked
                    .chain(always)
                    .for_each(|figure| figure.interval = None);
            }
            Self::Numbers(all) => {
                (all.rmse_interval, all.mae_interval, all.r_squared_interval) = (None, None, None);
            }
        }
    }
}
