//! What is known of a classifier and some rows, and which bounds that allows.

use std::sync::Arc;

use genboost_theory::{GroupHoldOut, HoldOut, Margins};
use ndarray::{ArrayView1, ArrayView2};

use super::bound_kind::BoundKind;
use super::claims::{Certificate, Claim, Omission, Worked};
use super::custom::{ErrorBound, Fitted, Observed};
use super::head::HeadEvidence;
use super::votes::VoteEvidence;
use crate::engine::Evaluator;
use crate::error::{Result, require};
use crate::examples::Examples;
use crate::model::Model;

const DEPENDENT_ROWS: &str = "the rows of one group are not independent";

/// How a classifier did on some rows, and what those rows had to do with its training.
///
/// Unless told otherwise, the rows had no part in training it, scaling its input or choosing it.
///
/// ```
/// use genboost_boost::Evidence;
///
/// let certificate = Evidence::of_errors(200, 5000)?.certify(0.05)?;
/// assert!(certificate.best().is_some_and(|best| (0.044..0.045).contains(&best.value)));
/// # Ok::<(), genboost_boost::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Evidence {
    observed: Observed,
    custom: Vec<Arc<dyn ErrorBound>>,
    structure: Structure,
    fitted: Fitted,
    candidates: usize,
}

#[derive(Clone, Debug)]
enum Structure {
    Unknown,
    Head(HeadEvidence),
    Votes(VoteEvidence),
    /// So many groups, and the mean of their error rates.
    Groups(usize, f64),
}

/// A bound, waiting for its share of `delta`.
type Formula<'a> = Box<dyn Fn(f64) -> Result<Worked> + 'a>;

impl Evidence {
    /// Any classifier, which made `errors` mistakes in `rows` rows.
    pub fn of_errors(errors: usize, rows: usize) -> Result<Self> {
        require(rows > 0, "rows", rows, "at least 1")?;
        require(errors <= rows, "errors", errors, "at most the rows")?;
        Ok(Self {
            observed: Observed {
                rows,
                errors,
                margins: None,
            },
            custom: Vec::new(),
            structure: Structure::Unknown,
            fitted: Fitted::default(),
            candidates: 1,
        })
    }

    /// Any classifier, on rows that come in independent groups: each one's errors and rows. Every
    /// group counts once, whatever its size.
    pub fn of_groups(groups: &[(usize, usize)]) -> Result<Self> {
        let (mut all_errors, mut all_rows, mut rates) = (0_usize, 0_usize, 0.0);
        for &(errors, rows) in groups {
            require(rows > 0, "a group's rows", rows, "at least 1")?;
            require(errors <= rows, "errors", errors, "at most the rows")?;
            all_errors = all_errors.saturating_add(errors);
            all_rows = all_rows.saturating_add(rows);
            rates += errors as f64 / rows as f64;
        }
        Ok(Self {
            structure: Structure::Groups(groups.len(), rates / groups.len() as f64),
            ..Self::of_errors(all_errors, all_rows)?
        })
    }

    /// Any classifier, from its scores or probabilities, rows by classes. A tie is an error.
    pub fn of_scores(scores: ArrayView2<f32>, labels: ArrayView1<usize>) -> Result<Self> {
        Self::of_margins(&Margins::from_scores(scores, labels)?)
    }

    /// A boosted network at its [best round](Model::best_round). If these rows chose that round
    /// as validation rows, say so with [`chosen_among`](Self::chosen_among).
    pub fn of_model(model: &Model, evaluator: &dyn Evaluator, examples: Examples) -> Result<Self> {
        let head = HeadEvidence::measure(model, evaluator, examples)?;
        let mut evidence = Self::of_margins(&head.margins)?;
        evidence.structure = Structure::Head(head);
        Ok(evidence)
    }

    /// A weighted vote. `votes` is rows by voters and holds classes, and no weight is negative.
    ///
    /// Every voter that could have been given weight must be listed, with 0 if it got none.
    pub fn of_votes(
        votes: ArrayView2<usize>,
        weights: &[f64],
        labels: ArrayView1<usize>,
        classes: usize,
    ) -> Result<Self> {
        let votes = VoteEvidence::count(votes, weights, labels, classes)?;
        let mut evidence = Self::of_margins(&votes.margins)?;
        evidence.structure = Structure::Votes(votes);
        Ok(evidence)
    }

