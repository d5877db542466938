//! Certificates, from rows that training never saw.
//!
//! A row that equals a training row may be a leak or a coincidence, and nothing in it says which.
//! So all such rows are left out. The rest are a fair sample of the rows unlike any training row,
//! and the certificate is about those. Far more matches than chance explains mean that the wrong
//! file was given, and it is refused.

use genboost_boost::{Certificate, Evidence};
use ndarray::{ArrayView1, Axis};
use serde::Serialize;

use crate::data::Data;
use crate::error::{Error, Result};
use crate::fingerprints::Fingerprints;
use crate::model::Model;

/// A bound on a model's error rate on new rows, other than copies of its training rows.
///
/// It holds if the rows were drawn independently from the source that new rows will come from,
/// and played no part in choosing the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Certified {
    /// The least of the certificate's bounds.
    pub error_bound: f64,
    /// The rows that were left out because they equal a training or validation row.
    pub left_out: usize,
    /// The counted rows that equal another counted row. They must be separate draws, not copies.
    pub repeated: usize,
    /// Each bound that holds, and why the others do not.
    #[serde(flatten)]
    pub certificate: Certificate,
    /// What was odd about the rows.
    pub warnings: Vec<String>,
}

impl Model {
    /// Bounds the error rate. The chance that the bound is false is at most `delta`.
    pub fn certify(&self, data: &Data, delta: f64) -> Result<Certified> {
        let rows = self.encoding.labelled(data)?;
        let all = rows.labels.len();
        let is_new = |&row: &usize| !self.trained_on.contains(rows.fingerprints[row]);
        let new = Vec::from_iter((0..all).filter(is_new));
        let left_out = all - new.len();
        check_matches(&self.trained_on, left_out, all)?;

        let probabilities = self.probabilities(rows.features.view())?;
        let labels = ArrayView1::from(&rows.labels).select(Axis(0), &new);
        let evidence =
            Evidence::of_scores(probabilities.select(Axis(0), &new).view(), labels.view());
        let certificate = evidence?.certify(delta)?;
        Ok(Certified {
            error_bound: certificate.best().map_or(1.0, |claim| claim.value),
            left_out,
            repeated: Fingerprints::new(new.iter().map(|&row| rows.fingerprints[row])).twins(),
            certificate,
            warnings: rows.warnings,
        })
    }
}

/// Refuses `seen` matches among `rows` if chance cannot explain them, or if no row is left.
fn check_matches(trained_on: &Fingerprints, seen: usize, rows: usize) -> Result<()> {
    // A new row matches about as often as a training row matches one of the others.
    let per_training_row = rows as f64 / trained_on.len().max(1) as f64;
    let expected = trained_on.twins() as f64 * per_training_row;
    // Both counts are noisy. The margin can be generous, as matches are left out either way.
    let variance = (expected + 1.0 + per_training_row) * (1.0 + 2.0 * per_training_row);
    if seen as f64 > 1.25 * expected + 5.0 * variance.sqrt() {
        let expected = expected.round() as usize;
        return Err(Error::TrainingRows {
            seen,
            rows,
            expected,
        });
    }
    match seen < rows {
        true => Ok(()),
        false => Err(Error::OnlyTrainingRows),
    }
}
