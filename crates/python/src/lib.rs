//! `genboost._native`: the library's calls, for the Python package beside this crate.
//!
//! Columns come as NumPy arrays, choices as JSON, and figures go back as JSON. Work runs without
//! the interpreter's lock, on threads that end with it, so the process can fork afterwards.

mod booster;
mod bounds;
mod error;
mod fit;
mod model;
mod running;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

/// Runs the `genboost` command, and returns its exit code.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| genboost::command::main(arguments))
}

/// Replaces a file whole, or not at all.
#[pyfunction]
fn write_whole(py: Python<'_>, path: PathBuf, contents: &[u8]) -> PyResult<()> {
    let written = py.detach(|| genboost::command::write_whole(&path, contents));
    written.map_err(|error| pyo3::exceptions::PyOSError::new_err(format!("{error:#}")))
}

/// The native part of genboost. Its names may change in any release.
#[pymodule]
mod _native {
    #[pymodule_export]
    use super::booster::{Network, boost, default_settings};
    #[pymodule_export]
    use super::bounds::{bound, certify_errors, certify_scores, margins};
    #[pymodule_export]
    use super::{command, fit::fit, model::Model, table::Table, write_whole};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_COLUMNS: usize = genboost::table::MAX_COLUMNS;
}
