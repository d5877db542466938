//! Generalized boosting (Suggala, Liu and Ravikumar, 2020): a deep network built one block at a time.
//!
//! Round `t` adds a block to the features, `φ_t = φ_{t-1} + η_t g_t`, and fits a linear head on
//! them. Earlier blocks stay frozen.
//!
//! - [`Settings`] describe a fit, and its [`Method`] says what each new block reads.
//! - A [`Booster`] is checked settings and an [`Engine`], which does the arithmetic. It trains
//!   through [`Booster::train`] or linfa's `Fit`, or a round at a time as a [`Boosting`].
//! - [`Examples`] have classes or numbers as their [`Target`], and a [`Loss`] to match.
//! - The [`Model`] is plain weights. It predicts at any round, with or without an engine,
//!   and is saved as one safetensors file, an [`Archive`].
//! - [`Evidence`] gives a [`Certificate`] of the error, [`Model::diagnose`] each round's edge and
//!   margins, and a [`Guarantee`] a fit for which Theorem 4.1 holds.
//! - [`Composition`], [`LossFunction`], [`Architecture`], [`WeakLearner`] and [`ErrorBound`] plug in
//!   a wiring, a loss, a block or a bound of your own.
//!
//! ```
//! # use std::sync::Arc;
//! use genboost_boost::{Booster, Engine, Examples, Method, Settings, Training};
//!
//! fn fit(engine: Arc<dyn Engine>, train: Examples, held_out: Examples) -> genboost_boost::Result<()> {
//!     let mut settings = Settings::default();
//!     settings.method = Method::Dense;
//!     settings.rounds = 3;
//!     let model = Booster::new(settings, engine)?.train(Training::new(train).validation(held_out))?;
//!     println!("round {}: {}", model.best_round(), model.classify(held_out.features())?);
//!     Ok(())
//! }
//! ```

pub mod engine;
pub mod error;
pub mod network;

mod architecture;
mod archive;
mod augment;
mod booster;
mod boosting;
mod certificate;
mod columns;
mod composition;
mod deadline;
mod diagnosis;
mod draws;
mod edge;
mod epochs;
mod examples;
mod forward;
mod frozen;
mod gradient_greedy;
mod guarantee;
mod init;
mod input_gradient;
mod input_map;
mod linfa_traits;
mod loss;
mod memory;
mod method;
mod mixture_search;
mod model;
mod model_file;
mod observer;
mod plan;
mod portable;
mod portable_images;
mod resume;
mod round;
mod schedule;
mod score;
mod settings;
mod settings_check;
mod shape;
mod snapshot;
mod streamed;
mod target;
mod training;
mod weak_learner;
mod wiring;

pub use architecture::{Architecture, Module, Weights};
pub use archive::Archive;
pub use booster::Booster;
pub use boosting::Boosting;
pub use certificate::{
    BoundKind, Certificate, Claim, ErrorBound, Evidence, Fitted, Observed, Omission,
};
pub use composition::Composition;
pub use diagnosis::Diagnosis;
pub use edge::Edge;
pub use engine::Engine;
pub use error::{Error, Result};
pub use examples::Examples;
/// The bounds, and the [`Bound`](theory::Bound) that an [`ErrorBound`] returns.
pub use genboost_theory as theory;
pub use guarantee::{BatchReport, Guarantee, Regret};
pub use linfa_traits::NO_CLASS;
pub use loss::{Loss, LossFunction};
pub use memory::Memory;
pub use method::Method;
pub use model::{Model, Report};
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use observer::{Observer, Progress};
pub use portable::Portable;
pub use schedule::{Schedule, StepSize};
pub use score::{Score, best_class};
pub use settings::{BlockKind, FirstBlock, Optimizer, Settings, Update};
pub use shape::Shape;
pub use snapshot::Snapshot;
pub use streamed::{RowSource, Streamed};
pub use target::{Target, Task, Truth};
pub use training::Training;
pub use weak_learner::{Transformer, WeakLearner, WeakTask};
pub use wiring::{Reads, Wiring};
