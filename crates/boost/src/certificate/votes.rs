//! Bounds for a weighted vote, whose scores are the classes' shares of the weight.

use genboost_theory::{
    Behaviours, Bound, DirichletVote, EnsembleBound, MarginBound, MarginTrial, Margins, PacBayes,
    Trees, best_margin, dirichlet_kl, geometric_grid, mixture_complexity, vote_kl,
};
use ndarray::{Array2, ArrayView1, ArrayView2};

use super::claims::Worked;
use crate::error::{Error, Result, expect_count, require};
use crate::target::Task;

/// The grid of margins. It ends just below 1, as a margin loss counts the rows at the margin too.
const MARGINS: (f64, f64, usize) = (0.01, 0.999, 32);
/// The Dirichlet bound holds for all concentrations at once, so trying these costs nothing.
const CONCENTRATIONS: (f64, f64, usize) = (1.0, 1e7, 113);

#[derive(Clone, Debug)]
pub(super) struct VoteEvidence {
    pub(super) margins: Margins,
    classes: u64,
    weights: Vec<f64>,
    /// By row, the share of the weight that is on wrong voters.
    wrong: Vec<f64>,
    trees: Option<Families>,
}

/// Trees grouped by depth.
#[derive(Clone, Copy, Debug)]
struct Families {
    count: u64,
    /// The complexity of each voter's family, averaged by weight.
    mixture: f64,
    /// The complexity of the deepest family, which holds the others.
    union: f64,
}

impl VoteEvidence {
    pub(super) fn count(
        votes: ArrayView2<usize>,
        weights: &[f64],
        labels: ArrayView1<usize>,
        classes: usize,
    ) -> Result<Self> {
        require(!votes.is_empty(), "votes", "empty", "rows by voters")?;
        expect_count("labels", votes.nrows(), labels.len())?;
        expect_count("weights", votes.ncols(), weights.len())?;
        Task::Classes(classes).check()?;
        let total: f64 = weights.iter().sum();
        for &weight in weights {
            require(weight >= 0.0, "weight", weight, "0 or more")?;
        }
        require(
            total.is_finite() && total > 0.0,
            "weights",
            total,
            "finite and above 0 in sum",
        )?;

        let mut shares = Array2::<f64>::zeros((votes.nrows(), classes));
        for ((row, voter), &label) in votes.indexed_iter() {
            *shares.get_mut([row, label]).ok_or(Error::Label {
                row,
                label,
                classes,
            })? += weights[voter];
        }
        shares /= total;
        let margins = Margins::from_scores(shares.view(), labels)?;
        let wrong = |(row, &label): (usize, &usize)| (1.0 - shares[[row, label]]).max(0.0);
        Ok(Self {
            margins,
            classes: classes as u64,
            weights: weights.to_vec(),
            wrong: labels.iter().enumerate().map(wrong).collect(),
            trees: None,
        })
    }

    pub(super) fn set_trees(
        &mut self,
        depths: &[usize],
        max_depth: usize,
        features: usize,
    ) -> Result<()> {
        expect_count("depths", self.weights.len(), depths.len())?;
        require(max_depth > 0, "max_depth", max_depth, "at least 1")?;
        let trees = Trees::with_any_threshold(features as u64, self.margins.samples())?;
        let complexity = |&depth: &usize| {
            require(depth <= max_depth, "depth", depth, "at most `max_depth`")?;
            // A lone leaf belongs to the family of stumps.
            Ok(trees.of_depth(depth.max(1) as u64)?)
        };
        let complexities = depths.iter().map(complexity).collect::<Result<Vec<_>>>()?;
        self.trees = Some(Families {
            count: max_depth as u64,
            mixture: mixture_complexity(&self.weights, &complexities)?,
            union: complexity(&max_depth)?,
        });
        Ok(())
    }

    pub(super) fn has_idle_voter(&self) -> bool {
        self.weights.contains(&0.0)
    }

    pub(super) fn are_trees(&self) -> bool {
        self.trees.is_some()
    }

