//! The estimator, run on the CPU engine.
#![allow(clippy::unwrap_used)]

mod answers;
mod categories;
mod cost;
mod coverage;
mod decisions;
mod design;
mod files;
mod hard_tables;
mod images;
mod inputs;
mod learning;
mod numbers;
mod reasons;
mod reference;
mod resuming;
mod scaling;
mod splitting;
mod support;
