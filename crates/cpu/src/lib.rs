//! The CPU engine for [`genboost_boost`]. It trains dense and convolutional blocks, and needs no
//! libtorch.
//!
//! - [`CpuEngine`] trains and evaluates, with kernels for the best [`InstructionSet`] at hand.
//! - A [`Predictor`] lays out a dense model's weights once, for many quick predictions.
//!
//! ```
//! use std::sync::Arc;
//!
//! use genboost_boost::{Booster, Examples, Settings, Training};
//! use genboost_cpu::CpuEngine;
//! use ndarray::array;
//!
//! let x = array![[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
//! let y = array![0, 1, 1, 0];
//! let mut settings = Settings::default();
//! (settings.rounds, settings.width, settings.epochs) = (2, 16, 100);
//!
//! let engine = CpuEngine::new(2);
//! let booster = Booster::new(settings, Arc::new(engine.clone()))?;
//! let model = booster.train(Training::new(Examples::new(x.view(), y.view(), 2)?))?;
//! assert_eq!(engine.predictor(&model)?.classify(x.view())?, y);
//! # Ok::<(), genboost_boost::Error>(())
//! ```

#[doc(hidden)]
pub mod measure;

mod engine;
mod forward;
mod forward_maps;
mod kernels;
mod layer;
mod predictor;
mod team;
mod train;
mod wiring;

pub use engine::CpuEngine;
pub use kernels::InstructionSet;
pub use kernels::keep_freed_memory;
pub use kernels::with_widest_vectors;
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use predictor::Predictor;
