//! Permutation importance: what is lost when one column is shuffled among the rows.

use genboost_boost::best_class;
use serde::Serialize;

use super::evaluation::log_loss;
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
    /// The rise of the log loss.
    pub log_loss_rise: f64,
    /// The fall of the accuracy.
    pub accuracy_fall: f64,
}

impl Model {
    /// Shuffles each column in turn, in a sample of the labelled rows.
    pub fn importance(&self, dataset: &Dataset) -> Result<Importance> {
        let ((all, labels), sources) = (self.labelled(dataset)?, self.encoder.sources());
        let mut sample = shuffled(all.rows(), 0);
        sample.truncate(match sources.len() {
            0 => 0,
            columns => (PREDICTIONS / columns).clamp(LEAST_ROWS, MOST_ROWS),
        });
        let (rows, encoded) = (sample.len(), all.select(&sample));

        let figures = |encoded: &Encoded| -> Result<(f64, f64)> {
            let (mut loss, mut right) = (0.0, 0.0);
            let probabilities = self.responses(encoded, &Vec::from_iter(0..rows))?;
            for (row, &index) in probabilities.outer_iter().zip(&sample) {
                loss += log_loss(row[labels[index]]);
                right += f64::from(best_class(row) == labels[index]);
            }
            Ok((loss / rows as f64, right / rows as f64))
        };
        let ((loss, accuracy), mut columns) = (figures(&encoded)?, Vec::new());
        for (seed, source) in (1..).zip(sources) {
            let reordered = encoded.with_reordered(&source.name, &shuffled(rows, seed));
            let (shuffled_loss, shuffled_accuracy) = figures(&reordered)?;
            columns.push(ColumnImportance {
                name: source.name,
                log_loss_rise: shuffled_loss - loss,
                accuracy_fall: accuracy - shuffled_accuracy,
            });
        }
        columns.sort_by(|a, b| b.log_loss_rise.total_cmp(&a.log_loss_rise));
        Ok(Importance { rows, columns })
    }
}
