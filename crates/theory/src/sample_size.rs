//! How many samples a bound needs before it adds no more than a given gap to the empirical loss.

use crate::bound::Bound;
use crate::concentration::deviation;
use crate::error::{Error, Result, non_negative, positive, representable, several, surprise};

/// The question for Theorems 1 and 2, with a class whose complexity is `complexity_scale / √m`.
/// The answers are whole numbers held as floats, since they can pass 2^64.
///
/// ```
/// use genboost_theory::SampleSize;
///
/// let question =
///     SampleSize { gap: 0.1, classes: 10_000, margin: 1.0, complexity_scale: 1.0, delta: 0.05 };
/// assert_eq!(format!("{:.1e}", question.quadratic()?), "4.0e18");
/// assert_eq!(format!("{:.1e}", question.linear()?), "1.6e11");
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SampleSize {
    /// The most that the bound may add to the empirical loss.
    pub gap: f64,
    /// `c`, at least 2.
    pub classes: u64,
    /// `ρ`, above 0.
    pub margin: f64,
    /// The complexity times `√m`: for a linear class, the weights' norm times the features'.
    pub complexity_scale: f64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl SampleSize {
    /// The samples that [`MarginBound::quadratic`](crate::MarginBound::quadratic) needs.
    pub fn quadratic(&self) -> Result<f64> {
        self.solve(2.0 * several("classes", self.classes)?.powi(2))
    }

    /// The samples that [`MarginBound::linear`](crate::MarginBound::linear) needs.
    pub fn linear(&self) -> Result<f64> {
        self.solve(4.0 * several("classes", self.classes)?)
    }

    fn solve(&self, factor: f64) -> Result<f64> {
        let scale = non_negative("complexity_scale", self.complexity_scale)?;
        let ratio = scale / positive("margin", self.margin)?;
        let gap_of_one_sample = factor * ratio + deviation(1.0, surprise(self.delta)?);
        let samples = (gap_of_one_sample / positive("gap", self.gap)?).powi(2);
        representable("the sample size", samples.ceil().max(1.0))
    }
}

/// The same question for any bound: a sample size at which `bound(samples)` has a
/// [`gap`](Bound::gap) of at most `gap`, while one sample fewer does not.
///
/// If the gap never rises with the sample size, that is the least such size. Rounding makes
/// [`EnsembleBound::bound`](crate::EnsembleBound::bound) rise here and there.
pub fn samples_needed(gap: f64, mut bound: impl FnMut(u64) -> Result<Bound>) -> Result<u64> {
    positive("gap", gap)?;
    let (mut too_few, mut enough) = (0, 1u64);
    loop {
        let reached = bound(enough)?.gap();
        if reached <= gap {
            break;
        }
        if enough == u64::MAX {
            return Err(Error::Unreachable { gap, reached });
        }
        (too_few, enough) = (enough, enough.saturating_mul(2));
    }
    while enough - too_few > 1 {
        let middle = too_few + (enough - too_few) / 2;
        if bound(middle)?.gap() <= gap {
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    Ok(enough)
}
