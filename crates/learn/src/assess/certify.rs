//! Certificates, from rows that training never saw.

use genboost_boost::error::require;
use genboost_boost::{Certificate, Evidence, Task};
use serde::Serialize;

use crate::dataset::Dataset;
use crate::decide::Threshold;
use crate::error::{Error, Result};
use crate::leak::LeakCheck;
use crate::model::Model;
use crate::repeated_id::RepeatedId;
use crate::words::count;

/// The terms of a guarantee. Fill what you leave out with `..Terms::default()`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    /// The greatest chance that it is false: 0.05 by default.
    pub delta: f64,
    /// For numbers, the largest miss that is not wrong. It must have been chosen without the rows.
    pub tolerance: Option<f64>,
    /// Takes the rows as drawn apart from the training rows, even where they seem not to be.
    pub assume_independent: bool,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            delta: 0.05,
            tolerance: None,
            assume_independent: false,
        }
    }
}

impl Terms {
    /// Fails unless they can be those of a model for this `task`.
    pub fn check(&self, task: Task) -> Result<()> {
        let is_chance = self.delta > 0.0 && self.delta < 1.0;
        require(is_chance, "delta", self.delta, "above 0 and below 1")?;
        match (self.tolerance, task) {
            (Some(_), Task::Classes(_)) => Err(Error::NotNumbers),
            (Some(most), _) => {
                let is_valid = most.is_finite() && most >= 0.0;
                Ok(require(
                    is_valid,
                    "tolerance",
                    most,
                    "zero or a positive number",
                )?)
            }
            (None, _) => Ok(()),
        }
    }
}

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
    /// The threshold that the model decided by, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Threshold>,
    /// What is known of whether the model was trained on these rows.
    pub leak_check: LeakCheck,
    /// The rows that equal a training or validation row, if that could be checked. They count.
    pub training_rows: Option<usize>,
    /// The rows that equal another in the file. They must be separate draws, not copies.
    pub repeated: usize,
    /// The column that weighed the training rows, where their reader knows it. The bound takes no account of it.
    pub weight_column: Option<String>,
    /// The column of the rows' groups. The bound is then on the mean of a new group's error rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_column: Option<String>,
    /// The column of the model's times. Rows in time are not independent, so the bound is then no guarantee.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_column: Option<String>,
    /// A column for whose new groups the bound may not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated_id: Option<RepeatedId>,
    /// Each bound that holds, and why the others do not.
    #[serde(flatten)]
    pub certificate: Certificate,
    /// What was odd about the rows.
    pub warnings: Vec<String>,
}

impl Model {
    /// Bounds the error rate. The chance that the bound is false is at most `delta`. Rows that
    /// equal training rows more often than chance explains are refused, and so are its groups.
    pub fn certify(&self, data: &Dataset, delta: f64) -> Result<Certified> {
        self.certify_on(
            data,
            &Terms {
                delta,
                ..Terms::default()
            },
        )
    }

    /// As [`Model::certify`] for numbers: bounds the share of rows that it misses by more than
    /// `tolerance` in any output. The tolerance must have been chosen without these rows.
    pub fn certify_within(&self, data: &Dataset, tolerance: f64, delta: f64) -> Result<Certified> {
        let terms = Terms {
            delta,
            tolerance: Some(tolerance),
            assume_independent: false,
        };
        self.certify_on(data, &terms)
    }

