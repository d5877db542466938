//! Rademacher complexities in closed form.
//!
//! The empirical complexity of a class is `E sup (1/m) Σ σ_i h(x_i)` over random signs `σ`, with no
//! absolute value. The expected complexity also averages over samples.

use std::f64::consts::LN_2;

use crate::bound::{Bound, Printed};
use crate::concentration::{deviation, hoeffding};
use crate::error::{Error, Result, count, non_negative, representable, surprise};
use crate::numeric::ln_choose;

/// A class of known complexity whose values lie in one interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClassComplexity {
    /// Its Rademacher complexity, or a bound on it.
    pub complexity: f64,
    /// The interval's length.
    pub width: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the result fails.
    pub delta: f64,
}

impl ClassComplexity {
    /// Lifts an empirical `complexity` to a bound on the expected one: `R + width · H(m, δ)`.
    pub fn expected(&self) -> Result<f64> {
        let lift = non_negative("width", self.width)? * hoeffding(self.samples, self.delta)?;
        let expected = non_negative("complexity", self.complexity)? + lift;
        representable("the expected complexity", expected)
    }

    /// How far any member's sample mean can be from its expectation, on either side, given the
    /// expected `complexity`: `2R + width · H(m, δ/2)`.
    pub fn uniform_deviation(&self) -> Result<Bound> {
        Bound::against(self.width, "uniform deviation", &self.terms(1.0)?)
    }

    /// The same as Theorem I.2 of *Generalized Boosting* prints it.
    pub fn printed_uniform_deviation(&self) -> Result<Printed> {
        let erratum = "true, but its confidence term is √2 times what is needed";
        let terms = self.terms(std::f64::consts::SQRT_2)?;
        Printed::new("Theorem I.2 as printed", erratum, &terms)
    }

    fn terms(&self, looseness: f64) -> Result<[(&'static str, f64); 2]> {
        let spread = deviation(
            count("samples", self.samples)?,
            surprise(self.delta)? + LN_2,
        );
        let width = non_negative("width", self.width)?;
        let complexity = non_negative("complexity", self.complexity)?;
        Ok([
            ("complexity", 2.0 * complexity),
            ("confidence", looseness * width * spread),
        ])
    }
}

/// A class that can behave in only so many ways on a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Behaviours {
    /// The logarithm of their number. Unless it holds for every sample, the result is empirical.
    pub ln_count: f64,
    /// The length of the interval that holds the class's values.
    pub width: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
}

impl Behaviours {
    /// Massart's lemma: `width √(ln_count / 2m)`.
    pub fn complexity(&self) -> Result<f64> {
        let ln_count = non_negative("ln_count", self.ln_count)?;
        let root = deviation(count("samples", self.samples)?, ln_count);
        representable("the complexity", non_negative("width", self.width)? * root)
    }
}

/// Linear functions of bounded norm.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinearClass {
    /// `Λ`, the largest norm of a weight vector.
    pub weight_norm: f64,
    /// `X`, the features' size. One measured on the sample gives only the empirical complexity.
    pub feature_norm: f64,
    /// `m`, the size of the sample.
    pub samples: u64,
}

impl LinearClass {
    /// `ΛX / √m`, for Euclidean weight norms and a root mean square Euclidean feature norm.
    pub fn l2(&self) -> Result<f64> {
        let reach = non_negative("weight_norm", self.weight_norm)?
            * non_negative("feature_norm", self.feature_norm)?;
        let root = count("samples", self.samples)?.sqrt();
        representable("the complexity", reach / root)
    }

    /// `ΛX √(2 ln(2d) / m)`, for weights whose absolute values sum to at most `Λ`, and `d`
    /// features each within `±X`.
    pub fn l1(&self, features: u64) -> Result<f64> {
        let choice = (2.0 * (2.0 * count("features", features)?).ln()).sqrt();
        representable("the complexity", self.l2()? * choice)
    }
}

/// Trees that split on one feature's threshold and have leaves in `[0, 1]`, one-hot ones included.
///
/// ```
/// use genboost_theory::Trees;
///
/// // 16 features of 16 values each, known before sampling.
/// let trees = Trees { thresholds: 16 * 15, samples: 15_000 };
/// assert_eq!(format!("{:.4}", trees.stumps()?), "0.0144");
/// assert!(trees.of_depth(3)? > trees.of_size(4)?);
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Trees {
    /// `J`, the number of distinct splits over all features. Counted on the sample, or from bins
    /// fitted to it, it gives the empirical complexity; from a grid fixed in advance, the expected one.
    pub thresholds: u64,
    /// `m`, the size of the sample.
    pub samples: u64,
}

impl Trees {
    /// Trees that may split anywhere: `J = d(m - 1)`, which gives expected complexities.
    pub fn with_any_threshold(features: u64, samples: u64) -> Result<Self> {
        count("features", features)?;
        count("samples", samples)?;
        let what = "the number of thresholds";
        let thresholds = features.checked_mul((samples - 1).max(1));
        Ok(Self {
            thresholds: thresholds.ok_or(Error::Overflow { what })?,
            samples,
        })
    }

    /// The complexity of trees with one split: `√(ln(2J + 2) / 2m)`.
    pub fn stumps(&self) -> Result<f64> {
        self.counted((2.0 * self.thresholds as f64 + 2.0).ln())
    }

    /// The complexity of trees with at most `splits` splits.
    pub fn of_size(&self, splits: u64) -> Result<f64> {
        let splits = splits as f64;
        let ln_shapes = ln_choose(splits, splits) - splits.ln_1p();
        // The one shape of a single split can round to just under 0.
        self.counted(ln_shapes.max(0.0) + self.ln_fillings(splits)?)
    }

    /// The complexity of trees of at most this `depth`, a stump's being 1.
    pub fn of_depth(&self, depth: u64) -> Result<f64> {
        self.counted(self.ln_fillings((depth as f64).exp2() - 1.0)?)
    }

    /// The ways to give one shape its thresholds and its leaves.
    fn ln_fillings(&self, splits: f64) -> Result<f64> {
        Ok(splits * count("thresholds", self.thresholds)?.ln() + (splits + 1.0) * LN_2)
    }

    fn counted(&self, ln_count: f64) -> Result<f64> {
        let ln_count = representable("the number of trees", ln_count)?;
        Ok(deviation(count("samples", self.samples)?, ln_count))
    }
}

/// One tree's size, for the formulas of the Deep Boosting papers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TreeShape {
    /// `n`, the number of splits.
    pub splits: u64,
    /// `d`, the number of features.
    pub features: u64,
    /// `m`, the size of the sample.
    pub samples: u64,
}

impl TreeShape {
    /// The expected complexity by way of the VC dimension: `√((4n + 2) log₂(d + 2) ln(m + 1) / m)`.
    /// [`Trees::of_size`] is tighter.
    pub fn vc_complexity(&self) -> Result<f64> {
        self.root(4.0 * self.splits as f64 + 2.0, f64::ln_1p)
    }

    /// DeepBoost's regulariser, which certifies nothing: `√((2·size + 1) log₂(d + 2) ln m / m)`,
    /// where the size `2n + 1` counts leaves too.
    pub fn deepboost_penalty(&self) -> Result<f64> {
        self.root(4.0 * self.splits as f64 + 3.0, f64::ln)
    }

    fn root(&self, nodes: f64, ln: fn(f64) -> f64) -> Result<f64> {
        let samples = count("samples", self.samples)?;
        let bits = (count("features", self.features)? + 2.0).log2();
        Ok((nodes * bits * ln(samples) / samples).sqrt())
    }
}
