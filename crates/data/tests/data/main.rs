//! Tests of the public interface, one module for each role.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic too")]

#[cfg(feature = "benchmarks")]
mod decoded;
#[cfg(feature = "benchmarks")]
mod download;
#[cfg(feature = "benchmarks")]
mod files;
#[cfg(feature = "images")]
mod folders;
#[cfg(feature = "benchmarks")]
mod image_formats;
#[cfg(feature = "benchmarks")]
mod proxies;
#[cfg(feature = "benchmarks")]
mod publishers;
#[cfg(feature = "benchmarks")]
mod real_data;
mod rows;
mod scaling;
#[cfg(feature = "benchmarks")]
mod servers;
#[cfg(feature = "benchmarks")]
mod simulations;
#[cfg(feature = "benchmarks")]
mod stand_ins;
#[cfg(feature = "benchmarks")]
mod support;
