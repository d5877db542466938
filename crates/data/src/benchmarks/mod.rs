//! The paper's data sets, from a name to training and test rows.

mod archive;
mod content;
mod convex;
mod counts;
mod download;
mod files;
mod fingerprint;
mod images;
mod load;
mod manifest;
mod numpy_shuffle;
mod registry;
mod rot_back;
mod simulation;
mod stamp;
mod store;
mod table;
mod transfer;

pub use counts::Counts;
pub use download::DownloadEvent;
pub use fingerprint::Fingerprint;
pub use load::{BenchmarkData, Sample};
pub use registry::Benchmark;
pub use store::Store;
