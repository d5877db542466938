//! The boosting loop on the libtorch engine, against references and its own promises.

#![allow(clippy::unwrap_used, reason = "tests")]

mod boosting;
mod certificates;
mod common;
mod convolutions;
mod diagnoses;
mod files;
mod gradients;
mod guarantee;
mod inputs;
mod memory;
mod modules;
mod pytorch;
mod resume;
