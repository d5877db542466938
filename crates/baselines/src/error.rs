//! What can go wrong in training or using a baseline.

use std::path::PathBuf;

/// The result of a baseline's operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a baseline could not train or predict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("`{name}` is {value}, but must be {rule}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// The value given.
        value: String,
        /// What it must satisfy.
        rule: String,
    },
    /// There is not one label for each row.
    #[error("there are {rows} rows but {labels} labels")]
    LabelCount {
        /// The number of rows.
        rows: usize,
        /// The number of labels.
        labels: usize,
    },
    /// The rows are not as wide as the training rows.
    #[error("the model was trained on {expected} features, but the rows have {got}")]
    FeatureCount {
        /// The width of the training rows.
        expected: usize,
        /// The width of these rows.
        got: usize,
    },
    /// There is nothing to train on or to score.
    #[error("the data has no rows or no features")]
    Empty,
    /// The training rows all have the same label.
    #[error("training needs two classes or more, but every row has the same label")]
    OneClass,
    /// A feature is NaN or infinite.
    #[error("the value at row {row}, column {column} (counted from 0) is not a finite number")]
    NotFinite {
        /// The value's row.
        row: usize,
        /// The value's column.
        column: usize,
    },
    /// DeepBoost could not take its first step.
    #[error("no tree lowers DeepBoost's objective: the penalties are too high, or no cut helps")]
    NoUsefulTree,
    /// A formula of DeepBoost overflowed.
    #[error(transparent)]
    Theory(#[from] genboost_theory::Error),
    /// XGBoost is not installed.
    #[error(
        "XGBoost was not found (looked for {searched:?}): run `cargo xtask setup` in genboost's \
         source folder, or set GENBOOST_XGBOOST to the path of libxgboost"
    )]
    XgBoostNotFound {
        /// The paths that were tried.
        searched: Vec<PathBuf>,
    },
    /// The file that was found is not a working XGBoost library.
    #[error("{} could not be loaded as XGBoost 2 or later: {reason}", path.display())]
    XgBoostUnusable {
        /// The file.
        path: PathBuf,
        /// What the loader said.
        reason: String,
    },
    /// XGBoost reported a failure.
    #[error("XGBoost failed: {0}")]
    XgBoost(String),
    /// A network or a tree could not train or predict.
    #[error(transparent)]
    Network(#[from] genboost_boost::Error),
    /// AdaBoost has no member to start from.
    #[error("AdaBoost's first member is no better than guessing")]
    NoBetterThanGuessing,
    /// linfa's traits ask for this one.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

/// Refuses the parameter `name` unless it is between 1 and `most`.
pub(crate) fn check_count(name: &'static str, value: usize, most: usize) -> Result<()> {
    if (1..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::Parameter {
        name,
        value: value.to_string(),
        rule: format!("between 1 and {most}"),
    })
}

pub(crate) fn check_learning_rate(value: f64) -> Result<()> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(Error::Parameter {
        name: "learning_rate",
        value: value.to_string(),
        rule: "a finite number above 0".to_owned(),
    })
}
