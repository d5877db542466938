//! The libtorch engine for [`genboost_boost`], with dense and convolutional blocks, on a CPU or a
//! CUDA device. A [`TorchModule`] is a block of your own.
//!
//! ```
//! use std::sync::Arc;
//!
//! use genboost_boost::{Booster, Examples, Settings, Training};
//! use genboost_models::{Device, TorchEngine};
//! use ndarray::array;
//!
//! let x = array![[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
//! let y = array![0, 1, 1, 0];
//! let mut settings = Settings::default();
//! (settings.rounds, settings.width, settings.epochs) = (2, 16, 100);
//!
//! let booster = Booster::new(settings, Arc::new(TorchEngine::new(Device::Cpu, 1)?))?;
//! let model = booster.train(Training::new(Examples::new(x.view(), y.view(), 2)?))?;
//! assert_eq!(model.classify(x.view())?, y);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Building needs `LIBTORCH` to name the `torch` folder of PyTorch 2.11.0. A binary finds the
//! libraries through `LD_LIBRARY_PATH`, or through a build script like this crate's.

mod batch;
mod block;
mod conv;
mod cuda;
mod device;
mod engine;
mod gathered;
mod loss;
mod module;
mod optimizer;
mod stage;
mod tensors;
mod trainer;

pub use device::{Device, DeviceError, require_cuda_build};
pub use engine::TorchEngine;
pub use module::TorchModule;
/// The versions of ndarray and tch that this crate takes.
pub use {ndarray, tch};
