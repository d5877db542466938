//! Statistics of the target, in halves of its standard deviation: for a category of many levels,
//! how a level's mean differs from the overall one, and for bags, a regression's scores.
//!
//! They are fitted on the rows that a member trains on, so its held-out rows have no part in them.
//! Each of those training rows reads statistics that were fitted without it and its group, so that
//! the member cannot learn to find a row's own label there.

use std::collections::BTreeMap;
use std::sync::Arc;

use genboost_boost::{Archive, Target};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::encoded::Encoded;
use super::encoder::Encoder;
use super::features::StatisticsByRow;
use super::ridge::{Lesson, Ridge};
use crate::error::Result;
use crate::split::{self, Splitter};

const INNER_FOLDS: usize = 5;
/// The weight of the overall mean against a level's own, in rows.
const PRIOR_ROWS: f64 = 10.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Statistics {
    /// For each of an encoder's columns, by level and statistic. Hundredths keep the file small.
    pub(crate) levels: Vec<Vec<i16>>,
    #[serde(skip)]
    pub(crate) regressions: Regressions,
}

/// For each of an encoder's columns of bags. A model's folds share those of all its rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Regressions(Arc<BTreeMap<usize, Ridge>>);

/// The statistics of one fold.
#[derive(Default)]
pub(crate) struct CrossFit {
    /// Fitted on all its training rows. Every other row reads this.
    pub(crate) whole: Statistics,
    inner: Vec<Statistics>,
    /// For each of the training rows, the inner table that left it out.
    table_of_row: Vec<u8>,
    /// For each column of bags, every row's scores.
    scores: BTreeMap<usize, Array2<f32>>,
}

impl Statistics {
    /// Of the levels, in these `rows` of the `lesson`.
    fn fit(encoded: &Encoded, lesson: &Lesson, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let outputs = lesson.answers.ncols();
        let table = |(column, count): (usize, usize)| {
            let (mut weights, mut sums) = (vec![0.0; count], vec![0.0; count * outputs]);
            for row in rows.clone().filter(|_| count > 0) {
                if let Some(level) = encoded.levels(column)[row].map(usize::from) {
                    let weight = f64::from(lesson.weights[row]);
                    weights[level] += weight;
                    for (sum, &answer) in sums[level * outputs..]
                        .iter_mut()
                        .zip(lesson.answers.row(row))
                    {
                        *sum += weight * f64::from(answer);
                    }
                }
            }
            let lift = |(place, sum): (usize, &f64)| {
                let lift = 2.0 * sum / (weights[place / outputs] + PRIOR_ROWS);
                (lift.clamp(-3.0, 3.0) * 100.0).round() as i16
            };
            sums.iter().enumerate().map(lift).collect()
        };
        Self {
            levels: (encoded
                .encoder()
                .levels_with_statistics()
                .enumerate()
                .map(table))
            .collect(),
            regressions: Regressions::default(),
        }
    }

    /// Whether it has a value for each of the encoder's levels.
    pub(crate) fn fits(&self, encoder: &Encoder) -> bool {
        let expected = encoder
            .levels_with_statistics()
            .map(|levels| levels * encoder.statistics);
        !encoder.has_statistics() || expected.eq(self.levels.iter().map(Vec::len))
    }
}

impl Regressions {
    /// Those of a `column` of bags: a row for each of its values and a last one for the intercept.
    pub(crate) fn weights(&self, column: usize) -> ArrayView2<'_, f32> {
        self.0[&column].weights()
    }

    pub(crate) fn store(&self, archive: &mut Archive, name: &str) {
        for (column, ridge) in &*self.0 {
            ridge.store(archive, &format!("{name}.column{column}"));
        }
    }

    pub(crate) fn restore(archive: &Archive, name: &str, encoder: &Encoder) -> Result<Self> {
        let restore = |(column, width)| {
            let name = format!("{name}.column{column}");
            Ok((
                column,
                Ridge::restore(archive, &name, width, encoder.statistics)?,
            ))
        };
        Ok(Self(Arc::new(
            encoder.bags().map(restore).collect::<Result<_>>()?,
        )))
    }
}

impl StatisticsByRow for Statistics {
    fn of_level(&self, _row: usize, column: usize, place: usize) -> f64 {
        f64::from(self.levels[column][place]) / 100.0
    }

    fn of_bag(&self, _row: usize, column: usize, bag: &[(u32, f32)], output: usize) -> f32 {
        self.regressions.0[&column].score(bag, output)
    }
}

impl CrossFit {
    /// `answers` are the [codes](crate::loss::codes) of every row of the `target`.
    pub(crate) fn new(
        encoded: &Encoded,
        target: &Target,
        answers: &Array2<f32>,
        train: &[usize],
        splitter: &Splitter,
        seed: u64,
    ) -> Self {
        if !encoded.encoder().has_statistics() {
            return Self::default();
        }
        let folds = (splitter.select(train)).partition(train.len(), INNER_FOLDS, seed);
        let mut table_of_row = vec![folds.len() as u8; encoded.rows()];
        for (table, fold) in (0..).zip(&folds) {
            (fold.held_out.iter()).for_each(|&place| table_of_row[train[place]] = table);
        }
        let mut weights = Array1::zeros(encoded.rows());
        train
            .iter()
            .for_each(|&row| weights[row] = target.weights()[row]);
        let answers = standardised(answers, &weights);
        let lesson = Lesson {
            answers: answers.view(),
            weights: weights.view(),
            fold_of_row: &table_of_row,
            folds: folds.len(),
        };

        let (mut regressions, mut scores) = (BTreeMap::new(), BTreeMap::new());
        for (column, width) in encoded.encoder().bags() {
            if let Some(bags) = encoded.bags(column) {
                let (ridge, left_out) = Ridge::fit(bags, width, &lesson);
                regressions.insert(column, ridge);
                scores.insert(column, left_out);
            }
        }
        let inner = |fold: &split::Fold| {
            Statistics::fit(
                encoded,
                &lesson,
                fold.train.iter().map(|&place| train[place]),
            )
        };
        Self {
            whole: Statistics {
                regressions: Regressions(regressions.into()),
                ..Statistics::fit(encoded, &lesson, train.iter().copied())
            },
            inner: folds.iter().map(inner).collect(),
            table_of_row,
            scores,
        }
    }
}

impl StatisticsByRow for CrossFit {
    fn of_level(&self, row: usize, column: usize, place: usize) -> f64 {
        let inner = self.inner.get(usize::from(self.table_of_row[row]));
        inner.unwrap_or(&self.whole).of_level(row, column, place)
    }

    fn of_bag(&self, row: usize, column: usize, _bag: &[(u32, f32)], output: usize) -> f32 {
        self.scores[&column][[row, output]]
    }
}

/// Each column less its weighted mean, over its weighted deviation.
fn standardised(answers: &Array2<f32>, weights: &Array1<f32>) -> Array2<f32> {
    let (weights, mut answers) = (weights.mapv(f64::from), answers.clone());
    let shares = &weights / weights.sum();
    for mut column in answers.axis_iter_mut(Axis(1)) {
        let centred = column.mapv(f64::from) - column.mapv(f64::from).dot(&shares);
        let deviation = centred.pow2().dot(&shares).sqrt().max(1e-6);
        column.zip_mut_with(&centred, |answer, centred| {
            *answer = (centred / deviation) as f32
        });
    }
    answers
}
