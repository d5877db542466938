//! The classifiers that generalized boosting is compared with.
//!
//! - [`AdaBoostParams`] runs SAMME over trees or over one-hidden-layer networks.
//! - [`DeepBoostParams`] runs multi-class DeepBoost, which charges each tree for its complexity.
//! - [`XgBoostParams`] runs the real XGBoost, whose shared library is loaded on first use.
//!
//! All implement linfa's `Fit`, and their models implement linfa's `Predict` and [`Ensemble`],
//! which checks its input and predicts after any round. Labels are any `usize` values.
//!
//! ```
//! use genboost_baselines::{AdaBoostParams, Ensemble};
//! use linfa::prelude::*;
//! use ndarray::{Array1, Array2, array};
//!
//! let x = Array2::from_shape_fn((100, 1), |(row, _)| row as f32);
//! let y = Array1::from_shape_fn(100, |row| usize::from(row >= 50));
//! let model = AdaBoostParams::over_trees(1).fit(&Dataset::new(x, y))?;
//! assert_eq!(model.classify(array![[10.0], [90.0]].view())?, array![0, 1]);
//! # Ok::<(), genboost_baselines::Error>(())
//! ```

mod adaboost;
mod deepboost;
mod ensemble;
mod error;
mod linfa_traits;
mod schema;
mod xgboost;

pub use adaboost::{AdaBoost, AdaBoostParams};
pub use deepboost::{DeepBoost, DeepBoostParams, Votes};
pub use ensemble::Ensemble;
pub use error::{Error, Result};
pub use genboost_theory::DeepBoostObjective;
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use xgboost::{XgBoost, XgBoostParams};
