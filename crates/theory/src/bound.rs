//! What a formula returns: a guarantee, or a paper's printed value that is not one.

use std::fmt;

use serde::Serialize;

use crate::error::{Result, non_negative, representable};

/// The name of the term that [`Bound::gap`] leaves out.
pub(crate) const LOSS: &str = "empirical loss";

type Terms<'a> = &'a [(&'static str, f64)];

/// One summand of a bound.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Term {
    /// What the term pays for, such as `"empirical loss"`, `"complexity"` or `"confidence"`.
    pub name: &'static str,
    /// Its size.
    pub value: f64,
}

fn add_up(name: &'static str, terms: Terms) -> Result<(Vec<Term>, f64)> {
    let total = representable(name, terms.iter().map(|term| term.1).sum())?;
    let terms = terms.iter().map(|&(name, value)| Term { name, value });
    Ok((terms.collect(), total))
}

/// A proven upper bound: the sum of its terms, finite and not clipped.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Bound {
    name: &'static str,
    terms: Vec<Term>,
    total: f64,
    trivial: f64,
    vacuous: bool,
    derived_here: bool,
}

impl Bound {
    /// A bound on a probability of error, from its named terms. Their sum must be finite and not
    /// negative. That it holds is for the caller to prove.
    ///
    /// ```
    /// use genboost_theory::{Bound, hoeffding};
    ///
    /// let terms = [("empirical loss", 0.04), ("confidence", hoeffding(5000, 0.05)?)];
    /// let bound = Bound::on_error("Hoeffding", &terms)?;
    /// assert_eq!(bound.to_string(), "Hoeffding: 0.0574 = 0.0400 (empirical loss) + 0.0173 (confidence)");
    /// # Ok::<(), genboost_theory::Error>(())
    /// ```
    pub fn on_error(name: &'static str, terms: &[(&'static str, f64)]) -> Result<Self> {
        let bound = Self::against(1.0, name, terms)?;
        non_negative(name, bound.total).map(|_| bound)
    }

    /// A bound on any quantity that is known to be at most `trivial` without any data.
    pub fn against(
        trivial: f64,
        name: &'static str,
        terms: &[(&'static str, f64)],
    ) -> Result<Self> {
        let (terms, total) = add_up(name, terms)?;
        Ok(Self {
            name,
            terms,
            total,
            trivial: representable(name, trivial)?,
            vacuous: total >= trivial,
            derived_here: false,
        })
    }

    /// Marks its form as not peer reviewed.
    #[must_use]
    pub fn derived(self) -> Self {
        Self {
            derived_here: true,
            ..self
        }
    }

    /// Which bound this is, in a few words.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The summands, in the formula's order.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The summand of this name, if there is one.
    pub fn term(&self, name: &str) -> Option<f64> {
        let term = self.terms.iter().find(|term| term.name == name)?;
        Some(term.value)
    }

    /// The value of the bound.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// What the bound adds to the empirical loss.
    pub fn gap(&self) -> f64 {
        let others = self.terms.iter().filter(|term| term.name != LOSS);
        others.map(|term| term.value).sum()
    }

    /// What is known without any data: 1 for a probability of error, the initial gap for boosting.
    pub fn trivial(&self) -> f64 {
        self.trivial
    }

    /// Whether the total is no better than [`trivial`](Self::trivial).
    pub fn is_vacuous(&self) -> bool {
        self.vacuous
    }

    /// Whether this form was derived for this project, and so is not peer reviewed.
    pub fn is_derived_here(&self) -> bool {
        self.derived_here
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.4} ({})", self.value, self.name)
    }
}

/// One line. The total is rounded up, so that the printed number is still a bound.
impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = ((self.total * 1e4).ceil() / 1e4).min(f64::MAX);
        let vacuous = if self.vacuous { " (vacuous)" } else { "" };
        let terms = Vec::from_iter(self.terms.iter().map(Term::to_string)).join(" + ");
        write!(out, "{}: {total:.4}{vacuous} = {terms}", self.name)
    }
}

/// A formula as a paper prints it, where its proof gives something else. **Not a guarantee.**
///
/// It has no total and does not convert to a [`Bound`]:
///
/// ```compile_fail,E0308
/// fn certify(inputs: genboost_theory::EnsembleBound) -> genboost_theory::Bound {
///     inputs.printed().unwrap()
/// }
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Printed {
    name: &'static str,
    terms: Vec<Term>,
    unproven_value: f64,
    erratum: &'static str,
}

impl Printed {
    pub(crate) fn new(name: &'static str, erratum: &'static str, terms: Terms) -> Result<Self> {
        let (terms, unproven_value) = add_up(name, terms)?;
        Ok(Self {
            name,
            terms,
            unproven_value,
            erratum,
        })
    }

    /// Which formula this is, in a few words.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The summands, in the formula's order.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The sum of the terms.
    pub fn unproven_value(&self) -> f64 {
        self.unproven_value
    }

    /// How the formula departs from its proof.
    pub fn erratum(&self) -> &'static str {
        self.erratum
    }
}
