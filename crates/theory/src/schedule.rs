//! Decaying steps, and the rate of convergence that they buy.

use crate::bound::Printed;
use crate::error::{
    Result, count, edge, non_negative, open_share, positive, representable, require,
};

/// The steps `η_t = scale · t^(-decay)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    /// The first step.
    pub scale: f64,
    /// The exponent `s`; 0 keeps the step constant. Only the [`Rate`] needs it in a narrow range.
    pub decay: f64,
}

impl Schedule {
    /// The step of `round`, counted from 1.
    pub fn step(&self, round: u64) -> Result<f64> {
        let decay = non_negative("decay", self.decay)?;
        Ok(positive("scale", self.scale)? * count("round", round)?.powf(-decay))
    }
}

/// The claim of Theorem 4.1 that the optimisation error falls as `T^(-exponent)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rate {
    /// `α`, above 0 and below `edge · (1 - decay)`.
    pub exponent: f64,
    /// `β`, the weak learners' edge.
    pub edge: f64,
    /// The steps. The rate also needs a decay above [`Rate::least_decay`].
    pub schedule: Schedule,
    /// `B`, a bound on the Euclidean norm of any block's output.
    pub block_norm: f64,
    /// `Q`, as in [`BoostingBound`](crate::BoostingBound).
    pub comparator_radius: f64,
}

impl Rate {
    /// `(β + 1) / (β + 2)`: the rate holds for decays between this and 1.
    pub fn least_decay(edge: f64) -> Result<f64> {
        Ok((self::edge(edge)? + 1.0) / (edge + 2.0))
    }

    /// The round, not rounded, from which each step shrinks the excess risk enough for the rate
    /// (the paper's inequality 16), when the features start at 0.
    pub fn burn_in(&self) -> Result<f64> {
        let (rest, distance) = self.check()?;
        let limit = self.edge * rest;
        let base = rest * (self.exponent + 3.0 * limit) / (limit - self.exponent) * distance;
        representable("the burn-in", base.powf(1.0 / rest))
    }

    /// The same round as the paper's footnote gives it.
    pub fn printed_burn_in(&self) -> Result<Printed> {
        let (rest, distance) = self.check()?;
        let round = (self.exponent / self.edge * distance).powf(1.0 / rest);
        Printed::new(
            "the printed burn-in",
            "inequality 16 does not yet hold at this round",
            &[("round", round)],
        )
    }

    /// `1 - s`, and the comparator's radius in first steps.
    fn check(&self) -> Result<(f64, f64)> {
        let rest = 1.0 - open_share("decay", self.schedule.decay)?;
        let holds = self.exponent < edge(self.edge)? * rest && self.exponent > 0.0;
        let rule = "above 0 and below edge * (1 - decay)";
        require(holds, "exponent", rule, self.exponent)?;
        let distance = non_negative("comparator_radius", self.comparator_radius)?
            / positive("scale", self.schedule.scale)?
            / positive("block_norm", self.block_norm)?;
        Ok((rest, distance))
    }
}
