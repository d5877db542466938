//! The features that are read from [`Encoded`] rows: scaled for a network, or binned for trees.

use std::f64::consts::TAU;

use genboost_trees::{Bins, BinsBuilder};
use ndarray::{Array2, Order, ShapeBuilder};

use super::encoded::{Cells, Encoded};
use super::encoder::{Encoding, PERIODS};
use crate::error::Result;
use crate::scale::{Expansion, Input, Nature, Scale, Scaler, Scaling};

/// The rows of a feature that are read, and then scaled while they are still in the cache.
const ROWS_IN_CACHE: usize = 1024;

/// Trees see a time's sines and cosines in steps of this size. Those of equal hours differ by
/// rounding, where a cut would mean nothing, and would fall otherwise under another library's sine.
const WAVE_STEP: f64 = 1.0 / (1 << 20) as f64;

/// Bounds a bag's statistics smoothly.
pub(crate) const BAG_SCALE: Scale = Scale {
    clip: Some(4.0),
    ..Scale::new(0.0, 0.5)
};

/// The statistics that some rows read.
pub(crate) trait StatisticsByRow: Sync {
    /// For a row, a column and a place among its levels' values.
    fn of_level(&self, row: usize, column: usize, place: usize) -> f64;

    /// For a row, a column and the row's `bag` there, in standard deviations.
    fn of_bag(&self, row: usize, column: usize, bag: &[(u32, f32)], output: usize) -> f32;
}

impl Encoded {
    pub(crate) fn fit_scaler(&self, scaling: Scaling, rows: &[usize]) -> Result<Scaler> {
        let nature =
            |&(column, place): &(usize, usize)| match &self.encoder.columns[column].encoding {
                Encoding::Number { .. } if place == 0 => Nature::Measured,
                Encoding::Levels(levels) if place > levels.indicators() => Nature::Statistic,
                Encoding::Text(_) | Encoding::Sparse(_) if place > 0 => Nature::Statistic,
                _ => Nature::Derived,
            };
        let natures = Vec::from_iter(self.features.iter().map(nature));
        scaling.fit_features(&natures, rows, |feature, rows| {
            let (column, mut values) = (self.features[feature].0, vec![0.0; rows.len()]);
            let (Nature::Measured, Cells::Numbers(numbers)) =
                (natures[feature], &self.cells[column])
            else {
                self.read(feature, rows, None, &mut values);
                return values;
            };
            // A scale shows single values, so it must not see codes that are too rare to store.
            let levels = if self.encoder.is_code(column) {
                self.levels(column - 1)
            } else {
                &[]
            };
            let is_public = |&&row: &&usize| levels.get(row).is_none_or(Option::is_some);
            rows.iter()
                .filter(is_public)
                .map(|&row| numbers.get(row))
                .collect()
        })
    }

    /// What a member reads of `rows`, which ascend. Images have no scaler.
    pub(crate) fn inputs(
        &self,
        scaler: Option<&Scaler>,
        statistics: &dyn StatisticsByRow,
        rows: &[usize],
    ) -> Result<Array2<f32>> {
        match (&self.pixels, scaler) {
            (Some(pixels), _) => pixels.copy(rows),
            (None, Some(scaler)) => Ok(self.scaled(scaler, statistics, rows, Order::RowMajor)),
            (None, None) => Ok(Array2::zeros((rows.len(), 0))),
        }
    }

    /// The same for a table, in either `order`.
    pub(crate) fn scaled(
        &self,
        scaler: &Scaler,
        statistics: &dyn StatisticsByRow,
        rows: &[usize],
        order: Order,
    ) -> Array2<f32> {
        let mut inputs = Array2::zeros((rows.len(), scaler.width()).set_f(order.is_column_major()));
        let others = self.write_indicators(scaler, rows, &mut inputs);
        self.write(&others, statistics, rows, &mut inputs);
        inputs
    }

    /// Turns the `inputs` of `rows` into those of a member with other `statistics`.
    pub(crate) fn change_statistics(
        &self,
        scaler: &Scaler,
        statistics: &dyn StatisticsByRow,
        rows: &[usize],
        inputs: &mut Array2<f32>,
    ) {
        let mut changing = scaler.placed();
        changing.retain(|(_, input)| {
            let (column, place) = self.features[input.feature];
            let encoding = &self.encoder.columns[column].encoding;
            matches!(encoding, Encoding::Levels(levels) if place > levels.indicators())
        });
        self.write(&changing, statistics, rows, inputs);
    }

    fn write(
        &self,
        placed: &[(usize, &Input)],
        statistics: &dyn StatisticsByRow,
        rows: &[usize],
        inputs: &mut Array2<f32>,
    ) {
        Scaler::write(placed, inputs, |feature, part, values| {
            self.read(feature, &rows[part], Some(statistics), values);
        });
    }

