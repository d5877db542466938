//! The crate's error, and the checks that raise it.

use std::fmt::Debug;

/// The result of every fallible function of this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a formula gave no number.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input is outside the formula's domain.
    #[error("{name} must be {rule}, but is {value}")]
    Domain {
        /// The field or argument.
        name: &'static str,
        /// What it has to be.
        rule: &'static str,
        /// What it was.
        value: String,
    },
    /// Two inputs that go together differ in length.
    #[error("{name} must have {expected} entries, but has {got}")]
    Length {
        /// The field or argument.
        name: &'static str,
        /// The length that the other input calls for.
        expected: usize,
        /// Its length.
        got: usize,
    },
    /// Each input is allowed, but together they exceed floating point.
    #[error("{what} is too large to represent with these inputs")]
    Overflow {
        /// The quantity that overflowed.
        what: &'static str,
    },
    /// No sample size brings the bound's gap down to the target.
    #[error("no sample size up to 2^64 - 1 gives a gap of {gap:?}: that many leave {reached:?}")]
    Unreachable {
        /// The target.
        gap: f64,
        /// The gap at the largest sample size.
        reached: f64,
    },
}

pub(crate) fn require<T: Debug>(
    holds: bool,
    name: &'static str,
    rule: &'static str,
    value: T,
) -> Result<T> {
    if holds {
        return Ok(value);
    }
    let value = format!("{value:?}");
    Err(Error::Domain { name, rule, value })
}

/// The error for one entry of a list, or one row of a table.
pub(crate) fn bad_entry(
    name: &'static str,
    rule: &'static str,
    index: usize,
    value: impl Debug,
) -> Error {
    let value = format!("{value:?} at index {index}");
    Error::Domain { name, rule, value }
}

pub(crate) fn finite(name: &'static str, value: f64) -> Result<f64> {
    require(value.is_finite(), name, "finite", value)
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64> {
    let holds = value.is_finite() && value > 0.0;
    require(holds, name, "finite and above 0", value)
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64> {
    let holds = value.is_finite() && value >= 0.0;
    // `abs` turns -0.0 into 0.0, whose bits the bisection can order.
    require(holds, name, "finite and at least 0", value).map(f64::abs)
}

pub(crate) fn share(name: &'static str, value: f64) -> Result<f64> {
    require((0.0..=1.0).contains(&value), name, "from 0 to 1", value).map(f64::abs)
}

pub(crate) fn open_share(name: &'static str, value: f64) -> Result<f64> {
    let holds = value > 0.0 && value < 1.0;
    require(holds, name, "above 0 and below 1", value)
}

pub(crate) fn edge(value: f64) -> Result<f64> {
    let holds = value > 0.0 && value <= 1.0;
    require(holds, "edge", "above 0 and at most 1", value)
}

/// `ln(1/delta)`. Shares of `delta` are taken by adding to it, which cannot underflow.
pub(crate) fn surprise(delta: f64) -> Result<f64> {
    Ok(-open_share("delta", delta)?.ln())
}

pub(crate) fn count(name: &'static str, value: u64) -> Result<f64> {
    Ok(require(value >= 1, name, "at least 1", value)? as f64)
}

pub(crate) fn several(name: &'static str, value: u64) -> Result<f64> {
    Ok(require(value >= 2, name, "at least 2", value)? as f64)
}

pub(crate) fn not_empty(name: &'static str, length: usize) -> Result<()> {
    let holds = length > 0;
    require(holds, name, "non-empty", format_args!("empty")).map(drop)
}

pub(crate) fn same_length(name: &'static str, expected: usize, got: usize) -> Result<()> {
    if expected == got {
        return Ok(());
    }
    Err(Error::Length {
        name,
        expected,
        got,
    })
}

/// Checks a result. From finite inputs, only an overflow leads to an infinity or a NaN.
pub(crate) fn representable(what: &'static str, value: f64) -> Result<f64> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(Error::Overflow { what })
    }
}

/// Scales non-negative weights to sum to 1.
pub(crate) fn normalised(weights: &[f64]) -> Result<Vec<f64>> {
    not_empty("weights", weights.len())?;
    if let Some(at) = weights.iter().position(|w| !w.is_finite() || *w < 0.0) {
        let rule = "finite and at least 0";
        return Err(bad_entry("weights", rule, at, weights[at]));
    }
    let sum = representable("the sum of the weights", weights.iter().sum())?;
    require(sum > 0.0, "weights", "above 0 in sum", sum)?;
    Ok(weights.iter().map(|weight| weight / sum).collect())
}
