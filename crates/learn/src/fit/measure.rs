//! What the benchmarks time of a fit. It is no part of the library's interface.

use std::ops::ControlFlow;
use std::sync::Arc;

use genboost_boost::{Score, Target};
use genboost_trees::{Bins, Grower, Threads};
use ndarray::ArrayView2;

use super::forest_trainer::ForestTrainer;
use crate::error::Result;
use crate::forest::{ForestSettings, TREES_PER_ROUND};
use crate::loss;
use crate::member::Member;
use crate::scorer::Scorer;
use crate::split::Fold;

/// One sum of trees, as a member of the tuned recipe is.
#[derive(Debug)]
pub struct Trees(Arc<Member>);

impl Trees {
    /// Bins the rows, and grows so many `trees` on them all, rounded up to whole rounds.
    pub fn fit(
        features: ArrayView2<f32>,
        target: &Target,
        grower: Grower,
        bins: usize,
        trees: usize,
        threads: usize,
    ) -> Result<Self> {
        let settings = ForestSettings {
            grower,
            row_share: 1.0,
            patience: usize::MAX,
        };
        let fold = Fold {
            train: Vec::from_iter(0..features.nrows()),
            held_out: Vec::new(),
        };
        let threads = Threads::new(threads);
        let bins = threads.run(|| Bins::new(features, bins))?;
        let mut trainer = ForestTrainer::new(None, features.ncols(), &bins, target, &fold, 0)?;
        for _ in 0..trees.div_ceil(TREES_PER_ROUND) {
            let go_on = || ControlFlow::Continue(());
            let _ = trainer.step(&settings, &bins, target, &fold, &threads, go_on)?;
        }
        Ok(Self(Member::Trees(trainer.forest).into()))
    }

    /// Its accuracy and loss on other rows.
    pub fn score(&self, features: ArrayView2<f32>, target: &Target) -> Result<Score> {
        let scores = Scorer::new(self.0.clone(), usize::MAX).scores(None, features)?;
        loss::score(scores.view(), target)
    }
}
