//! Whether some rows are apart from those that shaped a model, as every guarantee needs.
//!
//! Every row counts, whether or not it equals a training row: new rows will equal them just as
//! often. Matches serve only to detect a file that was not drawn apart from the training rows.

use super::matches::Matches;
use crate::dataset::Dataset;
use crate::encode::{Encoded, UnknownCategories};
use crate::error::{Error, Result};
use crate::leak::LeakCheck;
use crate::model::Model;
use crate::training_rows::TrainingRows;

/// What some rows share with those that shaped a model.
pub(crate) struct Overlap {
    pub(crate) fingerprints: Vec<u64>,
    /// The rows that equal a training row, or in words why there is no telling.
    pub(crate) seen: Result<usize, String>,
    /// Each reason to refuse the rows, the plainest first.
    pub(crate) faults: Vec<Error>,
}

impl Model {
    /// Rows that chose the threshold count only for what `is_of_decisions`.
    pub(super) fn overlap(
        &self,
        rows: &Encoded,
        data: &Dataset,
        is_of_decisions: bool,
    ) -> Result<Overlap> {
        let (fingerprints, mut faults) = (self.encoder.fingerprints(data)?, Vec::new());
        if let (Some(column), None) = (&self.header.group_column, &data.groups) {
            faults.push(Error::NoGroups(column.clone()));
        }
        let shared_groups = |earlier: &TrainingRows| {
            (data.groups.as_ref()?.leak(&earlier.groups)).map(Error::TrainingGroups)
        };
        let of_threshold = self
            .header
            .threshold_rows
            .as_ref()
            .filter(|_| is_of_decisions);
        let seen = self.trained_on.rows().and_then(|training| {
            let matches = Matches::of(rows, &fingerprints, &training);
            faults.extend(shared_groups(&training));
            faults.extend(matches.leak.map(Error::TrainingRows));
            if let Some(digest) = of_threshold {
                let why = "the file of rows lacks those that chose the threshold";
                let choosers = (training.of_threshold.as_ref())
                    .filter(|rows| rows.digest() == *digest)
                    .ok_or(why)?;
                let leak = Matches::of(rows, &fingerprints, choosers).leak;
                faults.extend(
                    leak.map(Error::ThresholdRows)
                        .or_else(|| shared_groups(choosers)),
                );
            }
            Ok(matches.seen)
        });
        Ok(Overlap {
            fingerprints,
            seen,
            faults,
        })
    }

    /// Checks rows that a guarantee is to rest on. Returns what they share with the model's, the
    /// verdict, and all that should be said of them.
    pub(crate) fn admit(
        &self,
        rows: &Encoded,
        data: &Dataset,
        is_of_decisions: bool,
        is_vouched_for: bool,
    ) -> Result<(Overlap, LeakCheck, Vec<String>)> {
        let unknown = UnknownCategories::of(&self.encoder, &data.features)?;
        let mut warnings = Vec::from_iter(unknown.iter().map(ToString::to_string));
        let mut overlap = self.overlap(rows, data, is_of_decisions)?;
        let check = overlap.judge(is_vouched_for, &mut warnings)?;
        warnings.extend(self.doubts_of_design(data).chain(self.caveats()));
        Ok((overlap, check, warnings))
    }

    /// Why a guarantee may not carry over to the rows that the model will meet.
    pub fn caveats(&self) -> Vec<String> {
        let of_time = self.header.last_time.as_ref().map(|last| {
            format!(
                "independence fails, as the rows follow each other in {:?}: no guarantee holds for later rows unless nothing drifts",
                last.column
            )
        });
        let of_ids = self.header.repeated_id.as_ref().map(ToString::to_string);
        of_time.into_iter().chain(of_ids).collect()
    }

    /// Warnings about the groups and the times of some rows.
    pub(super) fn doubts_of_design(&self, data: &Dataset) -> impl Iterator<Item = String> {
        let times = data.times.as_ref().zip(self.header.last_time.as_ref());
        let of_groups = data.groups.as_ref().and_then(|groups| groups.doubt());
        (of_groups.into_iter()).chain(times.and_then(|(times, last)| times.doubt(last)))
    }
}

impl Overlap {
    /// An interval that counts groups needs them all to be known, and new.
    pub(super) fn allows_intervals(&self) -> bool {
        let is_of_groups =
            |fault: &Error| matches!(fault, Error::NoGroups(_) | Error::TrainingGroups(_));
        !self.faults.iter().any(is_of_groups)
    }

    /// Fails on a fault, unless the caller vouches for the rows. Nobody can vouch for missing groups.
    fn judge(&mut self, is_vouched_for: bool, warnings: &mut Vec<String>) -> Result<LeakCheck> {
        let mut check = LeakCheck::Passed;
        if let Err(why) = &self.seen {
            warnings.push(format!("could not check for leaks, as {why}"));
            check = LeakCheck::Unchecked;
        }
        for fault in self.faults.drain(..) {
            if !is_vouched_for || matches!(fault, Error::NoGroups(_)) {
                return Err(fault);
            }
            warnings.push(finding(&fault));
            check = LeakCheck::Overruled;
        }
        Ok(check)
    }
}

/// What a fault found, without the sentence on what a guarantee needs.
pub(super) fn finding(fault: &Error) -> String {
    match fault {
        Error::TrainingRows(leak) => leak.to_string(),
        Error::ThresholdRows(leak) => leak.of_threshold(),
        Error::TrainingGroups(leak) => leak.to_string(),
        _ => fault.to_string(),
    }
}
