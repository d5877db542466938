//! Abstention: answering only the rows that a model is sure enough of to keep to an error rate.
//!
//! Given the doubt of the `(k + 1)`-th surest row, the rows with less doubt are an independent
//! sample of all such rows, so the exact binomial tail tests their error. The cuts are tested from
//! the surest on, and one that passes hands its share of δ to the next (the fallback procedure).
//! Shares enter at fixed places, so one unlucky row does not end the search.

use genboost_boost::error::{expect_count, require};
use genboost_theory::HoldOut;
use serde::{Deserialize, Serialize};

use crate::draws::Draws;
use crate::error::{Error, Result};
use crate::split::shuffled;
use crate::words::{rounded, short_percent};

/// Each cut has this many times the rows of the one before.
const GROWTH: f64 = 1.02;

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

    fn widest(&self, max_error: f64, delta: f64) -> Option<Abstention> {
        // The first share enters where no error would just pass, and each other at twice the last.
        let entry = |shares: u32, number: u32| {
            Self::needed(max_error, delta / f64::from(shares)).saturating_mul(1 << number)
        };
        let shares = (1..32)
            .take_while(|&shares| entry(shares, shares - 1) <= self.draws)
            .last()?;
        let (mut entered, mut level, mut widest) = (0, 0.0, None);
        for cut in &self.cuts {
            while entered < shares && entry(shares, entered) <= cut.rank {
                entered += 1;
                level += delta / f64::from(shares);
            }
            let test = HoldOut {
                errors: cut.errors as u64,
                samples: cut.answered as u64,
                delta: level,
            };
            match level > 0.0 && test.bound().is_ok_and(|bound| bound.total() <= max_error) {
                true => widest = Some(cut),
                false => level = 0.0,
            }
        }
        widest.map(|cut| Abstention {
            below: cut.below,
            answered: cut.answered as f64 / self.draws as f64,
        })
    }
}
