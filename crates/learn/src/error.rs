//! What can go wrong between columns and an answer.

use crate::leak::{GroupLeak, Leak};
use crate::words::{list, short_percent};

/// The result of anything fallible in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit, a prediction or a certificate failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("there are two columns named {0:?}")]
    RepeatedColumn(String),
    #[error("the model needs a column {name:?} of {expected}")]
    MissingColumn {
        name: String,
        expected: &'static str,
    },
    #[error("the model reads {expected}, not {got}")]
    WrongInput {
        expected: &'static str,
        got: &'static str,
    },
    #[error("expected the class or output {expected:?}, got {got:?} in its place")]
    OtherNames { expected: String, got: String },
    #[error("{0}. A guarantee needs rows that were drawn apart from the training rows")]
    TrainingRows(Leak),
    #[error("{}. A certificate needs others", .0.of_threshold())]
    ThresholdRows(Leak),
    #[error("{0}. A guarantee needs groups that it never saw")]
    TrainingGroups(GroupLeak),
    #[error("the model's rows come in groups, so these need the column {0:?} too")]
    NoGroups(String),
    #[error("row {row} has no date or number in {column:?}, so it has no place in time")]
    MissingTime { column: String, row: usize },
    #[error("no rows can be held out, as {0}")]
    CannotSplit(&'static str),
    #[error("these rows make only {possible} of the {wanted} folds")]
    TooFewFolds { wanted: usize, possible: usize },
    #[error("a threshold needs the class of interest to be named, as there are more than two")]
    NoPositive,
    #[error("a threshold can only be chosen on held-out rows, and this fit holds none out")]
    NoHeldOutRows,
    #[error("{0}")]
    NoThreshold(String),
    #[error("the model has not been calibrated on rows that played no part in its fit")]
    NotCalibrated,
    #[error("the model was calibrated without a tolerance, so no number counts as wrong")]
    NoTolerance,
    #[error("{promise} needs at least {needed} {counted} to calibrate on, and there were {got}")]
    TooFewRows {
        promise: String,
        needed: usize,
        got: usize,
        counted: String,
    },
    #[error(
        "an error of at most {} cannot be promised: even the surest of the rows that calibrated the model were wrong too often for their number; {}",
        short_percent(*wanted),
        least.map_or("no error below 100% can be promised".to_owned(), |least| format!("the least that can be promised is about {}", short_percent(least)))
    )]
    TooManyErrors { wanted: f64, least: Option<f64> },
    #[error("reasons are given for up to {limit} columns, and the model reads {columns}")]
    TooWideToExplain { columns: usize, limit: usize },
    #[error(
        "the model has no network, and so no features: its blend kept only trees, or no column varies"
    )]
    NoNetwork,
    #[error(
        "this is a checkpoint, a file of rows or a bare network, and not a model that a fit finished"
    )]
    NotAModel,
    #[error(
        "the model's scores are not finite numbers: a feature is far larger than any in training"
    )]
    NotFinite,
    #[error(
        "ONNX's standard operators cannot encode free text, which the model reads in {}; fit one without it, as with --ignore",
        list(.0)
    )]
    TextInOnnx(Vec<String>),
    #[error("the model cannot be written as ONNX, as {0}")]
    NoOnnx(&'static str),
    #[error("this needs numbers, but the target is classes")]
    NotNumbers,
    #[error("cannot keep the images in a temporary file, whose folder TMPDIR names: {0}")]
    Spool(std::io::Error),
    #[error("cannot start the threads: {0}")]
    Threads(String),
    #[error("in the validation rows: {0}")]
    Validation(Box<Error>),
    #[error(transparent)]
    Boost(#[from] genboost_boost::Error),
    #[error(transparent)]
    Theory(#[from] genboost_theory::Error),
}

/// Fails unless what a file holds under `name` fits together.
pub(crate) fn sound(holds: bool, name: &str) -> Result<()> {
    match holds {
        true => Ok(()),
        false => Err(genboost_boost::Error::Damaged(format!(
            "the parts of `{name}` do not fit together"
        ))
        .into()),
    }
}