    fn of_margins(margins: &Margins) -> Result<Self> {
        let mut evidence = Self::of_errors(margins.errors() as usize, margins.as_slice().len())?;
        evidence.observed.margins = Some(margins.clone());
        Ok(evidence)
    }

    /// States that the voters are trees of these `depths`, which cut one of `features` columns at
    /// a time. `max_depth` is the limit that was set before seeing the rows.
    pub fn trees(mut self, depths: &[usize], max_depth: usize, features: usize) -> Result<Self> {
        let is_vote = matches!(self.structure, Structure::Votes(_));
        require(is_vote, "evidence", "not a vote", "a vote to have trees")?;
        if let Structure::Votes(votes) = &mut self.structure {
            votes.set_trees(depths, max_depth, features)?;
        }
        Ok(self)
    }

    /// States that these rows trained that much of the classifier.
    pub fn fitted(mut self, fitted: Fitted) -> Self {
        self.fitted = fitted;
        self
    }

    /// States that these rows picked the classifier from so many, such as a fit's rounds, none of
    /// which they shaped in any other way. Each takes an equal share of `delta`.
    pub fn chosen_among(mut self, candidates: usize) -> Self {
        self.candidates = candidates;
        self
    }

    /// What an [`ErrorBound`] is told.
    pub fn observed(&self) -> &Observed {
        &self.observed
    }

    /// Adds a bound of your own, which must have been chosen before these rows were seen.
    pub fn with_bound(mut self, bound: impl ErrorBound + 'static) -> Self {
        self.custom.push(Arc::new(bound));
        self
    }

    /// The bounds that all hold with probability at least `1 - delta`.
    pub fn certify(&self, delta: f64) -> Result<Certificate> {
        let is_probability = delta > 0.0 && delta < 1.0;
        require(is_probability, "delta", delta, "above 0 and below 1")?;
        let candidates = self.candidates;
        require(candidates > 0, "candidates", candidates, "at least 1")?;

        let (mut formulas, mut omissions) = (Vec::new(), Vec::new());
        let groups = match self.structure {
            Structure::Groups(groups, _) => Some(groups),
            _ => None,
        };
        let built_in = (groups.map(|_| BoundKind::GroupHoldOut).into_iter())
            .chain(BoundKind::ALL)
            .map(|bound| (bound, self.formula(bound)));
        let custom = (self.custom.iter())
            .map(|own| (BoundKind::Custom(own.name()), self.custom_formula(&**own)));
        for (bound, formula) in built_in.chain(custom) {
            match formula {
                Ok(formula) => formulas.push((bound, formula)),
                Err(reason) => omissions.push(Omission {
                    bound,
                    reason: reason.to_owned(),
                }),
            }
        }
        // The hold-out bound is nearly always the least, so it gets as much as the rest together.
        let others = formulas.len().saturating_sub(1).max(1) as f64;
        let stake = |bound: BoundKind| match bound {
            BoundKind::HoldOut => others,
            _ => 1.0,
        };
        let stakes: f64 = formulas.iter().map(|(bound, _)| stake(*bound)).sum();
        // The weights may follow from the rows, so this bound keeps its stake, which goes unused.
        if matches!(&self.structure, Structure::Votes(votes) if votes.has_idle_voter()) {
            let unusable = formulas.extract_if(.., |(bound, _)| *bound == BoundKind::DirichletVote);
            omissions.extend(unusable.map(|(bound, _)| Omission {
                bound,
                reason: "it is infinite where a voter has no weight".to_owned(),
            }));
        }
        let claim = |(bound, formula): &(BoundKind, Formula)| {
            let share = delta * stake(*bound) / stakes / candidates as f64;
            let Worked {
                bound: worked,
                margin,
                detail,
            } = formula(share)?;
            Ok(Claim {
                bound: *bound,
                value: worked.total(),
                terms: worked.terms().to_vec(),
                delta: share,
                derived_here: worked.is_derived_here(),
                margin,
                detail,
            })
        };
        Ok(Certificate {
            rows: self.observed.rows,
            errors: self.observed.errors,
            groups,
            delta,
            claims: formulas.iter().map(claim).collect::<Result<_>>()?,
            omissions,
        })
    }

