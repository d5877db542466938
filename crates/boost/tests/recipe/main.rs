//! The recipes, run on the CPU engine.
#![allow(clippy::unwrap_used)]

mod files;
mod inputs;
mod learning;
mod resuming;
mod support;
