//! Looks for a [`RepeatedId`]: a column whose groups of rows a model could learn by heart.
//!
//! In each fold, quick trees are kept from some whole groups and from some rows of the other groups.
//! Every row is so scored twice, as a new row and as one of a new group, and the two are paired.

use genboost_boost::{Target, best_class};
use genboost_trees::Grower;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::forest_trainer::ForestTrainer;
use super::suspects::Suspect;
use crate::assess::{Misses, log_loss};
use crate::draws::Draws;
use crate::encode::{CrossFit, Encoded};
use crate::error::Result;
use crate::forest::ForestSettings;
use crate::loss::{self, Loss};
use crate::recipe::{Form, MAX_TREE_OUTPUTS};
use crate::repeated_id::{ProbeScore, RepeatedId};
use crate::split::{Fold, Splitter, shuffled};

/// The sample has whole groups, up to so many rows of each, and about so many values.
const SAMPLE_ROWS: [usize; 2] = [600, 3000];
const MOST_GROUP_ROWS: usize = 30;
const SAMPLE_VALUES: usize = 300_000;
const FOLDS: usize = 5;
const MOST_ROUNDS: usize = 4;
const BINS: usize = 64;
/// Groups must have a squared error that is higher by this share, and by so many standard errors.
const LEAST_GAP: f64 = 0.1;
const CLEAR_GAP: f64 = 3.5;

/// A fit's rows. The suspects are of its first ones.
pub(super) struct Probe<'a> {
    pub(super) encoded: &'a Encoded,
    /// In the units of the loss.
    pub(super) target: &'a Target,
    pub(super) numbers: ArrayView2<'a, f64>,
    pub(super) loss: &'a Loss,
}

impl Probe<'_> {
    /// The first of the `suspects` whose groups score clearly worse.
    pub(super) fn find(&self, suspects: Vec<Suspect>) -> Result<Option<RepeatedId>> {
        if self.encoded.encoder().width() == 0 || self.target.task().outputs() > MAX_TREE_OUTPUTS {
            return Ok(None);
        }
        (suspects
            .into_iter()
            .find_map(|suspect| self.test(suspect).transpose()))
        .transpose()
    }

    fn sample(&self, groups: &Draws) -> Vec<usize> {
        let mut of_group = vec![Vec::new(); groups.count()];
        for row in shuffled(groups.ids().len(), 0) {
            let own = &mut of_group[groups.ids()[row]];
            own.extend((own.len() < MOST_GROUP_ROWS).then_some(row));
        }
        let values = self.encoded.encoder().width() * loss::dimensions(self.target.task()).min(4);
        let wanted = (SAMPLE_VALUES / values).clamp(SAMPLE_ROWS[0], SAMPLE_ROWS[1]);
        let order = shuffled(groups.count(), 0).into_iter();
        order
            .flat_map(|group| &of_group[group])
            .copied()
            .take(wanted)
            .collect()
    }

    fn test(&self, Suspect { column, groups }: Suspect) -> Result<Option<RepeatedId>> {
        let sample = self.sample(&groups);
        let (groups, target) = (groups.select(&sample), self.target.select(&sample));
        let [as_rows, as_groups] = cross_scores(&self.encoded.select(&sample), &target, &groups)?;
        let (on_rows, row_squares) = self.judge(as_rows, &sample, &target)?;
        let (on_groups, group_squares) = self.judge(as_groups, &sample, &target)?;
        let gaps = group_squares
            .iter()
            .zip(row_squares)
            .map(|(far, near)| far - near);
        let gap: f64 = gaps.clone().sum();
        let error = groups.standard_error(gaps.map(|own| own - gap / sample.len() as f64));
        let is_clear =
            gap > CLEAR_GAP * error && gap > LEAST_GAP * group_squares.iter().sum::<f64>();
        Ok(is_clear.then_some(RepeatedId {
            column,
            on_rows,
            on_groups,
        }))
    }

    /// The figures of these `scores`, and each row's squared error.
    fn judge(
        &self,
        scores: Array2<f32>,
        sample: &[usize],
        target: &Target,
    ) -> Result<(ProbeScore, Vec<f64>)> {
        let rows = sample.len() as f64;
        let (score, answers) = match target.labels() {
            Ok(labels) => {
                let probabilities = self.loss.probabilities(scores)?;
                let pairs = probabilities.outer_iter().zip(labels);
                let right = pairs
                    .clone()
                    .filter(|(row, label)| best_class(row) == **label);
                let score = ProbeScore {
                    accuracy: Some(right.count() as f64 / rows),
                    loss: pairs.map(|(row, &label)| log_loss(row[label]) / rows).sum(),
                };
                (score, probabilities)
            }
            Err(_) => {
                let truths = self.numbers.select(Axis(0), sample);
                let answers = truths.iter().zip(self.loss.numbers(scores.view())?);
                let loss = Misses::new(answers.map(|(&truth, found)| (truth, found, 1.0))).rmse;
                (
                    ProbeScore {
                        accuracy: None,
                        loss,
                    },
                    scores,
                )
            }
        };
        let square = |((row, output), answer): ((usize, usize), &f32)| {
            f64::from(answer - loss::wanted(target.truth(row), output)).powi(2)
        };
        let squares = Vec::from_iter(answers.indexed_iter().map(square));
        let of_rows = squares.chunks(answers.ncols()).map(|own| own.iter().sum());
        Ok((score, of_rows.collect()))
    }
}

/// Each row's scores when it alone is held out, and when its group is. A group's rows stand together.
fn cross_scores(encoded: &Encoded, target: &Target, groups: &Draws) -> Result<[Array2<f32>; 2]> {
    let settings = ForestSettings {
        grower: Grower {
            depth: 8,
            step: 0.2,
            largest_value: 1.0,
            cuts_tried: 16,
            ..Grower::default()
        },
        row_share: 1.0,
        patience: 1,
    };
    let (encoder, all) = (encoded.encoder(), Vec::from_iter(0..encoded.rows()));
    let scaler = Form::Unclipped.fit(encoded, &all)?;
    let codes = loss::codes(target, all.len(), encoder.statistics_in_use());
    let group_fold = |row: usize| groups.ids()[row] % FOLDS;
    let row_fold = |row: usize| (group_fold(row) + 1 + row % (FOLDS - 1)) % FOLDS;
    let of_fold = |number: usize| -> Result<_> {
        let (strangers, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&row| group_fold(row) == number);
        let (held_out, train) = others.into_iter().partition(|&row| row_fold(row) == number);
        let fold = Fold { train, held_out };
        let statistics = CrossFit::new(
            encoded,
            target,
            &codes,
            &fold.train,
            &Splitter::default(),
            0,
        );
        let bins = encoded.bins(&scaler, &statistics, &fold.train, BINS)?;
        let mut trees = ForestTrainer::new(None, scaler.width(), &bins, target, &fold, 0)?;
        for _ in 0..MOST_ROUNDS {
            if !trees.forest.has_converged(settings.patience) {
                trees.add_round(&settings, &bins, target, &fold)?;
            }
        }
        Ok([fold.held_out, strangers].map(|rows| (trees.scores(&rows), rows)))
    };
    let mut both = [(); 2].map(|()| Array2::zeros((all.len(), target.task().outputs())));
    for sides in (0..FOLDS).into_par_iter().map(of_fold).collect::<Vec<_>>() {
        for (whole, (scores, rows)) in both.iter_mut().zip(sides?) {
            (rows.iter().zip(scores.outer_iter()))
                .for_each(|(&row, own)| whole.row_mut(row).assign(&own));
        }
    }
    Ok(both)
}