    /// Either of those, on any `terms`.
    pub fn certify_on(&self, data: &Dataset, terms: &Terms) -> Result<Certified> {
        terms.check(self.task())?;
        if terms.tolerance.is_none() {
            data.target.labels()?;
        }
        let rows = self.labelled(data)?;
        let (overlap, leak_check, warnings) =
            self.admit(&rows, data, true, terms.assume_independent)?;

        let (errors, draws) = (self.errors_of(&rows, data)?, data.draws());
        let is_wrong = |error: &f64| f64::from(*error > terms.tolerance.unwrap_or(0.0));
        let wrong = draws
            .sums(errors.iter().map(is_wrong))
            .into_iter()
            .map(|sum| sum as usize);
        let evidence = match draws.are_groups() {
            true => Evidence::of_groups(&Vec::from_iter(wrong.zip(draws.sizes())))?,
            false => Evidence::of_errors(wrong.sum(), rows.rows())?,
        };
        let certificate = evidence.certify(terms.delta)?;
        // Copies within a group are no further draws, so they do no harm.
        let mut drawn = Vec::from_iter(overlap.fingerprints.iter().zip(draws.ids()));
        drawn.sort_unstable();
        let copies = drawn.chunk_by(|a, b| a.0 == b.0);
        let copies = copies.filter(|equal| equal[0].1 != equal[equal.len() - 1].1);
        Ok(Certified {
            error_bound: certificate.best().map_or(1.0, |claim| claim.value),
            tolerance: terms.tolerance,
            threshold: self.threshold(),
            leak_check,
            training_rows: overlap.seen.ok(),
            repeated: copies.map(<[_]>::len).sum(),
            weight_column: None,
            group_column: data.groups.as_ref().map(|groups| groups.column.clone()),
            time_column: (self.header.last_time.as_ref()).map(|last| last.column.clone()),
            repeated_id: self.header.repeated_id.clone(),
            certificate,
            warnings,
        })
    }
}

impl Certified {
    /// What it guarantees, and then on what conditions, as sentences.
    pub fn statement(&self) -> Vec<String> {
        let mut sentences = vec![self.claim()];
        sentences.push(match &self.group_column {
            Some(column) => format!(
                "New rows are those of new groups of {column:?} from the same source. Each group counts once, whatever its size."
            ),
            None => "New rows are those from the same source as these.".to_owned(),
        });
        sentences.extend(self.repeated_id.as_ref().map(|id| {
            format!(
                "Quick trees did clearly worse on new groups of {:?}, and this is no bound for those.",
                id.column
            )
        }));
        sentences.extend((self.tolerance).map(|_| {
            "The tolerance must have been chosen without looking at these rows.".to_owned()
        }));
        let given = self
            .threshold
            .filter(|threshold| !threshold.rule.needs_rows());
        sentences.extend(given.map(|_| {
            "The threshold must have been chosen without looking at these rows.".to_owned()
        }));
        sentences.extend(self.weight_column.as_ref().map(|column| {
            format!(
                "The fit weighed rows by {column:?}, but this bounds the unweighted error: each row counts once, whatever its weight."
            )
        }));
        sentences.extend(match (self.leak_check, self.training_rows) {
            (LeakCheck::Passed, Some(rows @ 1..)) => Some(format!(
                "These include {} equal to a training row. Chance explains that many, and all are counted.",
                count(rows, "row")
            )),
            (LeakCheck::Passed, _) => None,
            (LeakCheck::Overruled, _) => Some(
                "This holds only if the rows are independent of the training rows, as was assumed against the evidence.".to_owned(),
            ),
            (LeakCheck::Unchecked, _) => Some(
                "It could not check for leaks, so this holds only if the model was not trained on these rows.".to_owned(),
            ),
        });
        sentences.extend((self.repeated > 0).then(|| {
            format!(
                "{} of the rows equal another among them; they must have been drawn separately, not copied.",
                self.repeated
            )
        }));
        sentences
    }

    fn claim(&self) -> String {
        // Each is rounded to the side on which the sentence stays true.
        let bound = (self.error_bound * 1e4).ceil() / 1e2;
        let confidence = ((1.0 - self.certificate.delta) * 1e8 + 1e-6).floor() / 1e6;
        let errs = (self.tolerance).map_or("is wrong".to_owned(), |most| {
            format!("misses by more than {most:?}")
        });
        let claim = format!(
            "{confidence}% confidence, this model {errs} on at most {bound:.2}% of new rows."
        );
        match &self.time_column {
            _ if bound >= 100.0 => "These rows guarantee nothing about this model.".to_owned(),
            Some(column) => format!(
                "Independence fails, as the rows follow each other in {column:?}, so nothing is guaranteed of later rows. \
                 Were they independent and free of drift, then with {claim}"
            ),
            None => format!("With {claim}"),
        }
    }
}
