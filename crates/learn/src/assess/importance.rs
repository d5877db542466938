//! Permutation importance: what is lost when one column is shuffled among the rows.

use genboost_boost::Task;
use ndarray::Axis;
use serde::Serialize;

use super::misses::Misses;
use super::tally::log_loss;
use crate::dataset::Dataset;
use crate::encode::Encoded;
use crate::error::Result;
use crate::model::Model;
use crate::split::shuffled;

/// About this many predictions are made in all, so a wide table is sampled more thinly.
const PREDICTIONS: usize = 200_000;
const LEAST_ROWS: usize = 200;
const MOST_ROWS: usize = 5_000;

/// How much a model leans on each column.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// The size of the random sample of rows on which it was measured.
    pub rows: usize,
    /// The columns that the model reads, the most important first. Images have none.
    pub columns: Vec<ColumnImportance>,
}

/// The harm done by shuffling one column. Columns that can stand in for each other hide theirs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnImportance {
    /// The column.
    pub name: String,
    /// The rise of the log loss. Numbers have none, and it is NaN.
    #[serde(skip_serializing_if = "is_nan")]
    pub log_loss_rise: f64,
    /// The fall of the accuracy, likewise.
    #[serde(skip_serializing_if = "is_nan")]
    pub accuracy_fall: f64,
    /// For numbers, the rise of the root of the mean squared error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rmse_rise: Option<f64>,
}

fn is_nan(value: &f64) -> bool {
    value.is_nan()
}

impl ColumnImportance {
    /// The rise of whichever loss the model has.
    pub fn loss_rise(&self) -> f64 {
        self.rmse_rise.unwrap_or(self.log_loss_rise)
    }
}

impl Model {
    /// Shuffles each column in turn, in a sample of the labelled rows.
    pub fn importance(&self, dataset: &Dataset) -> Result<Importance> {
        let (all, sources) = (self.labelled(dataset)?, self.encoder.groups());
        let mut sample = shuffled(all.rows(), 0);
        sample.truncate(match sources.len() {
            0 => 0,
            columns => (PREDICTIONS / columns).clamp(LEAST_ROWS, MOST_ROWS),
        });
        let (rows, encoded) = (sample.len(), all.select(&sample));
        let has_numbers = matches!(self.task(), Task::Numbers(_));

        let figures = |encoded: &Encoded| -> Result<(f64, f64)> {
            let Ok(labels) = dataset.target.labels() else {
                let truths = dataset.numbers.select(Axis(0), &sample);
                let answers = truths.iter().zip(self.numbers_of(encoded)?);
                let misses = Misses::new(answers.map(|(&truth, found)| (truth, found, 1.0)));
                return Ok((misses.rmse, f64::NAN));
            };
            let (mut loss, mut right) = (0.0, 0.0);
            let probabilities = self.probabilities_of(encoded, &Vec::from_iter(0..rows))?;
            let classes = self.decide(probabilities.view());
            for ((row, class), &index) in probabilities.outer_iter().zip(classes).zip(&sample) {
                loss += log_loss(row[labels[index]]);
                right += f64::from(class == labels[index]);
            }
            Ok((loss / rows as f64, right / rows as f64))
        };
        let ((loss, accuracy), mut columns) = (figures(&encoded)?, Vec::new());
        for (seed, source) in (1..).zip(sources) {
            let reordered = encoded.with_reordered(source, &shuffled(rows, seed));
            let (shuffled_loss, shuffled_accuracy) = figures(&reordered)?;
            let rise = shuffled_loss - loss;
            columns.push(ColumnImportance {
                name: source.to_owned(),
                log_loss_rise: if has_numbers { f64::NAN } else { rise },
                accuracy_fall: accuracy - shuffled_accuracy,
                rmse_rise: has_numbers.then_some(rise),
            });
        }
        columns.sort_by(|a, b| b.loss_rise().total_cmp(&a.loss_rise()));
        Ok(Importance { rows, columns })
    }
}
