//! How far a model of a number tends to miss a row, relative to others.
//!
//! A few trees learn the root of the miss, whose noise is about even, from the fit's held-out rows.
//! They read the row and its prediction. They only shape the intervals: the coverage comes from
//! calibration, however well they learn.

use std::sync::Arc;

use genboost_boost::{Target, Task};
use genboost_trees::{Bins, Grower};
use ndarray::{Array2, ArrayView2, Axis, Order, concatenate};

use crate::encode::{Encoded, Statistics};
use crate::error::Result;
use crate::fit::ForestTrainer;
use crate::forest::ForestSettings;
use crate::loss;
use crate::member::Member;
use crate::scale::Scaler;
use crate::scorer::Scorer;
use crate::split::{Fold, Splitter};

const LEAST_ROWS: usize = 60;
const FOLDS: usize = 3;
const MOST_ROUNDS: usize = 12;
const BINS: usize = 32;
/// The root of a miss, over the mean of those, is kept within this range.
const ROOTS: [f32; 2] = [0.2, 10.0];

#[derive(Clone, Debug)]
pub(crate) struct Spread {
    pub(crate) trees: Arc<Member>,
    scorer: Arc<Scorer>,
}

impl Spread {
    pub(crate) const TASK: Task = Task::Numbers(1);

    pub(crate) fn new(trees: Member) -> Self {
        let trees = Arc::new(trees);
        let scorer = Scorer::new(trees.clone(), usize::MAX).into();
        Self { trees, scorer }
    }

    /// What the trees read of some `rows`, which have these `scores`.
    pub(crate) fn inputs(
        encoded: &Encoded,
        scaler: &Scaler,
        statistics: Option<&Statistics>,
        rows: &[usize],
        scores: ArrayView2<f32>,
    ) -> Result<Array2<f32>> {
        let none = Statistics::default();
        let features = encoded.scaled(
            scaler,
            statistics.unwrap_or(&none),
            rows,
            Order::ColumnMajor,
        );
        Ok(concatenate(Axis(1), &[features.view(), scores.view()])
            .map_err(|error| genboost_boost::Error::Engine(error.into()))?)
    }

    /// `None` if no trees tell the `misses` apart, on rows that they did not learn from.
    pub(crate) fn fit(
        inputs: ArrayView2<f32>,
        misses: &[f32],
        splitter: &Splitter,
    ) -> Result<Option<Self>> {
        let rows = misses.len();
        let mean = misses.iter().map(|miss| miss.sqrt()).sum::<f32>() / rows as f32;
        if rows < LEAST_ROWS || !mean.is_normal() {
            return Ok(None);
        }
        let roots = Array2::from_shape_fn((rows, 1), |(row, _)| {
            (misses[row].sqrt() / mean).min(ROOTS[1])
        });
        let (target, bins) = (Target::numbers(roots.view())?, Bins::new(inputs, BINS)?);
        let settings = ForestSettings {
            grower: Grower {
                depth: 3,
                step: 0.05,
                ridge: 20.0,
                cuts_tried: 8,
                ..Grower::default()
            },
            row_share: 0.7,
            patience: 1,
        };
        let start = |fold: &Fold| ForestTrainer::new(None, inputs.ncols(), &bins, &target, fold, 0);
        let step = |trees: &mut ForestTrainer, fold: &Fold| {
            trees.add_round(&settings, &bins, &target, fold)
        };

        let folds = splitter.partition(rows, FOLDS, 0);
        let mut trainers = folds.iter().map(start).collect::<Result<Vec<_>>>()?;
        let (mut rounds, mut least) = (0, loss::of_constant(&target)?);
        while rounds < MOST_ROUNDS {
            let mut mean_loss = 0.0;
            for (trees, fold) in trainers.iter_mut().zip(&folds) {
                step(trees, fold)?;
                let score = loss::score(
                    trees.scores(&fold.held_out).view(),
                    &target.select(&fold.held_out),
                )?;
                mean_loss += score.loss * fold.held_out.len() as f64 / rows as f64;
            }
            if mean_loss >= least {
                break;
            }
            (rounds, least) = (rounds + 1, mean_loss);
        }
        let all = Fold {
            train: (0..rows).collect(),
            held_out: Vec::new(),
        };
        let mut trees = start(&all)?;
        (0..rounds).try_for_each(|_| step(&mut trees, &all))?;
        Ok((rounds > 0).then(|| Self::new(Member::Trees(trees.into_forest()))))
    }

    /// For each row a positive factor, which is about 1 on average.
    pub(crate) fn of(&self, inputs: ArrayView2<f32>) -> Result<impl Iterator<Item = f64> + use<>> {
        let roots = self.scorer.scores(None, inputs)?.into_iter();
        Ok(roots.map(|root| f64::from(root.clamp(ROOTS[0], ROOTS[1])).powi(2)))
    }
}
