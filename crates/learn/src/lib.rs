//! The estimator: from typed columns to a fitted model, and what is asked of one afterwards.
//!
//! ```text
//! Dataset -> split -> encoder -> families grow -> blend -> Model -> answers
//! ```
//!
//! - A [`Dataset`] is [`Columns`] or images, and a [`Target`] of classes or numbers.
//!   Its rows may come in [groups](Dataset::grouped) or in [time](Dataset::timed).
//! - An [`Estimator`] holds the choices. It fits in one call, or starts a [`Fitting`] that takes
//!   one step at a time and can be saved as a [`Checkpoint`].
//! - [`Recipe::Tuned`] grows a few families of networks and trees, stops each by held-out rows,
//!   and [blends](blend) them. [`Recipe::Paper`] boosts one network as the paper does.
//! - The [`Model`] predicts, embeds, evaluates and certifies, and is saved as one file. Once it is
//!   [calibrated](Model::calibrate), it answers [`Questions`] with a guarantee.
//!
//! ```
//! use genboost_learn::ndarray::Array1;
//! use genboost_learn::{Categories, Columns, Dataset, Estimator, Target, Values};
//!
//! let columns = |kilos: Vec<f64>, by: Vec<&str>| {
//!     Columns::new(kilos.len())
//!         .with("kilos", Values::Numbers(kilos.into()))?
//!         .with("by", Values::Categories(Categories::new(by)))
//! };
//! let kilos = Vec::from_iter((0..200).map(|parcel| f64::from(parcel % 29)));
//! let by = ["air", "road"].repeat(100);
//! let late = Array1::from_shape_fn(200, |row| usize::from(by[row] == "air" && kilos[row] > 20.0));
//!
//! let parcels = Dataset::new(columns(kilos, by)?, Target::classes(late.view(), 2)?)?;
//! let model = Estimator::default().fit(parcels)?;
//! let new = columns(vec![27.0, 27.0], vec!["air", "road"])?;
//! assert_eq!(model.classify(&new.into())?, [1, 0]);
//! # Ok::<(), genboost_learn::Error>(())
//! ```

pub mod blend;
pub mod conformal;
pub mod split;
pub mod threads;
pub mod words;

mod assess;
mod checkpoint;
mod columns;
mod dataset;
mod decide;
mod draws;
mod encode;
mod error;
mod fit;
mod forest;
mod groups;
mod leak;
mod loss;
mod member;
mod model;
mod model_file;
mod monitor;
mod numbers;
mod onnx;
mod pixels;
mod recipe;
mod repeated_id;
mod scale;
mod scorer;
mod select;
mod spool;
mod summary;
mod times;
mod training_rows;

pub use assess::{
    Baseline, CalibrationBin, Certified, ClassFigures, ColumnImportance, Effect, EffectPoint,
    Evaluation, Figure, Figures, Importance, Measure, Misses, NumberEvaluation, OperatingPoint,
    Ranking, ResidualBand, ResidualBin, Slice, Terms,
};
pub use checkpoint::Checkpoint;
pub use columns::{Categories, Columns, Numbers, Values, spelling};
pub use dataset::{Dataset, Features};
pub use decide::{
    Answerer, Answers, Calibrated, CalibrationSummary, Explanation, Offer, Questions, Reason,
    Threshold, ThresholdRule,
};
pub use encode::{Encoder, Kind, LEAST_LEVEL_ROWS, Source, UnknownCategories};
pub use error::{Error, Result};
#[doc(hidden)]
pub use fit::measure;
pub use fit::{
    CrossValidation, Estimator, Fitting, FoldFigures, FoldSummary, OutOfFold, Outlook, Precision,
    Validation,
};
pub use genboost_boost::{Archive, Method, Score, Shape, Target, Task, Update};
pub use leak::{GroupLeak, Leak, LeakCheck};
pub use model::Model;
pub use monitor::{Monitor, Status};
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use onnx::OnnxCells;
pub use pixels::Pixels;
pub use recipe::{Effort, Options, Recipe};
pub use repeated_id::{ProbeScore, RepeatedId};
pub use scale::{Expansion, Input, Scale, Scaler, Scaling};
pub use spool::ImageSpool;
pub use summary::{FamilySummary, RoundScore, Summary};
pub use times::LastTime;
