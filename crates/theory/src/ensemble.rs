//! Theorem 3 of Kuznetsov, Mohri and Syed: convex ensembles drawn from several families.
//!
//! The proof stands in for the ensemble with the average of `n` members drawn by weight.
//! The forms differ in that number of draws, and in how they pay for it.

use std::f64::consts::LN_2;

use crate::bound::{Bound, LOSS, Printed};
use crate::concentration::deviation;
use crate::error::{
    Result, count, non_negative, normalised, representable, require, same_length, several,
};
use crate::margin_bound::{Checked, MarginBound};
use crate::numeric::{first_float, first_integer, ln_choose};

/// The multiple of `1/ρ²` in the number of draws: the paper's, and the one that its proof needs.
const PRINTED_DRAWS: f64 = 4.0;
const PROVEN_DRAWS: f64 = 16.0;

/// The families' complexities averaged by the members' weights, which are first scaled to sum to 1.
pub fn mixture_complexity(weights: &[f64], complexities: &[f64]) -> Result<f64> {
    same_length("complexities", weights.len(), complexities.len())?;
    let mut mean = 0.0;
    for (weight, &complexity) in normalised(weights)?.iter().zip(complexities) {
        mean += weight * non_negative("complexities", complexity)?;
    }
    representable("the mixture's complexity", mean)
}

/// The inputs of the ensemble bound. Members score in `[0, 1]` and their weights sum to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EnsembleBound {
    /// The margin loss at `margin`. Only [`direct`](Self::direct) also takes the ramp loss.
    pub loss: f64,
    /// `c`, at least 2.
    pub classes: u64,
    /// `ρ`, above 0 and useful below 1.
    pub margin: f64,
    /// `R`, the [`mixture_complexity`] of the families' expected complexities.
    pub complexity: f64,
    /// `p`, the number of families that training was allowed, used or not.
    pub families: u64,
    /// `m`, the size of the sample.
    pub samples: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
}

impl EnsembleBound {
    /// Theorem 3 with the constants that its proof gives, for two families or more:
    /// `loss + 8cR/ρ + (4/ρ)√(ln p / m) + √(n ln p / m + ln(2/δ) / 2m)`.
    pub fn bound(&self) -> Result<Bound> {
        let terms = self.terms(4.0, self.draws()?)?;
        Bound::on_error("ensemble bound (Theorem 3)", &terms).map(Bound::derived)
    }

    /// A shorter argument that draws no members: `loss + (4c/ρ)(R + √(ln p / 2m)) + H(m, δ)`.
    /// With one family it is Theorem 2.
    pub fn direct(&self) -> Result<Bound> {
        let x = self.check()?;
        let choice = deviation(x.samples, count("families", self.families)?.ln());
        let terms = [
            (LOSS, x.loss),
            ("complexity", 4.0 * x.classes * x.ratio),
            ("choice of family", 4.0 * x.classes * choice / x.margin),
            ("confidence", deviation(x.samples, x.surprise)),
        ];
        Bound::on_error("direct ensemble bound", &terms).map(Bound::derived)
    }

    /// The proof's bound for any number of draws, with the ways to draw them counted exactly.
    pub fn at_draws(&self, draws: u64) -> Result<Bound> {
        let x = self.check()?;
        count("families", self.families)?;
        let (sampling, confidence) = self.cost_of_draws(&x, count("draws", draws)?);
        let terms = [
            (LOSS, x.loss),
            ("complexity", 8.0 * x.classes * x.ratio),
            ("sampling", sampling),
            ("confidence", confidence),
        ];
        Bound::on_error("ensemble bound at a number of draws", &terms).map(Bound::derived)
    }

    /// [`at_draws`](Self::at_draws) at the best number, which does not depend on the data and so
    /// costs no share of `delta`.
    pub fn at_best_draws(&self) -> Result<Bound> {
        let x = self.check()?;
        count("families", self.families)?;
        let cost = |draws: u64| {
            let (sampling, confidence) = self.cost_of_draws(&x, draws as f64);
            sampling + confidence
        };
        // The cost can rise before it falls, so scan for the valley before descending it.
        let stride = |draws: u64| draws / 16 + 1;
        let scan = std::iter::successors(Some(1), |&n: &u64| n.checked_add(stride(n)));
        let least = |a: &u64, b: &u64| cost(*a).total_cmp(&cost(*b));
        let near = scan.min_by(least).unwrap_or(1);
        let (low, high) = (near - stride(near), near.saturating_add(stride(near)));
        let floor = first_integer(low, high, |draws| cost(draws + 1) >= cost(draws));
        self.at_draws(std::cmp::min_by(near, floor, least))
    }

