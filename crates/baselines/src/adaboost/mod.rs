//! AdaBoost: SAMME with weighted resampling. linfa trains it, unless each epoch has its own resample.
//!
//! A member with weighted error ε votes with weight `learning_rate · (ln((1 − ε) / ε) + ln(K − 1))`
//! among K classes. The votes are counted here, because linfa breaks their ties in `HashMap` order.

mod bridge;
mod fresh;
mod member;
mod tree;

use std::sync::Arc;

use genboost_boost::{Engine, Settings, Shape};
use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::error::{check_count, check_learning_rate};
use crate::schema::Schema;
use crate::{Ensemble, Result};
use member::{Learner, Member, Network};

/// linfa reserves room for every round before it starts.
const MAX_ROUNDS: usize = 1_000_000;
/// Trees grow by recursion.
const MAX_DEPTH: usize = 256;

/// How to train an [`AdaBoost`] model.
#[derive(Clone, Debug)]
pub struct AdaBoostParams {
    /// The most members to train; 50 by default. Training ends sooner after a member that makes no
    /// mistake, which then outvotes the rest, or before one that is no better than guessing.
    pub rounds: usize,
    /// The factor on each member's weight; 1 by default.
    pub learning_rate: f64,
    /// Decides the resamples and each network's own seed.
    pub seed: u64,
    /// Whether a network draws a new resample for each epoch; false by default. One resample
    /// misses over a third of the rows, which costs accuracy unless they are plentiful.
    pub resample_each_epoch: bool,
    learner: Learner,
}

impl AdaBoostParams {
    /// AdaBoost over linfa's decision trees of at most `depth` levels.
    ///
    /// With three classes or more, linfa's choice among equally good splits depends on `HashMap`
    /// order, so two fits with one seed can differ.
    pub fn over_trees(depth: usize) -> Self {
        Self::over(Learner::Tree { depth })
    }

    /// AdaBoost over networks with one hidden layer, as in the paper's AdaBoost row.
    ///
    /// `settings` gives their width and training recipe. Its method, rounds and seed are not used.
    pub fn over_networks(settings: Settings, engine: Arc<dyn Engine>) -> Self {
        Self::over(Learner::Network(Box::new(Network {
            settings,
            engine,
            image: None,
        })))
    }

    /// [`Self::over_networks`] for rows that are images of this `shape`, channels last. The hidden
    /// layer is a convolution if `settings.block` says so.
    pub fn over_image_networks(settings: Settings, engine: Arc<dyn Engine>, shape: Shape) -> Self {
        Self::over(Learner::Network(Box::new(Network {
            settings,
            engine,
            image: Some(shape),
        })))
    }

    fn over(learner: Learner) -> Self {
        Self {
            rounds: 50,
            learning_rate: 1.0,
            seed: 0,
            resample_each_epoch: false,
            learner,
        }
    }

    /// Trains on the rows of `x`, labelled by `y`.
    pub fn train(&self, x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<AdaBoost> {
        check_count("rounds", self.rounds, MAX_ROUNDS)?;
        check_learning_rate(self.learning_rate)?;
        if let Learner::Tree { depth } = self.learner {
            check_count("depth", depth, MAX_DEPTH)?;
        }
        let (schema, classes) = Schema::learn(x, y)?;
        let (members, weights) = match &self.learner {
            Learner::Network(network) if self.resample_each_epoch => {
                fresh::boost(self, network, x, classes.view(), schema.classes())?
            }
            _ => bridge::boost(self, x, classes, schema.classes())?,
        };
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
