//! Abstention: answering only the rows that a model is sure enough of to keep to an error rate.
//!
//! Given the doubt of the `(k + 1)`-th surest row, the rows with less doubt are an independent
//! sample of all such rows, so the exact binomial tail tests their error. A few values of `k` are
//! tested, each with an equal share of δ. They follow from the number of rows alone.

use genboost_boost::error::{expect_count, require};
use genboost_theory::HoldOut;
use serde::{Deserialize, Serialize};

use crate::draws::Draws;
use crate::error::{Error, Result};
use crate::split::shuffled;
use crate::words::{rounded, short_percent};

/// Each cut that is kept has this many times the rows of the one before.
const GROWTH: f64 = 1.02;
const MOST_TESTS: usize = 24;

/// The errors among the surest rows, for ever more of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risks {
    draws: usize,
    are_groups: bool,
    cuts: Vec<Cut>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cut {
    /// The rows that it was meant to answer. Ties at `below` leave fewer.
    rank: usize,
    below: Option<f64>,
    answered: usize,
    errors: usize,
}

/// Which rows to answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Abstention {
    /// Those with less doubt than this, or all.
    pub below: Option<f64>,
    /// Their share among the rows that set it.
    pub answered: f64,
}

impl Abstention {
    /// Whether a row with this much `doubt` is answered.
    pub fn answers(&self, doubt: f64) -> bool {
        self.below.is_none_or(|below| doubt < below)
    }
}

impl Risks {
    /// From each row's doubt, which is finite, and whether its answer is wrong. Of each group one
    /// row is drawn, so the promise is for a random row of a new group.
    pub fn new(doubts: &[f64], are_wrong: &[bool], groups: Option<&[usize]>) -> Result<Self> {
        expect_count("outcomes", doubts.len(), are_wrong.len())?;
        for doubt in doubts {
            require(doubt.is_finite(), "a doubt", doubt, "a finite number")?;
        }
        let draws = Draws::new(doubts.len(), groups)?;
        let mut rows = vec![(0.0, false); draws.count()];
        for row in shuffled(doubts.len(), 0) {
            rows[draws.ids()[row]] = (doubts[row], are_wrong[row]);
        }
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let next = |&rank: &usize| {
            (rank < rows.len()).then(|| rows.len().min((rank as f64 * GROWTH) as usize + 1))
        };
        let (mut before, mut errors) = (0, 0);
        let cut = |rank: usize| {
            let below = rows.get(rank).map(|row| row.0);
            let answered = rows.partition_point(|row| below.is_none_or(|below| row.0 < below));
            errors += rows[before..answered].iter().filter(|row| row.1).count();
            before = answered;
            Cut {
                rank,
                below,
                answered,
                errors,
            }
        };
        Ok(Self {
            draws: draws.count(),
            are_groups: groups.is_some(),
            cuts: std::iter::successors(next(&0), next).map(cut).collect(),
        })
    }

    /// The rows or groups without an error that a promise needs.
    pub fn needed(max_error: f64, delta: f64) -> usize {
        (delta.ln() / (-max_error).ln_1p()).ceil().max(1.0) as usize
    }

    /// Answers as many rows as it can, such that with probability at least `1 - delta` over these
    /// rows, the error rate among the new ones that are answered is at most `max_error`.
    pub fn abstention(&self, max_error: f64, delta: f64) -> Result<Abstention> {
        for (name, value) in [("the greatest error", max_error), ("delta", delta)] {
            require(
                value > 0.0 && value < 1.0,
                name,
                value,
                "above 0 and below 1",
            )?;
        }
        let needed = Self::needed(max_error, delta);
        if self.draws < needed {
            return Err(Error::TooFewRows {
                promise: format!(
                    "an error of at most {} with {} confidence",
                    short_percent(max_error),
                    short_percent(1.0 - delta)
                ),
                needed,
                got: self.draws,
                counted: if self.are_groups { "groups" } else { "rows" }.to_owned(),
            });
        }
        self.widest(max_error, delta).ok_or_else(|| {
            let higher = (1..).map(|step| rounded(max_error * 1.05_f64.powi(step), 2));
            let mut higher = higher.take_while(|&level| level < 1.0);
            Error::TooManyErrors {
                wanted: max_error,
                least: higher.find(|&level| self.widest(level, delta).is_some()),
            }
        })
    }

    /// The tests are evenly spaced, from all the rows down to the fewest that could pass.
    fn widest(&self, max_error: f64, delta: f64) -> Option<Abstention> {
        let fewest = |tests: usize| Self::needed(max_error, delta / tests as f64);
        // Each further test asks more of all, which few rows cannot afford.
        let affordable = (2 * (self.draws / fewest(1))).clamp(2, MOST_TESTS);
        let tests = (1..=affordable).rfind(|&tests| fewest(tests) <= self.draws)?;
        let passing = (0..tests).find_map(|test| {
            let rank = self.draws - (self.draws - fewest(tests)) * test / (tests - 1).max(1);
            let cut = self.cuts.iter().find(|cut| cut.rank >= rank)?;
            let inputs = HoldOut {
                errors: cut.errors as u64,
                samples: cut.answered as u64,
                delta: delta / tests as f64,
            };
            (inputs.bound().ok()?.total() <= max_error).then_some(cut)
        });
        passing.map(|cut| Abstention {
            below: cut.below,
            answered: cut.answered as f64 / self.draws as f64,
        })
    }
}
