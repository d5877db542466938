//! The boosting loop on the libtorch engine, against references and its own promises.

#![allow(clippy::unwrap_used, reason = "tests")]

mod boosting;
mod common;
mod convolutions;
mod files;
mod gradients;
mod inputs;
mod memory;
mod plug_ins;
mod pytorch;
mod resume;
