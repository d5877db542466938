//! The estimator, run on the CPU engine.
#![allow(clippy::unwrap_used)]

mod answers;
mod categories;
mod cost;
mod files;
mod hard_tables;
mod images;
mod inputs;
mod learning;
mod numbers;
mod resuming;
mod scaling;
mod splitting;
mod support;
