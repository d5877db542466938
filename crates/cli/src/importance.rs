//! Permutation importance: what is lost when one column is shuffled among the rows.

use ndarray::{Array2, Axis, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::data::Data;
use crate::error::Result;
use crate::evaluation::{likeliest, log_loss};
use crate::model::Model;

/// About this many predictions are made in all, so a wide table is sampled more thinly.
const PREDICTIONS: usize = 200_000;
const LEAST_ROWS: usize = 200;
const MOST_ROWS: usize = 5_000;

/// How much a model leans on each column.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
    pub fn importance(&self, data: &Data) -> Result<Importance> {
        let Some(sources) = self.encoder().map(|encoder| encoder.sources()) else {
            let columns = Vec::new();
            return Ok(Importance { rows: 0, columns });
        };
        let labelled = self.encoding.labelled(data)?;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut sample = Vec::from_iter(0..labelled.labels.len());
        sample.shuffle(&mut rng);
        sample.truncate((PREDICTIONS / sources.len().max(1)).clamp(LEAST_ROWS, MOST_ROWS));
        let rows = sample.len();

        let figures = |features: &Array2<f32>| -> Result<(f64, f64)> {
            let (mut loss, mut right) = (0.0, 0.0);
            for (row, &index) in self
                .probabilities(features.view())?
                .outer_iter()
                .zip(&sample)
            {
                loss += log_loss(row[labelled.labels[index]]);
                right += f64::from(likeliest(row) == labelled.labels[index]);
            }
            Ok((loss / rows as f64, right / rows as f64))
        };
        let mut features = labelled.features.select(Axis(0), &sample);
        let (loss, accuracy) = figures(&features)?;

        let mut order = Vec::from_iter(0..rows);
        let mut columns = Vec::new();
        for source in sources {
            // A column's encoded numbers move together, so each row stays a possible one.
            let place = s![.., source.outputs.clone()];
            let original = features.slice(place).to_owned();
            order.shuffle(&mut rng);
            (features.slice_mut(place)).assign(&original.select(Axis(0), &order));
            let (shuffled_loss, shuffled_accuracy) = figures(&features)?;
            features.slice_mut(place).assign(&original);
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