    /// A bound, or why it does not apply. That never depends on the rows' values, so the shares of
    /// `delta` are fixed before the rows are seen.
    fn formula(&self, bound: BoundKind) -> Result<Formula<'_>, &'static str> {
        use BoundKind::*;
        use Structure::{Groups, Head, Votes};

        let unseen = self.fitted != Fitted::Everything;
        Ok(match (bound, &self.structure) {
            (GroupHoldOut, &Groups(groups, loss)) if self.fitted == Fitted::Nothing => {
                Box::new(move |d| group_hold_out(groups, loss, d))
            }
            (HoldOut, Groups(..)) => return Err(DEPENDENT_ROWS),
            (HoldOut, _) if self.fitted == Fitted::Nothing => Box::new(|d| self.hold_out(d)),
            (HoldOut | GroupHoldOut, _) => return Err("the classifier was fitted to these rows"),

            (Margin, Head(head)) if unseen => Box::new(|d| head.margin(d)),
            (HeadNorm, Head(head)) if unseen => Box::new(|d| head.norm(d)),
            (GaussianHead, Head(head)) if unseen => Box::new(|d| head.gaussian(d)),
            (Margin | HeadNorm | GaussianHead, Head(_)) => {
                return Err("the features under the head were learnt from these rows");
            }
            (HeadNorm | GaussianHead, _) => return Err("it needs one network with a linear head"),

            (Margin, Votes(votes)) if unseen => Box::new(|d| votes.margin_of_voters(d)),
            (Margin, Votes(votes)) if votes.are_trees() => Box::new(|d| votes.margin_of_trees(d)),
            (Families, Votes(votes)) if votes.are_trees() => Box::new(|d| votes.families(d)),
            (Families, _) => return Err("it needs a vote of trees with known depths"),

            (FirstOrderVote, Votes(votes)) if unseen => Box::new(|d| votes.first_order(d)),
            (TandemVote, Votes(votes)) if unseen => Box::new(|d| votes.tandem(d)),
            (DirichletVote, Votes(votes)) if unseen => Box::new(|d| votes.dirichlet(d)),
            (Margin | FirstOrderVote | TandemVote | DirichletVote, Votes(_)) => {
                return Err("the voters were trained on these rows");
            }
            (FirstOrderVote | TandemVote | DirichletVote, _) => {
                return Err("it needs a vote in which each voter names one class");
            }

            (Margin, _) => return Err("it needs one network with a linear head, or a vote"),
            (Regret, _) => {
                return Err("it bounds the excess loss of a guaranteed fit, not the error");
            }
            (Custom(_), _) => return Err("it was not given"),
        })
    }

    fn custom_formula<'a>(&'a self, own: &'a dyn ErrorBound) -> Result<Formula<'a>, &'static str> {
        if matches!(self.structure, Structure::Groups(..)) {
            return Err(DEPENDENT_ROWS);
        }
        if !own.allows(self.fitted) {
            return Err("the classifier was fitted to these rows");
        }
        Ok(Box::new(|delta| {
            let bound = own.bound(&self.observed, delta)?;
            let terms = bound.terms().iter().map(ToString::to_string);
            let detail = Vec::from_iter(terms).join(" + ");
            Ok(Worked::new(bound, detail))
        }))
    }

    fn hold_out(&self, delta: f64) -> Result<Worked> {
        let inputs = HoldOut {
            errors: self.observed.errors as u64,
            samples: self.observed.rows as u64,
            delta,
        };
        Ok(Worked::new(inputs.bound()?, "exact binomial tail"))
    }
}

fn group_hold_out(groups: usize, loss: f64, delta: f64) -> Result<Worked> {
    let inputs = GroupHoldOut {
        loss,
        groups: groups as u64,
        delta,
    };
    let detail = format!("{groups} groups, whose error rates have the mean {loss:.4}");
    Ok(Worked::new(inputs.bound()?, detail))
}
