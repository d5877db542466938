//! The paper's data sets, from a name to training and test rows.

mod content;
mod download;
mod idx;
mod load;
mod manifest;
mod registry;
mod simulation;
mod store;
mod table;

pub use download::DownloadEvent;
pub use load::{BenchmarkData, Fingerprint, Sample};
pub use registry::{Benchmark, ImageShape};
pub use store::Store;
