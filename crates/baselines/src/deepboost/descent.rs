//! DeepBoost's coordinate descent.

use genboost_theory::{DeepBoostStep, TreeShape};
use genboost_trees::{Bins, ClassTree};
use ndarray::ArrayView2;

use super::params::DeepBoostParams;
use crate::{Error, Result};

/// A slope this slight, relative to the rows' total weight, is rounding error.
const LEAST_SLOPE: f64 = 1e-9;
/// Below this total the rows' weights begin to underflow, and the loss is as good as 0.
const LEAST_WEIGHT: f64 = 1e-200;

const BINS: usize = 64;

/// One round: a change to one tree's weight, and the objective after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub(super) tree: usize,
    pub(super) change: f64,
    pub(super) objective: f64,
}

struct Member {
    tree: ClassTree,
    /// Its class for each training row.
    classes: Vec<u16>,
    /// `λ·r + β`.
    price: f64,
    weight: f64,
}

pub(super) struct Descent<'a> {
    params: &'a DeepBoostParams,
    bins: Bins,
    labels: &'a [usize],
    features: usize,
    classes: usize,
    members: Vec<Member>,
    /// Rows by classes.
    scores: Vec<f64>,
    /// Rows by classes: how fast the loss falls with each score, over `total_weight`.
    gains: Vec<f64>,
    /// The sum of the loss's slopes in the wrong classes' scores.
    total_weight: f64,
}

impl<'a> Descent<'a> {
    pub(super) fn new(
        params: &'a DeepBoostParams,
        x: ArrayView2<f32>,
        labels: &'a [usize],
        classes: usize,
    ) -> Result<Self> {
        let mut descent = Self {
            params,
            bins: Bins::new(x, BINS)?,
            labels,
            features: x.ncols(),
            classes,
            members: Vec::new(),
            scores: vec![0.0; labels.len() * classes],
            gains: vec![0.0; labels.len() * classes],
            total_weight: 0.0,
        };
        descent.reweigh()?;
        Ok(descent)
    }

    pub(super) fn run(mut self) -> Result<(Vec<ClassTree>, Vec<Step>)> {
        let mut steps = Vec::new();
        while steps.len() < self.params.rounds && self.total_weight > LEAST_WEIGHT {
            let Some((tree, standing)) = self.steepest()? else {
                break;
            };
            let change = standing.step()?;
            let member = &mut self.members[tree];
            member.weight += change;
            for (scores, &class) in self.scores.chunks_mut(self.classes).zip(&member.classes) {
                scores[usize::from(class)] += change;
            }
            steps.push(Step {
                tree,
                change,
                objective: self.reweigh()?,
            });
        }
        if steps.is_empty() {
            return Err(Error::NoUsefulTree);
        }
        let trees = self.members.into_iter().map(|member| member.tree);
        Ok((trees.collect(), steps))
    }

    /// The old or new member along which the objective falls fastest. A new one joins the members.
    fn steepest(&mut self) -> Result<Option<(usize, DeepBoostStep)>> {
        let old = self.members.len();
        let gains = ArrayView2::from_shape((self.labels.len(), self.classes), &self.gains);
        let gains = gains.map_err(|_| Error::Empty)?;
        // What a row gains from its own class is its weight.
        let own = self
            .labels
            .iter()
            .enumerate()
            .map(|(row, &label)| gains[[row, label]]);
        for tree in ClassTree::grow(
            &self.bins,
            gains,
            &Vec::from_iter(own),
            self.params.max_depth,
        )? {
            let classes = tree
                .classify_binned(&self.bins)?
                .iter()
                .map(|&class| class as u16)
                .collect();
            let shape = TreeShape {
                splits: tree.splits() as u64,
                features: self.features as u64,
                samples: self.labels.len() as u64,
            };
            let price = self.params.complexity_penalty * shape.deepboost_penalty()?;
            self.members.push(Member {
                tree,
                classes,
                price: price + self.params.weight_penalty,
                weight: 0.0,
            });
        }
        let (mut best, mut steepest) = (None, LEAST_SLOPE);
        for (index, member) in self.members.iter().enumerate() {
            let standing = self.standing(member);
            let slope = 2.0 * standing.error - 1.0 + standing.penalty;
            if slope.abs() > steepest && (slope < 0.0 || member.weight > 0.0) {
                (best, steepest) = (Some((index, standing)), slope.abs());
            }
        }
        let mut new = self.members.split_off(old);
        if let Some((index, _)) = best.as_mut().filter(|best| best.0 >= old) {
            self.members.push(new.swap_remove(*index - old));
            *index = old;
        }
        Ok(best)
    }

    fn standing(&self, member: &Member) -> DeepBoostStep {
        let rows = self.gains.chunks_exact(self.classes).zip(&member.classes);
        let edge: f64 = rows.map(|(gains, &class)| gains[usize::from(class)]).sum();
        DeepBoostStep {
            error: ((1.0 - edge) / 2.0).clamp(0.0, 1.0),
            penalty: member.price * self.labels.len() as f64 / self.total_weight,
            weight: member.weight,
        }
    }

    /// Brings the gains up to date with the scores, and returns the objective.
    fn reweigh(&mut self) -> Result<f64> {
        let (mut loss, mut total) = (0.0, 0.0);
        let scores = self.scores.chunks(self.classes).zip(self.labels);
        for ((scores, &label), slopes) in scores.zip(self.gains.chunks_mut(self.classes)) {
            loss += self.params.objective.row_loss(scores, label, slopes)?;
            let weight: f64 = slopes.iter().sum();
            slopes[label] = -weight;
            total += weight;
        }
        self.total_weight = total;
        let factor = -total.max(LEAST_WEIGHT).recip();
        self.gains.iter_mut().for_each(|slope| *slope *= factor);
        let prices = self.members.iter().map(|m| m.price * m.weight);
        Ok(loss / self.labels.len() as f64 + prices.sum::<f64>())
    }
}
