//! One whole fit: read the rows, choose the engine, and take the estimator's steps.

mod builder;
mod describe;
mod prepare;
mod run;

pub use builder::{Fit, Note, Validation};
pub use run::Tested;
