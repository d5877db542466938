//! The library's errors as Python's: `OSError` for a file, and else `ValueError`.

use std::io;

use genboost::{Error, learn};
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// An exception that can be made on any thread.
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Failure {
    /// Where the command would name a flag or a command that helps, this names the argument or the method.
    fn from(error: Error) -> Self {
        use learn::Error::*;
        let remedy = match &error {
            Error::Learn(Boost(genboost_boost::Error::File { source, .. })) => {
                return Self(io::Error::new(source.kind(), error.to_string()).into());
            }
            Error::Learn(TrainingRows(_) | ThresholdRows(_)) => {
                "if you know that these were drawn apart, give assume_independent=True"
            }
            Error::Learn(TrainingGroups(_)) => {
                "if these are other groups under the same ids, give assume_independent=True"
            }
            Error::Learn(NoGroups(_)) => "give groups",
            Error::Learn(NoPositive) => "give positive",
            Error::Learn(NotCalibrated) => "call calibrate(X, y)",
            Error::Learn(NoTolerance) => "call calibrate with a tolerance",
            _ => return Self::value(error),
        };
        Self::value(format_args!("{error}; {remedy}"))
    }
}

macro_rules! failures {
    ($convert:expr, for $($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                $convert(error)
            }
        }
    )*};
}

failures!(|error| Error::from(error).into(), for learn::Error, genboost_boost::Error, genboost::table::Error);
failures!(Self::value, for anyhow::Error, genboost_theory::Error, serde_json::Error);
