//! What can go wrong in a fit or a prediction, and checks for the crates that build on this one.

use std::fmt::Display;

use ndarray::ArrayView2;

/// The result of anything fallible in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit or a prediction failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("`{name}` is {value}, but it must be {rule}")]
    Setting {
        name: &'static str,
        value: String,
        rule: &'static str,
    },
    #[error("expected {expected} {what}, got {got}")]
    Mismatch {
        what: &'static str,
        expected: usize,
        got: usize,
    },
    #[error("there are no rows, or no feature columns")]
    Empty,
    #[error("the {what} in row {row}, column {column} (counted from 0) is not a finite number")]
    NotFinite {
        what: &'static str,
        row: usize,
        column: usize,
    },
    #[error("this needs classes, but the target is numbers")]
    NotClasses,
    #[error("the {what} is your own, and a file holds no code: give it with `{method}`")]
    PlugIn { what: String, method: &'static str },
    #[error("the label in row {row} (counted from 0) is {label}, but there are {classes} classes")]
    Label {
        row: usize,
        label: usize,
        classes: usize,
    },
    #[error("there is no round {round}: the model has rounds 1 to {rounds}")]
    NoSuchRound { round: usize, rounds: usize },
    #[error("the loss diverged in round {round}: lower the learning rate, or scale the features")]
    Diverged { round: usize },
    #[error(
        "this fit needs at least {} MiB of memory, but may use {} MiB",
        needed.div_ceil(1 << 20),
        limit >> 20
    )]
    Memory { needed: u64, limit: u64 },
    #[error(
        "this fit needs at least {} MiB on the GPU, where it may use {} MiB",
        needed.div_ceil(1 << 20),
        free >> 20
    )]
    DeviceMemory { needed: u64, free: u64 },
    #[error("cannot resume: the model was trained with {0}")]
    Resume(&'static str),
    #[error("{}: {source}", path.display())]
    File {
        path: std::path::PathBuf,
        source: std::io::Error,
    },
    #[error("this is not a genboost model file, or it is cut or altered: {0}")]
    Damaged(String),
    #[error(
        "the model file has format {found}, but this release reads up to {known}: upgrade genboost"
    )]
    NewerFormat { found: u64, known: u64 },
    #[error("cannot be saved: {0}")]
    Unsavable(String),
    #[error("the engine does not support {0}")]
    Unsupported(&'static str),
    #[error("the engine failed: {0}")]
    Engine(Box<dyn std::error::Error + Send + Sync>),
    #[error("the weak learner failed: {0}")]
    WeakLearner(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Theory(#[from] genboost_theory::Error),
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

/// Fails with [`Error::Setting`] unless `holds`.
pub fn require(
    holds: bool,
    name: &'static str,
    value: impl Display,
    rule: &'static str,
) -> Result<()> {
    if holds {
        return Ok(());
    }
    let value = value.to_string();
    Err(Error::Setting { name, value, rule })
}

/// Fails with [`Error::Mismatch`] unless the two counts agree.
pub fn expect_count(what: &'static str, expected: usize, got: usize) -> Result<()> {
    if expected == got {
        return Ok(());
    }
    Err(Error::Mismatch {
        what,
        expected,
        got,
    })
}

/// Fails with [`Error::NotFinite`] at the first of `values` that is not finite.
pub fn check_finite(what: &'static str, values: ArrayView2<f32>) -> Result<()> {
    for (row, values) in values.outer_iter().enumerate() {
        // The fold has no early exit, so it vectorises.
        if !values.fold(true, |all, value| all & value.is_finite()) {
            let column = values.iter().take_while(|value| value.is_finite()).count();
            return Err(Error::NotFinite { what, row, column });
        }
    }
    Ok(())
}
