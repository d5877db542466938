//! Certificates, from rows that training never saw.
//!
//! Every row counts, whether or not it equals a training row: new rows will equal them just as
//! often. Matches serve only to detect a file that was not drawn apart from the training rows.

use genboost_boost::error::require;
use genboost_boost::{Certificate, Evidence};
use ndarray::ArrayView1;
use serde::Serialize;

use super::matches::Matches;
use crate::dataset::Dataset;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::{Error, Result};
use crate::model::Model;

/// A bound on the share of new rows that a model gets wrong. Each row counts once, whatever its weight.
///
/// It holds if the rows were drawn independently from the source that new rows will come from,
/// and played no part in choosing the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Certified {
    /// The least of the certificate's bounds.
    pub error_bound: f64,
    /// For numbers, the largest miss that is not wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// What is known of whether the model was trained on these rows.
    pub leak_check: LeakCheck,
    /// The rows that equal a training or validation row, if that could be checked. They count.
    pub training_rows: Option<usize>,
    /// The rows that equal another in the file. They must be separate draws, not copies.
    pub repeated: usize,
    /// The column that weighed the training rows, where their reader knows it. The bound takes no account of it.
    pub weight_column: Option<String>,
    /// Each bound that holds, and why the others do not.
    #[serde(flatten)]
    pub certificate: Certificate,
    /// What was odd about the rows.
    pub warnings: Vec<String>,
}

/// The outcome of looking for training rows in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LeakCheck {
    /// Chance explains the matches.
    Passed,
    /// It does not, but the caller vouched for the rows.
    Overruled,
    /// The model's [file of rows](Model::rows_path) was not at hand.
    Unchecked,
}

impl Model {
    /// Bounds the error rate. The chance that the bound is false is at most `delta`. Rows that
    /// equal training rows more often than chance explains are refused.
    pub fn certify(&self, data: &Dataset, delta: f64) -> Result<Certified> {
        self.certificate(data, None, delta, false)
    }

    /// As [`Model::certify`], for rows that the caller knows to be drawn apart from the training rows.
    pub fn certify_assuming_independent(&self, data: &Dataset, delta: f64) -> Result<Certified> {
        self.certificate(data, None, delta, true)
    }

    /// As [`Model::certify`] for numbers: bounds the share of rows that it misses by more than
    /// `tolerance` in any output. The tolerance must have been chosen without these rows.
    pub fn certify_within(&self, data: &Dataset, tolerance: f64, delta: f64) -> Result<Certified> {
        self.certificate(data, Some(tolerance), delta, false)
    }

    /// The same, for rows that the caller knows to be drawn apart from the training rows.
    pub fn certify_within_assuming_independent(
        &self,
        data: &Dataset,
        tolerance: f64,
        delta: f64,
    ) -> Result<Certified> {
        self.certificate(data, Some(tolerance), delta, true)
    }

    fn evidence(&self, rows: &Encoded, data: &Dataset, tolerance: Option<f64>) -> Result<Evidence> {
        let Some(tolerance) = tolerance else {
            let labels = ArrayView1::from(data.target.labels()?);
            let probabilities = self.probabilities_of(rows, &Vec::from_iter(0..rows.rows()))?;
            return Ok(Evidence::of_scores(probabilities.view(), labels)?);
        };
        let is_valid = tolerance.is_finite() && tolerance >= 0.0;
        require(
            is_valid,
            "tolerance",
            tolerance,
            "zero or a positive number",
        )?;
        let misses = (self.numbers_of(rows)? - &data.numbers).abs();
        let wrong = misses
            .outer_iter()
            .filter(|row| row.iter().any(|&miss| miss > tolerance));
        Ok(Evidence::of_errors(wrong.count(), rows.rows())?)
    }

    fn certificate(
        &self,
        data: &Dataset,
        tolerance: Option<f64>,
        delta: f64,
        assume_independent: bool,
    ) -> Result<Certified> {
        let rows = self.labelled(data)?;
        let evidence = self.evidence(&rows, data, tolerance)?;
        let mut fingerprints = self.encoder.fingerprints(data)?;
        let unknown = UnknownCategories::of(&self.encoder, &data.features)?;
        let mut warnings = Vec::from_iter(unknown.iter().map(ToString::to_string));
        let matches =
            (self.trained_on.rows()).map(|training| Matches::of(&rows, &fingerprints, &training));
        let leak_check = match matches.as_ref().map(|matches| matches.leak) {
            Ok(None) => LeakCheck::Passed,
            Ok(Some(leak)) if !assume_independent => return Err(Error::TrainingRows(leak)),
            Ok(Some(leak)) => {
                warnings.push(leak.to_string());
                LeakCheck::Overruled
            }
            Err(why) => {
                warnings.push(format!("could not check for leaks, as {why}"));
                LeakCheck::Unchecked
            }
        };

        let certificate = evidence.certify(delta)?;
        fingerprints.sort_unstable();
        let copies = fingerprints.chunk_by(u64::eq).map(<[u64]>::len);
        Ok(Certified {
            error_bound: certificate.best().map_or(1.0, |claim| claim.value),
            tolerance,
            leak_check,
            training_rows: matches.ok().map(|matches| matches.seen),
            repeated: copies.filter(|&rows| rows > 1).sum(),
            weight_column: None,
            certificate,
            warnings,
        })
    }
}
