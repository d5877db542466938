//! Partial dependence: the mean prediction when one column is set to the same value in every row.

use genboost_boost::Task;
use ndarray::Axis;
use serde::Serialize;

use crate::dataset::Features;
use crate::encode::{Encoded, Kind};
use crate::error::Result;
use crate::model::Model;
use crate::split::shuffled;

/// The rows that supply the values, and those of them that are predicted with each.
const SAMPLE_ROWS: usize = 5000;
const PREDICTED_ROWS: usize = 300;
/// The quantiles that are tried of a number, and the most categories.
const QUANTILES: usize = 16;
const MOST_LEVELS: usize = 8;
/// A category that fewer rows have is not shown.
const LEAST_LEVEL_ROWS: usize = 10;

/// How the prediction follows one column. This describes the model, and not cause and effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// The column.
    pub column: String,
    /// What it holds.
    pub kind: Kind,
    /// Quantiles of a number or date from low to high, or else the commonest categories.
    pub points: Vec<EffectPoint>,
}

/// The mean prediction at one value of a column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EffectPoint {
    /// The value as text.
    pub label: String,
    /// As a number, or a date in days since 1970. A category has none.
    pub value: Option<f64>,
    /// The mean probability of each class, or the mean of each output.
    pub means: Vec<f64>,
}

impl Model {
    /// The effect of one `column`, over a sample of the rows. `None` for text, for a column that the
    /// model does not read, and for one with fewer than two values to show.
    pub fn effect(&self, features: &Features, column: &str) -> Result<Option<Effect>> {
        let mut sample = shuffled(features.rows(), 0);
        sample.truncate(SAMPLE_ROWS);
        let rows = Encoded::new(&self.encoder, &features.select(&sample)?)?;
        let mut order = Vec::from_iter(0..rows.rows());
        let Some((kind, keys)) = rows.keys_of(column, &order) else {
            return Ok(None);
        };
        let predicted = Vec::from_iter(0..rows.rows().min(PREDICTED_ROWS));
        order.retain(|&row| keys[row].is_finite());
        order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let mut donors = match kind {
            Kind::Text | Kind::Sparse => Vec::new(),
            Kind::Category => (order.chunk_by(|&a, &b| keys[a] == keys[b]))
                .filter_map(|level| level.get(LEAST_LEVEL_ROWS - 1).copied())
                .take(MOST_LEVELS)
                .collect(),
            _ => (0..QUANTILES)
                .filter_map(|part| {
                    order
                        .get((2 * part + 1) * order.len() / (2 * QUANTILES))
                        .copied()
                })
                .collect(),
        };
        donors.dedup_by_key(|row| keys[*row]);
        let point = |&donor: &usize| {
            let altered = rows.gathered(predicted.len(), |_, name| match name == column {
                true => vec![donor; predicted.len()],
                false => predicted.clone(),
            });
            let answers = match self.task() {
                Task::Classes(_) => self.probabilities_of(&altered, &predicted)?.mapv(f64::from),
                Task::Numbers(_) => self.numbers_of(&altered)?,
            };
            Ok(EffectPoint {
                label: self.encoder.spell(column, keys[donor]),
                value: (kind != Kind::Category).then_some(keys[donor]),
                means: (answers / predicted.len() as f64)
                    .sum_axis(Axis(0))
                    .to_vec(),
            })
        };
        let points = donors.iter().map(point).collect::<Result<Vec<_>>>()?;
        Ok((points.len() > 1).then(|| Effect {
            column: column.to_owned(),
            kind,
            points,
        }))
    }
}
