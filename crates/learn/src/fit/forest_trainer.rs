//! A sum of trees in training.

use std::ops::ControlFlow;

use genboost_boost::{Error, Score, Target};
use genboost_trees::{Bins, Derivatives, Threads, share};
use ndarray::{Array2, ArrayView2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::forest::{Forest, ForestSettings, Header, TREES_PER_ROUND};
use crate::loss;
use crate::split::Fold;

/// The rows that a thread samples or scores at a time.
const ROWS_AT_ONCE: usize = 16_384;

pub(crate) struct ForestTrainer {
    pub(super) forest: Forest,
    seed: u64,
    /// The forest's outputs for every row, the held-out ones included.
    sums: Vec<f32>,
    derivatives: Derivatives,
}

impl ForestTrainer {
    /// Goes on from `so_far`, or else starts at the constant that suits the fold's training rows.
    pub(crate) fn new(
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
    pub(crate) fn step(
        &mut self,
        settings: &ForestSettings,
        bins: &Bins,
        target: &Target,
        fold: &Fold,
        threads: &Threads,
        mut go_on: impl FnMut() -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        for _ in 0..TREES_PER_ROUND {
            if go_on().is_break() {
                self.forest.truncate(self.forest.header.reports.len());
                return Ok(ControlFlow::Break(()));
            }
            threads.run(|| self.add_tree(settings, bins, target, &fold.train))?;
        }
        let score = |rows: &[usize]| threads.run(|| self.score(target, rows));
        let held_out = (!fold.held_out.is_empty()).then(|| score(&fold.held_out));
        let report = (score(&fold.train)?, held_out.transpose()?);
        self.forest.header.reports.push(report);
        Ok(ControlFlow::Continue(()))
    }

    /// Adds a round on this thread, which nothing interrupts.
    pub(crate) fn add_round(
        &mut self,
        settings: &ForestSettings,
        bins: &Bins,
        target: &Target,
        fold: &Fold,
    ) -> Result<()> {
        let go_on = || ControlFlow::Continue(());
        self.step(settings, bins, target, fold, &Threads::new(1), go_on)
            .map(drop)
    }

    fn add_tree(
        &mut self,
        settings: &ForestSettings,
        bins: &Bins,
        target: &Target,
        rows: &[usize],
    ) -> Result<()> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(self.forest.trees.len() as u64);
        let mut sample = subsample(rows, settings.row_share, &mut rng);
        loss::differentiate(&mut self.derivatives, &self.sums, target, &sample);
        let tree = (settings.grower).grow_with(bins, &self.derivatives, &mut sample, &mut rng)?;
        tree.add_binned_to(bins, &mut self.sums)?;
        self.forest.trees.push(tree);
        Ok(())
    }

    pub(crate) fn into_forest(self) -> Forest {
        self.forest
    }

    /// The loss's slopes at the forest so far. Only these `rows` have them.
    pub(super) fn slopes(&mut self, target: &Target, rows: &[usize]) -> ArrayView2<'_, f32> {
        let rows = Vec::from_iter(rows.iter().map(|&row| row as u32));
        loss::differentiate(&mut self.derivatives, &self.sums, target, &rows);
        self.derivatives.slopes.view()
    }

    /// The forest's scores for some rows.
    pub(crate) fn scores(&self, rows: &[usize]) -> Array2<f32> {
        loss::expanded(self.forest.task, &self.sums, rows)
    }

    fn score(&self, target: &Target, rows: &[usize]) -> Result<Score> {
        let parts = share(rows.chunks(ROWS_AT_ONCE), |rows| {
            let target = target.select(rows);
            let weight: f64 = target.weights().iter().copied().map(f64::from).sum();
            Ok((loss::score(self.scores(rows).view(), &target)?, weight))
        });
        let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
        let total: f64 = parts.iter().map(|(_, weight)| weight).sum();
        let mean = |of: fn(&Score) -> f64| {
            let weighty = parts.iter().filter(|(_, weight)| *weight > 0.0);
            (weighty.map(|(score, weight)| of(score) * (weight / total))).sum()
        };
        let (mut score, _) = *parts.first().ok_or(Error::Empty)?;
        (score.accuracy, score.loss) = (mean(|score| score.accuracy), mean(|score| score.loss));
        Ok(score)
    }
}

/// About a `fraction` of the rows, each of which takes one word of the new `rng`.
fn subsample(rows: &[usize], fraction: f64, rng: &mut ChaCha8Rng) -> Vec<u32> {
    let bar = (fraction * f64::from(u32::MAX)) as u32;
    let parts = (0..).step_by(ROWS_AT_ONCE).zip(rows.chunks(ROWS_AT_ONCE));
    let parts = share(parts, |(first, rows)| {
        let (mut rng, mut sample, mut taken) = (rng.clone(), vec![0; rows.len()], 0);
        rng.set_word_pos(first);
        // Every row is written, as a branch on chance would be slow.
        for &row in rows {
            sample[taken] = row as u32;
            taken += usize::from(rng.r#gen::<u32>() <= bar);
        }
        sample.truncate(taken);
        sample
    });
    rng.set_word_pos(rows.len() as u128);
    parts.concat()
}
