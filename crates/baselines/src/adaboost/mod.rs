//! AdaBoost: a weighted vote of trees or networks, each trained on a resample by the rows' weights.

mod member;
mod params;
mod samme;

use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::error::{check_count, check_learning_rate};
use crate::schema::Schema;
use crate::{Ensemble, Result};
use member::{Learner, Member};
pub use params::AdaBoostParams;

const MAX_ROUNDS: usize = 1_000_000;
/// Trees grow by recursion.
const MAX_DEPTH: usize = 256;

impl AdaBoostParams {
    /// Trains on the rows of `x`, labelled by `y`.
    pub fn train(&self, x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<AdaBoost> {
        check_count("rounds", self.rounds, MAX_ROUNDS)?;
        check_learning_rate(self.learning_rate)?;
        if let Learner::Tree { depth } = self.learner {
            check_count("depth", depth, MAX_DEPTH)?;
        }
        let (schema, classes) = Schema::learn(x, y)?;
        let (members, weights) = samme::boost(self, x, classes.view(), schema.classes())?;
        Ok(AdaBoost {
            schema,
            members,
            weights,
        })
    }
}

/// A weighted vote of trees or networks. A tie goes to the smallest label.
#[derive(Debug)]
pub struct AdaBoost {
    schema: Schema,
    members: Vec<Member>,
    weights: Vec<f64>,
}

impl AdaBoost {
    /// The weight of each member's vote.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// A count of no votes for each row and class.
    fn empty_tally(&self, x: ArrayView2<f32>) -> Result<Vec<f64>> {
        self.schema.check(x)?;
        Ok(vec![0.0; x.nrows() * self.schema.classes()])
    }

    fn add_votes(&self, member: usize, x: ArrayView2<f32>, tally: &mut [f64]) -> Result<()> {
        if tally.is_empty() {
            return Ok(());
        }
        let votes = self.members[member].classify(x)?;
        for (row, class) in tally.chunks_mut(self.schema.classes()).zip(votes) {
            row[class] += self.weights[member];
        }
        Ok(())
    }

    fn winners(&self, tally: &[f64]) -> Array1<usize> {
        let rows = tally.chunks(self.schema.classes());
        rows.map(|row| self.schema.winner(row)).collect()
    }
}

impl Ensemble for AdaBoost {
    fn rounds(&self) -> usize {
        self.members.len()
    }

    fn classify_at(&self, x: ArrayView2<f32>, round: usize) -> Result<Array1<usize>> {
        check_count("round", round, self.rounds())?;
        let mut tally = self.empty_tally(x)?;
        for member in 0..round {
            self.add_votes(member, x, &mut tally)?;
        }
        Ok(self.winners(&tally))
    }

    fn classify_by_round(
        &self,
        x: ArrayView2<f32>,
        visit: &mut dyn FnMut(Array1<usize>),
    ) -> Result<()> {
        let mut tally = self.empty_tally(x)?;
        for member in 0..self.rounds() {
            self.add_votes(member, x, &mut tally)?;
            visit(self.winners(&tally));
        }
        Ok(())
    }
}
