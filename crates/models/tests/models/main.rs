//! The boosting loop on the libtorch engine, against references and its own promises.

#![allow(clippy::unwrap_used, reason = "tests")]

mod boosting;
mod common;
mod gradients;
mod inputs;
mod plug_ins;
mod pytorch;
