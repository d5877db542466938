//! The CPU engine against plain ndarray and its own promises. Its agreement with libtorch is
//! tested in `genboost-models`.

#![allow(clippy::unwrap_used, reason = "tests")]

mod allocation;
mod common;
mod prediction;
mod training;
