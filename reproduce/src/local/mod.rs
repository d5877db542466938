//! Training on this machine: the [`runner`] hands each missing run to a [`worker`] process.

pub mod runner;
pub mod worker;
