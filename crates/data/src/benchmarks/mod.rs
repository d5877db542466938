//! The paper's data sets, from a name to training and test rows.

mod archive;
mod content;
mod convex;
mod counts;
mod download;
mod files;
mod images;
mod load;
mod manifest;
mod registry;
mod rot_back;
mod simulation;
mod stamp;
mod store;
mod table;

pub use counts::Counts;
pub use download::DownloadEvent;
pub use load::{BenchmarkData, Fingerprint, Sample};
pub use registry::Benchmark;
pub use store::Store;
