//! What can go wrong between columns and an answer.

use crate::leak::Leak;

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
    #[error("{0}. A certificate needs rows that were drawn apart from the training rows")]
    TrainingRows(Leak),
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
