//! End-to-end tests: the real `reproduce` binary, in a temporary folder, with no data and no network.

#![allow(clippy::unwrap_used)]

mod arguments;
mod bounds;
mod data_command;
mod deviations;
mod failures;
mod protocol;
mod records;
mod report;
mod sandbox;
mod scales;
#[cfg(target_os = "linux")]
mod slurm;
mod tables;
