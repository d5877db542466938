//! Multi-class DeepBoost (Kuznetsov, Mohri and Syed, 2014): a vote of trees in which a deep tree
//! must earn its place.
//!
//! It minimises the mean loss plus `Σ_j (λ·r_j + β)·α_j` by coordinate descent, where `α_j ≥ 0` is
//! the weight of tree `j` and `r_j` its complexity. With `λ = β = 0` and the sum objective it is
//! AdaBoost.MR.

mod descent;
mod params;

use genboost_trees::ClassTree;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::error::check_count;
use crate::schema::Schema;
use crate::{Ensemble, Error, Result};
use descent::{Descent, Step};
pub use params::DeepBoostParams;

const MAX_ROUNDS: usize = 1_000_000;
const MAX_DEPTH: usize = 64;
/// Each tree's class for each training row is kept in 16 bits.
const MAX_CLASSES: usize = 1 << 16;

impl DeepBoostParams {
    /// Trains on the rows of `x`, labelled by `y`.
    pub fn train(&self, x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<DeepBoost> {
        check_count("rounds", self.rounds, MAX_ROUNDS)?;
        check_count("max_depth", self.max_depth, MAX_DEPTH)?;
        check_penalty("complexity_penalty", self.complexity_penalty)?;
        check_penalty("weight_penalty", self.weight_penalty)?;
        let (schema, classes) = Schema::learn(x, y)?;
        check_count("classes", schema.classes(), MAX_CLASSES)?;
        let classes = classes.to_vec();
        let (trees, steps) = Descent::new(self, x, &classes, schema.classes())?.run()?;
        Ok(DeepBoost {
            schema,
            trees,
            steps,
        })
    }
}

fn check_penalty(name: &'static str, value: f64) -> Result<()> {
    if (0.0..=1e6).contains(&value) {
        return Ok(());
    }
    Err(Error::Parameter {
        name,
        value: value.to_string(),
        rule: "between 0 and 1000000".to_owned(),
    })
}

/// A weighted vote of trees of mixed depths. A tie goes to the smallest label.
#[derive(Clone, Debug)]
pub struct DeepBoost {
    schema: Schema,
    trees: Vec<ClassTree>,
    steps: Vec<Step>,
}

/// The trees that have weight after some round, and their votes on some rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Votes {
    /// The label that each tree gives each row, rows by trees.
    pub votes: Array2<usize>,
    /// Each tree's weight, above 0.
    pub weights: Vec<f64>,
    /// Each tree's depth, a stump's being 1.
    pub depths: Vec<usize>,
}

impl DeepBoost {
    /// The objective, penalties included, after each round.
    pub fn objective_by_round(&self) -> Vec<f64> {
        self.steps.iter().map(|step| step.objective).collect()
    }

    /// The vote after `round`, in the form that a certificate takes.
    pub fn votes(&self, x: ArrayView2<f32>, round: usize) -> Result<Votes> {
        check_count("round", round, self.rounds())?;
        self.schema.check(x)?;
        let mut weights = vec![0.0; self.trees.len()];
        for step in &self.steps[..round] {
            weights[step.tree] += step.change;
        }
        let weighted = self.trees.iter().zip(weights);
        let (trees, weights): (Vec<_>, Vec<_>) = weighted.filter(|pair| pair.1 > 0.0).unzip();
        let mut votes = Array2::zeros((x.nrows(), trees.len()));
        for (tree, mut column) in trees.iter().zip(votes.columns_mut()) {
            column.assign(&tree.classify(x)?.mapv(|class| self.schema.label(class)));
        }
        Ok(Votes {
            votes,
            weights,
            depths: trees.iter().map(|tree| tree.depth()).collect(),
        })
    }

    /// Applies the first `rounds` steps, and shows `visit` the rows' scores after each.
    fn tally(
        &self,
        x: ArrayView2<f32>,
        rounds: usize,
        mut visit: impl FnMut(&[f64]),
    ) -> Result<Vec<f64>> {
        self.schema.check(x)?;
        let mut tally = vec![0.0; x.nrows() * self.schema.classes()];
        for step in &self.steps[..rounds] {
            let classes = self.trees[step.tree].classify(x)?;
            for (scores, class) in tally.chunks_mut(self.schema.classes()).zip(classes) {
                scores[class] += step.change;
            }
            visit(&tally);
        }
        Ok(tally)
    }

    fn winners(&self, tally: &[f64]) -> Array1<usize> {
        let rows = tally.chunks(self.schema.classes());
        rows.map(|row| self.schema.winner(row)).collect()
    }
}

impl Ensemble for DeepBoost {
    fn rounds(&self) -> usize {
        self.steps.len()
    }

    fn classify_at(&self, x: ArrayView2<f32>, round: usize) -> Result<Array1<usize>> {
        check_count("round", round, self.rounds())?;
        Ok(self.winners(&self.tally(x, round, |_| ())?))
    }

    fn classify_by_round(
        &self,
        x: ArrayView2<f32>,
        visit: &mut dyn FnMut(Array1<usize>),
    ) -> Result<()> {
        self.tally(x, self.rounds(), |tally| visit(self.winners(tally)))?;
        Ok(())
    }
}
