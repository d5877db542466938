//! End-to-end tests that run the real `genboost` binary in temporary folders.
//!
//! `crates/cli/tests/genboost` is a link to this folder, so the package holds the tests too.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bound;
mod certify;
mod columns;
mod coprocess;
mod coverage;
mod cv;
mod decide;
mod design;
mod destinations;
mod doubts;
mod embed;
mod evaluate;
mod explain;
mod guide;
mod hand_over;
mod images;
mod labels;
mod model_file;
mod numbers;
mod privacy;
mod resume;
mod sandbox;
mod scale;
mod shell;
mod text;
mod training;
mod upgrade;
