//! One member, ready to score rows. What it needs laid out is made at its first use, and kept.

use std::sync::{Arc, OnceLock};

use genboost_boost::engine::Evaluator;
use genboost_cpu::{CpuEngine, Predictor};
use genboost_trees::{Ensemble, Tree};
use ndarray::{Array2, ArrayView2};

use crate::error::Result;
use crate::loss;
use crate::member::Member;

/// The rows that repay laying out the trees, and those that repay using that layout.
const ROWS_TO_LAY_OUT: usize = 256;
const ROWS_TO_USE_LAYOUT: usize = 32;
/// The multiply-adds of a network that take as long as one tree.
const WORK_PER_TREE: usize = 64;

#[derive(Debug)]
pub(crate) struct Scorer {
    member: Arc<Member>,
    round: usize,
    predictor: OnceLock<Predictor>,
    ensemble: OnceLock<Option<Ensemble>>,
}

impl Scorer {
    /// For the member after `round`, or after its last if it has fewer.
    pub(crate) fn new(member: Arc<Member>, round: usize) -> Self {
        Self {
            round: round.min(member.rounds()),
            member,
            predictor: OnceLock::new(),
            ensemble: OnceLock::new(),
        }
    }

    /// About the multiply-adds for one row.
    pub(crate) fn work(&self) -> usize {
        match &*self.member {
            Member::Network(network) => network.parameters(),
            Member::Trees(forest) => forest.trees.len() * WORK_PER_TREE,
        }
    }

    /// The scores of some rows, on this thread unless an `evaluator` computes the network.
    pub(crate) fn scores(
        &self,
        evaluator: Option<&dyn Evaluator>,
        inputs: ArrayView2<f32>,
    ) -> Result<Array2<f32>> {
        let (round, rows) = (self.round, inputs.nrows());
        match (&*self.member, evaluator) {
            (Member::Network(network), Some(evaluator)) => {
                Ok(network.scores_with(evaluator, inputs, round)?)
            }
            (Member::Network(network), None) => {
                let predictor = match self.predictor.get() {
                    Some(predictor) => predictor,
                    None => {
                        let made = CpuEngine::new(1).predictor_at(network, round)?;
                        self.predictor.get_or_init(|| made)
                    }
                };
                Ok(predictor.scores(inputs)?)
            }
            (Member::Trees(forest), _) => {
                let (trees, mut sums) = (forest.trees_of(round), forest.header.start.repeat(rows));
                let ensemble = match rows {
                    ROWS_TO_LAY_OUT.. => Some(self.ensemble.get_or_init(|| Ensemble::new(trees))),
                    ROWS_TO_USE_LAYOUT.. => self.ensemble.get(),
                    _ => None,
                };
                match ensemble.and_then(Option::as_ref) {
                    Some(ensemble) => ensemble.add_to(inputs, &mut sums)?,
                    None => Tree::add_all_to(trees, inputs, &mut sums)?,
                }
                Ok(loss::expanded(forest.task, &sums, &Vec::from_iter(0..rows)))
            }
        }
    }
}
