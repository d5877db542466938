//! Split conformal prediction: a new row's score is at most the `⌈(n + 1) c⌉`-th least of `n`
//! others with probability at least `c`.
//!
//! For groups, each of `n` has a weight of 1 that its rows share, and the quantile is where the
//! weights reach `(n + 1) c`. The promise is then for a random row of a new group.

use genboost_boost::error::require;
use serde::{Deserialize, Serialize};

use crate::draws::Draws;
use crate::error::{Error, Result};
use crate::words::short_percent;

/// Keeps a product that is whole but for rounding from asking for one more row.
const SLACK: f64 = 1e-12;

/// The scores that a new row's stays within, at coverages from 0.5 in steps of 0.001, and from 0.999
/// in steps of 0.0001. Any other coverage gets the next one up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantiles {
    draws: usize,
    are_groups: bool,
    /// A score, after the weight of the rows up to it.
    steps: Vec<(f64, f64)>,
}

impl Quantiles {
    /// From each row's score, which is finite, and higher where the model does worse.
    pub fn new(scores: &[f64], groups: Option<&[usize]>) -> Result<Self> {
        for score in scores {
            require(score.is_finite(), "a score", score, "a finite number")?;
        }
        let draws = Draws::new(scores.len(), groups)?;
        let sizes = draws.sizes();
        let weights = draws.ids().iter().map(|&draw| 1.0 / sizes[draw] as f64);
        let mut all = Vec::from_iter(weights.zip(scores.iter().copied()));
        all.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        for row in 1..all.len() {
            all[row].0 += all[row - 1].0;
        }
        let mut quantiles = Self {
            draws: draws.count(),
            are_groups: groups.is_some(),
            steps: all,
        };
        let coverages = (5000..9990).step_by(10).chain(9990..=10_000);
        let steps = coverages.filter_map(|parts| quantiles.step(f64::from(parts) / 1e4));
        quantiles.steps = Vec::from_iter(steps);
        quantiles.steps.dedup();
        Ok(quantiles)
    }

    fn step(&self, coverage: f64) -> Option<(f64, f64)> {
        let weight = (self.draws as f64 + 1.0) * coverage * (1.0 - SLACK);
        let place = self.steps.partition_point(|step| step.0 < weight);
        self.steps.get(place).or(self.steps.last()).copied()
    }

    /// The rows or groups that a `coverage` below 1 needs.
    pub fn needed(coverage: f64) -> usize {
        let coverage = coverage * (1.0 - SLACK);
        (coverage / (1.0 - coverage)).ceil() as usize
    }

    /// The rows, or the groups, that it was made of.
    pub fn draws(&self) -> usize {
        self.draws
    }

    /// The score that a new row's is at most, with probability at least `coverage`. That probability
    /// is over the new row and these together.
    pub fn at(&self, coverage: f64) -> Result<f64> {
        let is_share = coverage > 0.0 && coverage < 1.0;
        require(is_share, "the coverage", coverage, "above 0 and below 1")?;
        let needed = Self::needed(coverage);
        let step = self.step(coverage).filter(|_| self.draws >= needed);
        step.map(|step| step.1).ok_or_else(|| Error::TooFewRows {
            promise: format!("a coverage of {}", short_percent(coverage)),
            needed,
            got: self.draws,
            counted: if self.are_groups { "groups" } else { "rows" }.to_owned(),
        })
    }
}