    /// The number of draws in [`bound`](Self::bound): `⌈(16/ρ²) ln(c²ρ²m / 16 ln p)⌉`, at least 1.
    pub fn draws(&self) -> Result<f64> {
        let draws = self.unrounded_draws(PROVEN_DRAWS)?.ceil().max(1.0);
        representable("the number of draws", draws)
    }

    /// Theorem 3 as the paper prints it.
    pub fn printed(&self) -> Result<Printed> {
        let draws = self.printed_draws()?.unproven_value();
        Printed::new(
            "Theorem 3 as printed",
            "the sampling term is c times too small, and Theorem 2 is applied with no gap between its thresholds",
            &self.terms(2.0 / self.classes as f64, draws)?,
        )
    }

    /// The printed theorem with its slip of arithmetic mended, and the gap in its proof left open.
    pub fn printed_with_arithmetic_mended(&self) -> Result<Printed> {
        let draws = self.printed_draws()?.unproven_value();
        Printed::new(
            "Theorem 3 with its arithmetic mended",
            "Theorem 2 is applied with no gap between its thresholds",
            &self.terms(2.0, draws)?,
        )
    }

    /// The paper's number of draws, `⌈(4/ρ²) ln(c²ρ²m / 4 ln p)⌉`, where that is positive.
    pub fn printed_draws(&self) -> Result<Printed> {
        let rule = "above 4 ln(families) / (classes * margin)^2 for the printed form";
        let holds = self.log_argument(PRINTED_DRAWS)? > 0.0;
        require(holds, "samples", rule, self.samples)?;
        let draws = self.unrounded_draws(PRINTED_DRAWS)?.ceil().max(1.0);
        Printed::new(
            "the printed number of draws",
            "the proof needs 16 where the paper has 4",
            &[("draws", draws)],
        )
    }

    /// The real `n` at which `c exp(-nρ²/8) + √(n ln p / m)` has its local minimum. The paper's
    /// second footnote approximates it.
    pub fn stationary_draws(&self) -> Result<f64> {
        let log = self.log_argument(PRINTED_DRAWS)?;
        let rule = "at least 4e ln(families) / (classes * margin)^2 for a minimum to exist";
        require(log >= 1.0, "samples", rule, self.samples)?;
        // The lower branch of Lambert's function, negated: the w >= 1 with w - ln w = log.
        let w = first_float(log, 2.0 * log, |w| w - w.ln() >= log);
        let draws = PRINTED_DRAWS * w / self.margin / self.margin;
        representable("the number of draws", draws)
    }

    fn check(&self) -> Result<Checked> {
        let shared = MarginBound {
            loss: self.loss,
            classes: self.classes,
            margin: self.margin,
            complexity: self.complexity,
            samples: self.samples,
            delta: self.delta,
        };
        shared.check()
    }

    /// `ln(c²ρ²m / (multiple ln p))`.
    fn log_argument(&self, multiple: f64) -> Result<f64> {
        let x = self.check()?;
        let ln_families = several("families", self.families)?.ln();
        Ok(2.0 * (x.classes.ln() + x.margin.ln()) + (x.samples / (multiple * ln_families)).ln())
    }

    fn unrounded_draws(&self, multiple: f64) -> Result<f64> {
        Ok(multiple * self.log_argument(multiple)? / self.margin / self.margin)
    }

    fn terms(&self, sampling: f64, draws: f64) -> Result<[(&'static str, f64); 4]> {
        let x = self.check()?;
        let ln_families = several("families", self.families)?.ln();
        let surprise = 2.0 * draws * ln_families + x.surprise + LN_2;
        let sampling = sampling / x.margin * (ln_families / x.samples).sqrt();
        Ok([
            (LOSS, x.loss),
            ("complexity", 8.0 * x.classes * x.ratio),
            ("sampling", sampling),
            ("confidence", deviation(x.samples, surprise)),
        ])
    }

    fn cost_of_draws(&self, x: &Checked, draws: f64) -> (f64, f64) {
        let sampling = x.classes * (-draws * x.margin * x.margin / 32.0).exp();
        let ln_ways = ln_choose((self.families - 1) as f64, draws);
        (sampling, deviation(x.samples, ln_ways + x.surprise))
    }
}
