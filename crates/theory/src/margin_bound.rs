//! Theorems 1 and 2 of Kuznetsov, Mohri and Syed: the error of any function of one class.

use std::f64::consts::LN_2;

use crate::bound::{Bound, LOSS};
use crate::concentration::deviation;
use crate::error::{Result, count, non_negative, positive, several, share, surprise};

/// The inputs of the multi-class margin bounds. The class and the margin are fixed before sampling.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MarginBound {
    /// The margin loss or the ramp loss at `margin`, on the sample.
    pub loss: f64,
    /// `c`, at least 2.
    pub classes: u64,
    /// `ρ`, above 0.
    pub margin: f64,
    /// `R`, a bound on the expected Rademacher complexity of the functions that give one class's score.
    pub complexity: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

/// The inputs once checked, with `R / ρ` and `ln(1/δ)` worked out.
pub(crate) struct Checked {
    pub loss: f64,
    pub classes: f64,
    pub margin: f64,
    pub ratio: f64,
    pub samples: f64,
    pub surprise: f64,
}

impl MarginBound {
    pub(crate) fn check(&self) -> Result<Checked> {
        Ok(Checked {
            loss: share("loss", self.loss)?,
            classes: several("classes", self.classes)?,
            margin: positive("margin", self.margin)?,
            ratio: non_negative("complexity", self.complexity)? / self.margin,
            samples: count("samples", self.samples)?,
            surprise: surprise(self.delta)?,
        })
    }

    /// Theorem 1, due to Koltchinskii and Panchenko: `loss + 2c²R/ρ + H(m, δ)`.
    pub fn quadratic(&self) -> Result<Bound> {
        let x = self.check()?;
        let terms = [
            (LOSS, x.loss),
            ("complexity", 2.0 * x.classes * x.classes * x.ratio),
            ("confidence", deviation(x.samples, x.surprise)),
        ];
        Bound::on_error("quadratic margin bound (Theorem 1)", &terms)
    }

    /// Theorem 2: `loss + 4cR/ρ + H(m, δ)`.
    pub fn linear(&self) -> Result<Bound> {
        let x = self.check()?;
        let terms = [
            (LOSS, x.loss),
            ("complexity", 4.0 * x.classes * x.ratio),
            ("confidence", deviation(x.samples, x.surprise)),
        ];
        Bound::on_error("linear margin bound (Theorem 2)", &terms)
    }

    /// Theorem 2 where `complexity` is measured on the sample: `loss + 4cR/ρ + 3H(m, δ/2)`.
    pub fn linear_empirical(&self) -> Result<Bound> {
        let x = self.check()?;
        let terms = [
            (LOSS, x.loss),
            ("complexity", 4.0 * x.classes * x.ratio),
            ("confidence", 3.0 * deviation(x.samples, x.surprise + LN_2)),
        ];
        Bound::on_error("empirical linear margin bound (Theorem 2)", &terms)
    }
}