    /// Writes the indicators among the zeros of `inputs`, and returns what is still to write. A row
    /// sets one indicator of a column at most, so this takes one step for each column.
    fn write_indicators<'s>(
        &self,
        scaler: &'s Scaler,
        rows: &[usize],
        inputs: &mut Array2<f32>,
    ) -> Vec<(usize, &'s Input)> {
        let stored = |column: usize| match &self.encoder.columns[column].encoding {
            Encoding::Levels(levels) => Some(levels),
            _ => None,
        };
        // For each column and indicator, its place among the inputs and its value when it is set.
        let when_set = (0..self.cells.len())
            .map(|column| vec![None; stored(column).map_or(0, |levels| levels.indicators())]);
        let (mut when_set, mut others) = (Vec::from_iter(when_set), scaler.placed());
        others.retain(|&(index, input)| {
            let (column, place) = self.features[input.feature];
            match (when_set[column].get_mut(place), &input.expansion) {
                (Some(indicator @ None), Expansion::None) => {
                    *indicator = Some((index, input.scale.apply(1.0) as f32));
                    let unset = input.scale.apply(0.0) as f32;
                    if unset != 0.0 {
                        inputs.column_mut(index).fill(unset);
                    }
                    false
                }
                _ => true,
            }
        });

        for (column, when_set) in when_set.iter().enumerate() {
            let Some(stored) = stored(column).filter(|_| !when_set.is_empty()) else {
                continue;
            };
            let levels = self.levels(column);
            for (place, &row) in rows.iter().enumerate() {
                if let Some(&Some((index, value))) = when_set.get(stored.indicator(levels[row])) {
                    inputs[[place, index]] = value;
                }
            }
        }
        others
    }

    /// The bins of every row, placed by the `training` rows. The scaler has one output for each input.
    pub(crate) fn bins(
        &self,
        scaler: &Scaler,
        statistics: &dyn StatisticsByRow,
        training: &[usize],
        bins: usize,
    ) -> Result<Bins> {
        let all = Vec::from_iter(0..self.rows);
        let mut builder = BinsBuilder::new(self.rows, training, bins)?;
        builder.extend(scaler.inputs(), |input| {
            let (mut scaled, mut block) = (Vec::with_capacity(self.rows), [0.0; ROWS_IN_CACHE]);
            for rows in all.chunks(ROWS_IN_CACHE) {
                let values = &mut block[..rows.len()];
                self.read(input.feature, rows, Some(statistics), values);
                if self.is_wave(input.feature) {
                    (values.iter_mut())
                        .for_each(|wave| *wave = (*wave / WAVE_STEP).round() * WAVE_STEP);
                }
                scaled.extend(values.iter().map(|&value| input.scale.apply(value) as f32));
            }
            scaled
        })?;
        Ok(builder.finish())
    }

    fn is_wave(&self, feature: usize) -> bool {
        let (column, place) = self.features[feature];
        matches!(self.encoder.columns[column].encoding, Encoding::Number { flag, .. } if place > usize::from(flag))
    }

    /// Writes one feature of each of `rows`.
    fn read(
        &self,
        feature: usize,
        rows: &[usize],
        statistics: Option<&dyn StatisticsByRow>,
        values: &mut [f64],
    ) {
        fn fill(values: &mut [f64], rows: &[usize], of: impl Fn(usize) -> f64) {
            values
                .iter_mut()
                .zip(rows)
                .for_each(|(value, &row)| *value = of(row));
        }
        let (column, place) = self.features[feature];
        match (&self.encoder.columns[column].encoding, &self.cells[column]) {
            (
                &Encoding::Number {
                    fill: usual, flag, ..
                },
                Cells::Numbers(numbers),
            ) => {
                let or = |value: f64, instead: f64| if value.is_nan() { instead } else { value };
                match place.checked_sub(1 + usize::from(flag)) {
                    None if place == 0 => fill(values, rows, |row| or(numbers.get(row), usual)),
                    None => fill(values, rows, |row| numbers.get(row).is_nan().into()),
                    Some(wave) => fill(values, rows, |row| {
                        let (sine, cosine) =
                            (TAU * (numbers.get(row) / PERIODS[wave / 2]).fract()).sin_cos();
                        or([sine, cosine][wave % 2], 0.0)
                    }),
                }
            }
            (Encoding::Levels(stored), Cells::Levels(levels)) => {
                let level = |row: usize| levels[row].map(usize::from);
                match place.checked_sub(stored.indicators()) {
                    None => fill(values, rows, |row| {
                        (stored.indicator(levels[row]) == place).into()
                    }),
                    Some(0) => fill(values, rows, |row| {
                        level(row).map_or(0.0, |level| stored.frequencies[level].into())
                    }),
                    Some(statistic) => fill(values, rows, |row| {
                        let place = |level| level * self.encoder.statistics + statistic - 1;
                        (level(row).zip(statistics))
                            .map_or(0.0, |(level, of)| of.of_level(row, column, place(level)))
                    }),
                }
            }
            (_, Cells::Bags(bags)) => match place.checked_sub(1).zip(statistics) {
                Some((output, of)) => fill(values, rows, |row| {
                    BAG_SCALE.apply(of.of_bag(row, column, bags.row(row), output).into())
                }),
                None => fill(values, rows, |row| (bags.row(row).len() as f64).ln_1p()),
            },
            _ => values.fill(0.0),
        }
    }
}
