//! Models of classes and of numbers, for tables and folders of images, trained by generalized boosting.
//!
//! This is the library behind the `genboost` command. [`Data`] is a file, a polars frame or an
//! array. A [`Fit`] turns it into a [`Model`], which predicts, explains, evaluates, certifies, and
//! saves as one safetensors file. These three read the rows, and leave all learning to [`learn`].
//!
//! ```
//! use genboost::polars::df;
//! use genboost::{Data, Fit};
//!
//! let frame = df!(
//!     "size" => (0..100).map(f64::from).collect::<Vec<_>>(),
//!     "kind" => (0..100).map(|size| if size < 50 { "small" } else { "large" }).collect::<Vec<_>>(),
//! )?;
//! let model = Fit::new(Data::from_frame(&frame)?).target("kind").run()?;
//!
//! let predictions = model.predict(&Data::from_frame(&df!("size" => [3.0, 97.0])?)?)?;
//! assert_eq!(predictions.labels, ["small", "large"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default build is plain Rust. The `torch` feature adds libtorch, for GPUs;
//! [`Compute`] chooses between the engines.

pub mod chart;
#[doc(hidden)]
pub mod command;
pub mod report;

mod checkpoint;
mod compute;
mod data;
mod error;
mod fit;
mod gpu_driver;
mod image_sample;
mod model;
mod model_file;
mod onnx;
mod reading;
mod upgrade;

pub use checkpoint::Checkpoint;
pub use compute::{Compute, ComputeError, Device, EngineChoice, default_memory};
pub use data::Data;
pub use error::{Error, Result};
pub use fit::{Fit, Note, Tested, Validation};
pub use genboost_data::table::{self, ReadOptions, Roles, TaskChoice, polars};
/// The estimator, which works on typed columns and needs no polars.
pub use genboost_learn as learn;
pub use genboost_learn::{
    Calibrated, CalibrationBin, Certified, ClassFigures, ColumnImportance, CrossValidation, Effort,
    Evaluation, Explanation, Figures, Importance, Leak, LeakCheck, Method, Misses,
    NumberEvaluation, Options, Precision, Questions, Recipe, Terms, ThresholdRule, Update, ndarray,
};
pub use model::{Model, Predictions};
