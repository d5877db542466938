//! A fit: from an [`Estimator`] and a dataset, step by step, to a model.

pub mod measure;

mod choice;
mod cross_validation;
mod design;
mod early_stopping;
mod estimator;
mod facts;
mod fitting;
mod forest_trainer;
mod id_probe;
mod mirror;
mod outlook;
mod pool;
mod precision;
mod resources;
mod rows;
mod screen;
mod start;
mod suspects;
mod timetable;
mod trainer;
mod workers;

pub use cross_validation::{CrossValidation, FoldFigures, FoldSummary, OutOfFold};
pub use estimator::{Estimator, Validation};
pub use fitting::Fitting;
pub(crate) use forest_trainer::ForestTrainer;
pub use outlook::Outlook;
pub use precision::Precision;
