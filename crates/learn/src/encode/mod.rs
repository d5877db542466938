//! From typed columns to numeric features, which are still in their own units.

mod background;
mod bag;
mod encoded;
mod encoder;
mod features;
mod fingerprint;
mod levels;
mod mix;
mod ridge;
mod sparse;
mod statistics;
#[cfg(test)]
mod tests;
mod text;
mod unknown;

pub(crate) use background::Background;
pub(crate) use encoded::Encoded;
pub use encoder::{Encoder, Kind, Source};
pub(crate) use encoder::{Encoding, PERIODS};
pub(crate) use features::BAG_SCALE;
pub use levels::LEAST_LEVEL_ROWS;
pub(crate) use levels::Levels;
pub(crate) use sparse::SparseColumns;
pub(crate) use statistics::{CrossFit, Regressions, Statistics};
pub use unknown::UnknownCategories;
