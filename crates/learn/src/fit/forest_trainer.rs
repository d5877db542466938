//! A sum of trees in training.

use std::ops::ControlFlow;

use genboost_boost::Target;
use genboost_trees::{Bins, Derivatives};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::forest::{Forest, ForestSettings, Header, TREES_PER_ROUND};
use crate::loss;
use crate::split::Fold;

pub(super) struct ForestTrainer {
    pub(super) forest: Forest,
    seed: u64,
    /// The forest's outputs for every row, the held-out ones included.
    sums: Vec<f32>,
    derivatives: Derivatives,
}

impl ForestTrainer {
    /// Goes on from `so_far`, or else starts at the constant that suits the fold's training rows.
    pub(super) fn new(
        so_far: Option<Forest>,
        columns: usize,
        bins: &Bins,
        target: &Target,
        fold: &Fold,
        seed: u64,
    ) -> Result<Self> {
        let task = target.task();
        let forest = so_far.unwrap_or_else(|| Forest {
            task,
            header: Header {
                columns,
                start: loss::reduced(task, loss::constant_scores(&target.select(&fold.train))),
                reports: Vec::new(),
            },
            trees: Vec::new(),
        });
        let mut sums = forest.header.start.repeat(bins.rows());
        for tree in &forest.trees {
            tree.add_binned_to(bins, &mut sums)?;
        }
        let zeros = || Array2::zeros((bins.rows(), forest.header.start.len()));
        Ok(Self {
            derivatives: Derivatives {
                slopes: zeros(),
                curvatures: zeros(),
            },
            forest,
            seed,
            sums,
        })
    }

    /// Adds a round. `go_on` is asked before each tree. If it breaks, the round is dropped, and
    /// there can be no further step.
    pub(super) fn step(
        &mut self,
        settings: &ForestSettings,
        bins: &Bins,
        target: &Target,
        fold: &Fold,
        mut go_on: impl FnMut() -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let forest = &mut self.forest;
        for _ in 0..TREES_PER_ROUND {
            if go_on().is_break() {
                forest.truncate(forest.header.reports.len());
                return Ok(ControlFlow::Break(()));
            }
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(forest.trees.len() as u64);
            let mut sample = subsample(&fold.train, settings.row_share, &mut rng);
            loss::differentiate(&mut self.derivatives, &self.sums, target, &sample);
            let tree =
                (settings.grower).grow_with(bins, &self.derivatives, &mut sample, &mut rng)?;
            tree.add_binned_to(bins, &mut self.sums)?;
            forest.trees.push(tree);
        }
        let score = |rows: &[usize]| {
            loss::score(
                loss::expanded(target.task(), &self.sums, rows).view(),
                &target.select(rows),
            )
        };
        let held_out = (!fold.held_out.is_empty()).then(|| score(&fold.held_out));
        (forest.header.reports).push((score(&fold.train)?, held_out.transpose()?));
        Ok(ControlFlow::Continue(()))
    }
}

/// About a `share` of the rows. Every row is written, as a branch on chance would be slow.
fn subsample(rows: &[usize], share: f64, rng: &mut impl Rng) -> Vec<u32> {
    let (bar, mut sample, mut taken) =
        ((share * f64::from(u32::MAX)) as u32, vec![0; rows.len()], 0);
    for &row in rows {
        sample[taken] = row as u32;
        taken += usize::from(rng.r#gen::<u32>() <= bar);
    }
    sample.truncate(taken);
    sample
}
