//! From typed columns to numeric features, which are still in their own units.

mod encoded;
mod encoder;
mod fingerprint;
mod levels;
mod statistics;
#[cfg(test)]
mod tests;
mod unknown;

pub(crate) use encoded::Encoded;
pub use encoder::{Encoder, Kind, Source};
pub use levels::LEAST_LEVEL_ROWS;
pub(crate) use statistics::{CrossFit, Statistics};
pub use unknown::UnknownCategories;
