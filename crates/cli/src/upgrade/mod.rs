//! The one reader of format 1, which b71d0f7 wrote. It converts what it reads to today's types.
//!
//! Networks and trees are stored as they were. What changed is the way to their inputs: format 1
//! scaled a table's numbers in an encoder, and a network scaled those again.

mod classifier;
mod encoder;
mod folds;
mod past;
mod refit;
mod resume;
mod so_far;
mod strip;

pub(crate) use classifier::model;
pub(crate) use past::Past;
pub(crate) use resume::Unfinished;
