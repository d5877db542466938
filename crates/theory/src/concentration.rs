//! How far a sample's average strays from the population's.

use crate::error::{Result, count, non_negative, representable, surprise};

/// Hoeffding's deviation, from `ln(1/delta)`.
pub(crate) fn deviation(samples: f64, surprise: f64) -> f64 {
    (surprise / (2.0 * samples)).sqrt()
}

/// `H(m, δ) = √(ln(1/δ) / 2m)`: how far the mean of `samples` values in `[0, 1]` can fall short
/// of their expectation.
pub fn hoeffding(samples: u64, delta: f64) -> Result<f64> {
    Ok(deviation(count("samples", samples)?, surprise(delta)?))
}

/// `b √(2 ln(1/δ) / n)`: how far the root mean square of `samples` values in `[0, largest]` can
/// fall short of the population's. It follows from Theorem I.1 of *Generalized Boosting*.
pub fn rms_shortfall(largest: f64, samples: u64, delta: f64) -> Result<f64> {
    let shortfall = non_negative("largest", largest)? * 2.0 * hoeffding(samples, delta)?;
    representable("the shortfall", shortfall)
}
