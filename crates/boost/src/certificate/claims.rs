//! What a certificate states, and how it prints.

use std::fmt;

use genboost_theory::{Bound, Choice, Term};
use serde::Serialize;

use super::bound_kind::BoundKind;

/// Every bound on a classifier's error whose assumptions hold, and why the others do not.
///
/// With probability at least `1 - delta` over the draw of the rows, all claims are true together,
/// so the least may be quoted. The rows must be drawn independently from the distribution that
/// the classifier will meet. `Display` gives a text for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Certificate {
    /// The number of rows.
    pub rows: usize,
    /// The rows that were misclassified, ties included.
    pub errors: usize,
    /// The groups that the rows came in, if they did. It is then these that must be independent,
    /// and the claims bound the mean of a new group's error rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<usize>,
    /// The probability that any claim is false.
    pub delta: f64,
    /// The bounds that hold.
    pub claims: Vec<Claim>,
    /// The bounds that do not apply.
    pub omissions: Vec<Omission>,
}

/// One bound that holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Claim {
    /// Which bound.
    pub bound: BoundKind,
    /// The error on new rows is at most this. It is not clipped at 1.
    pub value: f64,
    /// The parts that sum to the value.
    pub terms: Vec<Term>,
    /// Its share of the certificate's `delta`, before its own grids divide that further.
    pub delta: f64,
    /// Whether its form was derived for this project, and so is not peer reviewed.
    pub derived_here: bool,
    /// The margin that it was evaluated at, on the scale of the scores, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<f64>,
    /// What was measured or chosen for it, in words.
    pub detail: String,
}

/// One bound that does not apply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Omission {
    /// Which bound.
    pub bound: BoundKind,
    /// The assumption that is not met.
    pub reason: String,
}

/// A bound's value, with its [`Claim::margin`] and [`Claim::detail`].
pub(super) struct Worked {
    pub(super) bound: Bound,
    pub(super) margin: Option<f64>,
    pub(super) detail: String,
}

impl Worked {
    pub(super) fn new(bound: Bound, detail: impl Into<String>) -> Self {
        Self {
            bound,
            margin: None,
            detail: detail.into(),
        }
    }

    /// The bound at the `best` of a grid of so many margins.
    pub(super) fn at_margin(best: Choice<f64>, points: usize) -> Self {
        Self {
            bound: best.bound,
            margin: Some(best.candidate),
            detail: format!("margin {:.3}, one of {points}", best.candidate),
        }
    }
}

impl Certificate {
    /// The least claim, if any bound applies.
    pub fn best(&self) -> Option<&Claim> {
        let claims = self.claims.iter();
        claims.min_by(|a, b| a.value.total_cmp(&b.value))
    }

    /// The claim of one bound, if it applies.
    pub fn claim(&self, bound: BoundKind) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.bound == bound)
    }
}

impl Claim {
    /// Whether it allows every error, and so says nothing.
    pub fn is_vacuous(&self) -> bool {
        self.value >= 1.0
    }

    /// Rounded up, so that the printed number is still a bound.
    fn printed(&self) -> String {
        format!("{:.4}", (self.value * 1e4).ceil() / 1e4)
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (errors, rows, delta) = (self.errors, self.rows, self.delta);
        let error = errors as f64 / rows as f64;
        writeln!(out, "Errors: {errors} in {rows} rows ({error:.4})")?;
        let draws = self.groups.map_or("rows", |_| "groups");
        match self.best().filter(|best| !best.is_vacuous()) {
            Some(best) => writeln!(
                out,
                "Certified: the error on new {draws} is at most {}, with probability at least 1 - {delta}",
                best.printed()
            )?,
            None => writeln!(out, "Certified: nothing")?,
        }
        if !self.claims.is_empty() {
            writeln!(
                out,
                "\nBounds that hold, if these {draws} and new ones are drawn independently from one source:"
            )?;
        }
        for claim in &self.claims {
            let vacuous = if claim.is_vacuous() { " (vacuous)" } else { "" };
            let review = match claim.derived_here {
                true => "; this form is not peer reviewed",
                false => "",
            };
            let (bound, value, detail) = (claim.bound, claim.printed(), &claim.detail);
            writeln!(out, "  {bound}: {value}{vacuous}; {detail}{review}")?;
        }
        if !self.omissions.is_empty() {
            write!(out, "\nBounds that do not apply:")?;
        }
        for Omission { bound, reason } in &self.omissions {
            write!(out, "\n  {bound}: {reason}")?;
        }
        Ok(())
    }
}