    /// Theorem 2 for all weightings of voters that were fixed before the rows were drawn.
    pub(super) fn margin_of_voters(&self, delta: f64) -> Result<Worked> {
        let class = Behaviours {
            ln_count: (self.weights.len() as f64 * self.classes as f64).ln(),
            width: 1.0,
            samples: self.margins.samples(),
        };
        self.margin(class.complexity()?, delta)
    }

    /// Theorem 2 for all votes of trees within the greatest depth.
    pub(super) fn margin_of_trees(&self, delta: f64) -> Result<Worked> {
        self.margin(self.tree_families()?.union, delta)
    }

    fn margin(&self, complexity: f64, delta: f64) -> Result<Worked> {
        self.at_best_margin(delta, |trial| {
            let inputs = MarginBound {
                loss: trial.ramp_loss,
                classes: self.classes,
                margin: trial.margin,
                complexity,
                samples: trial.samples,
                delta: trial.delta,
            };
            inputs.linear()
        })
    }

    pub(super) fn families(&self, delta: f64) -> Result<Worked> {
        let families = self.tree_families()?;
        self.at_best_margin(delta, |trial| {
            let inputs = EnsembleBound {
                loss: trial.ramp_loss,
                classes: self.classes,
                margin: trial.margin,
                complexity: families.mixture,
                families: families.count,
                samples: trial.samples,
                delta: trial.delta,
            };
            inputs.direct()
        })
    }

    pub(super) fn first_order(&self, delta: f64) -> Result<Worked> {
        let inputs = self.pac_bayes(1, delta)?;
        let detail = format!("a random voter errs on {:.4}", inputs.loss);
        Ok(Worked::new(inputs.first_order_vote()?, detail))
    }

    pub(super) fn tandem(&self, delta: f64) -> Result<Worked> {
        let inputs = self.pac_bayes(2, delta)?;
        let detail = format!("two random voters both err on {:.4}", inputs.loss);
        Ok(Worked::new(inputs.tandem_vote()?, detail))
    }

    pub(super) fn dirichlet(&self, delta: f64) -> Result<Worked> {
        let (low, high, points) = CONCENTRATIONS;
        let mut posteriors = Vec::new();
        for concentration in geometric_grid(low, high, points)? {
            posteriors.push((concentration, dirichlet_kl(&self.weights, concentration)?));
        }
        self.at_best_margin(delta, |trial| {
            let at = |&(concentration, kl): &(f64, f64)| {
                let inputs = DirichletVote {
                    loss: trial.loss,
                    classes: self.classes,
                    margin: trial.margin,
                    concentration,
                    kl,
                    samples: trial.samples,
                    delta: trial.delta,
                };
                inputs.bound()
            };
            let lower = |a: &Bound, b: &Bound| a.total().total_cmp(&b.total());
            posteriors[1..]
                .iter()
                .try_fold(at(&posteriors[0])?, |best, next| {
                    Ok(std::cmp::min_by(best, at(next)?, lower))
                })
        })
    }

    /// The inputs for the loss that `voters` random voters all err.
    fn pac_bayes(&self, voters: i32, delta: f64) -> Result<PacBayes> {
        let joint = self.wrong.iter().map(|share| share.powi(voters));
        Ok(PacBayes {
            loss: joint.sum::<f64>() / self.wrong.len() as f64,
            kl: vote_kl(&self.weights)?,
            samples: self.margins.samples(),
            delta,
        })
    }

    fn tree_families(&self) -> Result<Families> {
        self.trees.ok_or(Error::Unsupported("voters of no family"))
    }

    fn at_best_margin(
        &self,
        delta: f64,
        bound: impl FnMut(MarginTrial) -> genboost_theory::Result<Bound>,
    ) -> Result<Worked> {
        let (low, high, points) = MARGINS;
        let grid = geometric_grid(low, high, points)?;
        let best = best_margin(&self.margins, &grid, delta, bound)?;
        Ok(Worked::at_margin(best, points))
    }
}
