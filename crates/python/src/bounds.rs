//! Bounds from numbers, and certificates for any model. Each comes as JSON and as text.

use genboost_boost::Evidence;
use genboost_theory::Margins;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::Result;

/// Answers a `question` of `genboost bound`, which is JSON.
#[pyfunction]
pub fn bound(question: &str, delta: f64) -> Result<(String, String)> {
    Ok(genboost::command::bound(question, delta)?)
}

/// For the errors and the rows of each of some groups, or else of one set of independent rows.
#[pyfunction]
pub fn certify_errors(
    counts: Vec<(usize, usize)>,
    are_groups: bool,
    delta: f64,
    candidates: usize,
) -> Result<(String, String)> {
    let evidence = match counts[..] {
        [(errors, rows)] if !are_groups => Evidence::of_errors(errors, rows),
        _ => Evidence::of_groups(&counts),
    };
    certificate(evidence?, delta, candidates)
}

#[pyfunction]
pub fn certify_scores(
    scores: PyReadonlyArray2<'_, f64>,
    labels: PyReadonlyArray1<'_, usize>,
    delta: f64,
    candidates: usize,
) -> Result<(String, String)> {
    let margins = Margins::from_scores(scores.as_array(), labels.as_array())?;
    let evidence = Evidence::of_errors(margins.errors() as usize, margins.as_slice().len())?;
    certificate(evidence, delta, candidates)
}

#[pyfunction]
pub fn margins<'py>(
    scores: PyReadonlyArray2<'py, f64>,
    labels: PyReadonlyArray1<'py, usize>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let margins = Margins::from_scores(scores.as_array(), labels.as_array())?;
    Ok(PyArray1::from_slice(scores.py(), margins.as_slice()))
}

pub fn certificate(evidence: Evidence, delta: f64, candidates: usize) -> Result<(String, String)> {
    let mut certificate = evidence.chosen_among(candidates).certify(delta)?;
    let figures = serde_json::to_string(&certificate)?;
    certificate.omissions.clear();
    Ok((figures, certificate.to_string().trim_end().to_owned()))
}
