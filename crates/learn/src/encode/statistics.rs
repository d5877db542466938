//! Statistics of the target for categories with many levels: how a level's mean differs from the
//! overall one, in halves of a standard deviation.
//!
//! They are fitted on the rows that a member trains on, so its held-out rows have no part in them.
//! Each of those training rows reads a table that was fitted without it, so that the member cannot
//! learn to find a row's own label there.

use genboost_boost::Target;
use serde::{Deserialize, Serialize};

use super::encoded::{Encoded, StatisticsByRow};
use super::encoder::Encoder;
use crate::loss::leading_outputs;
use crate::split;

const INNER_FOLDS: usize = 5;
/// The weight of the overall mean against a level's own, in rows.
const PRIOR_ROWS: f64 = 10.0;

/// For each of an encoder's columns, by level and statistic. Hundredths keep the model file small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Statistics(Vec<Vec<i16>>);

/// The statistics of one fold.
#[derive(Default)]
pub(crate) struct CrossFit {
    /// Fitted on all its training rows. Every other row reads this.
    pub(crate) whole: Statistics,
    inner: Vec<Statistics>,
    /// For each of the training rows, the inner table that left it out.
    table_of_row: Vec<u8>,
}

impl Statistics {
    fn fit(encoded: &Encoded, outputs: &[Vec<f64>], train: &[usize], places: &[usize]) -> Self {
        let moments = |values: &Vec<f64>| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            let variance = values
                .iter()
                .map(|value| (value - mean).powi(2))
                .sum::<f64>()
                / values.len() as f64;
            (mean, variance.sqrt().max(f64::MIN_POSITIVE))
        };
        let moments = Vec::from_iter(outputs.iter().map(moments));
        let table = |(column, count): (usize, usize)| {
            let (mut rows, mut sums) = (vec![0.0; count], vec![0.0; count * outputs.len()]);
            for &place in places.iter().filter(|_| count > 0) {
                if let Some(level) = encoded.levels(column)[train[place]].map(usize::from) {
                    rows[level] += 1.0;
                    for (output, values) in outputs.iter().enumerate() {
                        sums[level * outputs.len() + output] += values[place] - moments[output].0;
                    }
                }
            }
            let lift = |(place, sum): (usize, &f64)| {
                let excess = sum / (rows[place / outputs.len()] + PRIOR_ROWS);
                let lift = 2.0 * excess / moments[place % outputs.len()].1;
                (lift.clamp(-3.0, 3.0) * 100.0).round() as i16
            };
            sums.iter().enumerate().map(lift).collect()
        };
        Self(
            encoded
                .encoder()
                .levels_with_statistics()
                .enumerate()
                .map(table)
                .collect(),
        )
    }

    /// Whether it has a value for each of the encoder's.
    pub(crate) fn fits(&self, encoder: &Encoder) -> bool {
        let expected = encoder
            .levels_with_statistics()
            .map(|levels| levels * encoder.statistics);
        !encoder.has_statistics() || expected.eq(self.0.iter().map(Vec::len))
    }
}

impl StatisticsByRow for Statistics {
    fn get(&self, _row: usize, column: usize, place: usize) -> f64 {
        f64::from(self.0[column][place]) / 100.0
    }
}

impl CrossFit {
    pub(crate) fn new(encoded: &Encoded, target: &Target, train: &[usize], seed: u64) -> Self {
        if !encoded.encoder().has_statistics() {
            return Self::default();
        }
        let outputs = leading_outputs(&target.select(train), encoded.encoder().statistics);
        let fit = |places: &[usize]| Statistics::fit(encoded, &outputs, train, places);
        let folds = split::folds(
            &vec![0; train.len()],
            INNER_FOLDS,
            1.0 / INNER_FOLDS as f64,
            seed,
        );
        let mut table_of_row = vec![u8::MAX; encoded.rows()];
        for (table, fold) in (0..).zip(&folds) {
            (fold.held_out.iter()).for_each(|&place| table_of_row[train[place]] = table);
        }
        Self {
            whole: fit(&Vec::from_iter(0..train.len())),
            inner: folds.iter().map(|fold| fit(&fold.train)).collect(),
            table_of_row,
        }
    }
}

impl StatisticsByRow for CrossFit {
    fn get(&self, row: usize, column: usize, place: usize) -> f64 {
        let inner = self.inner.get(usize::from(self.table_of_row[row]));
        inner.unwrap_or(&self.whole).get(row, column, place)
    }
}
