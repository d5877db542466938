//! What can go wrong between a file and a figure.

use crate::compute::ComputeError;

/// The result of anything fallible in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit, a prediction or a certificate failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("a table needs a target: name the column that holds the classes or the numbers")]
    NoTarget,
    #[error("images have no columns to name: each one's class is its subfolder")]
    ImagesHaveNoColumns,
    #[error("the model reads {expected}, not {got}")]
    WrongInput {
        expected: &'static str,
        got: &'static str,
    },
    #[error("a classifier needs two classes or more, one subfolder each, but there is only {0:?}")]
    OneClass(Vec<String>),
    #[error("the images have no classes: put each class in a subfolder of its own")]
    NoClasses,
    #[error("the model has no class {unknown:?}: its classes are {known:?}")]
    UnknownClass { unknown: String, known: Vec<String> },
    #[error("these are not the rows that the model was trained on")]
    NotTrainingRows,
    #[error("in the validation rows: {0}")]
    Validation(Box<Error>),
    #[error(transparent)]
    Compute(#[from] ComputeError),
    #[error(transparent)]
    Table(#[from] genboost_data::table::Error),
    #[error(transparent)]
    Images(#[from] genboost_data::Error),
    #[error(transparent)]
    Learn(#[from] genboost_learn::Error),
}

impl From<genboost_boost::Error> for Error {
    fn from(error: genboost_boost::Error) -> Self {
        Self::Learn(error.into())
    }
}
