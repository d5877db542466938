//! Data for boosting: your own tables and images, and the benchmarks of *Generalized Boosting*
//! (Suggala, Liu and Ravikumar, 2020).
//!
//! [`Rows`] holds a benchmark's features and labels, and draws samples and hold-outs. A [`Scaling`]
//! is fitted on training rows and gives a [`Scaler`] for any others.
//!
//! The default feature `benchmarks` adds `Benchmark`, the list of the paper's data sets, and
//! `Store`, which finds, downloads, verifies and reads them. The default feature `images` adds
//! `ImageFiles`, which reads folders of PNG and JPEG files. The default feature `table` adds the
//! module `table`, which reads tables into typed columns.
//!
//! ```
//! # #[cfg(feature = "benchmarks")] {
//! use genboost_data::{Benchmark, Sample, Store};
//!
//! let sample = Sample::all().train_rows(1000).test_rows(200);
//! let data = Store::from_env().load(Benchmark::Sim2, sample)?;
//! let (train, validation) = data.train.hold_out(0.2, 7)?;
//!
//! let scaler = Benchmark::Sim2.scaling().fit(train.features())?;
//! assert_eq!(scaler.transform(validation.features())?.dim(), (200, 32));
//! # }
//! # Ok::<(), genboost_data::Error>(())
//! ```

#[cfg(feature = "benchmarks")]
mod benchmarks;
mod error;
#[cfg(feature = "images")]
mod folder;
mod rows;
mod shape;
#[cfg(any(feature = "images", feature = "table"))]
mod split_names;
#[cfg(feature = "table")]
pub mod table;

#[cfg(feature = "benchmarks")]
pub use benchmarks::{Benchmark, BenchmarkData, Counts, DownloadEvent, Fingerprint, Sample, Store};
pub use error::{Error, MissingFile, Result};
#[cfg(feature = "images")]
pub use folder::{ImageFiles, Rendering};
pub use genboost_learn::{Scaler, Scaling};
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use rows::Rows;
pub use shape::ImageShape;
