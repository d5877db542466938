//! Rows lined up with an encoder, from which any feature can be read for any of them.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use genboost_trees::{Bins, BinsBuilder};
use ndarray::{Array2, Order, ShapeBuilder};

use super::bag::Bags;
use super::encoder::{Column, Encoder, Encoding, Kind, PERIODS};
use super::levels::Level;
use crate::columns::Numbers;
use crate::dataset::Features;
use crate::error::Result;
use crate::pixels::Pixels;
use crate::scale::{Expansion, Input, Nature, Scale, Scaler, Scaling};
use crate::threads::map_columns;

/// The rows of a feature that are read, and then scaled while they are still in the cache.
const ROWS_IN_CACHE: usize = 1024;

/// Bounds a bag's statistics smoothly.
const BAG_SCALE: Scale = Scale {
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

#[derive(Clone)]
pub(crate) struct Encoded {
    encoder: Arc<Encoder>,
    rows: usize,
    /// For each of the encoder's columns.
    cells: Vec<Cells>,
    /// For each feature, its column and its place among that column's features.
    features: Arc<[(usize, usize)]>,
    pixels: Option<Pixels>,
}

#[derive(Clone)]
enum Cells {
    Numbers(Numbers),
    Levels(Arc<[Level]>),
    Bags(Arc<Bags>),
}

impl Cells {
    fn keys(&self, rows: &[usize]) -> Vec<f64> {
        let key = |&row: &usize| match self {
            Self::Numbers(numbers) => numbers.get(row).min(f64::INFINITY),
            Self::Levels(levels) => levels[row].map_or(f64::INFINITY, f64::from),
            Self::Bags(bags) => {
                let entries = bags.row(row).iter();
                entries
                    .map(|&(term, value)| f64::from(term + 1) * f64::from(value))
                    .sum()
            }
        };
        rows.iter().map(key).collect()
    }

    fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(numbers.of(rows).into()),
            Self::Levels(levels) => Self::Levels(rows.iter().map(|&row| levels[row]).collect()),
            Self::Bags(bags) => Self::Bags(bags.select(rows).into()),
        }
    }
}

impl Encoded {
    pub(crate) fn new(encoder: &Arc<Encoder>, features: &Features) -> Result<Self> {
        encoder.check_kind(features)?;
        let (mut cells, mut places, mut pixels) = (Vec::new(), Vec::new(), None);
        match features {
            Features::Images { pixels: all, .. } => pixels = Some(all.clone()),
            Features::Table(table) => {
                for (index, column) in encoder.columns.iter().enumerate() {
                    places.extend((0..encoder.width_of(column)).map(|place| (index, place)));
                }
                let line_up = |column: &Column| {
                    Ok(match &column.encoding {
                        Encoding::Number { .. } => {
                            Cells::Numbers(column.numbers_in(table)?.dense())
                        }
                        Encoding::Levels(levels) => {
                            Cells::Levels(levels.of_rows(column.categories_in(table)?))
                        }
                        Encoding::Text(terms) => {
                            Cells::Bags(terms.bags(column.texts_in(table)?).into())
                        }
                        Encoding::Sparse(sparse) => Cells::Bags(sparse.bags(table)?.into()),
                    })
                };
                let columns = map_columns(table.rows(), &encoder.columns, line_up);
                cells = columns.into_iter().collect::<Result<_>>()?;
            }
        }
        Ok(Self {
            encoder: encoder.clone(),
            rows: features.rows(),
            cells,
            features: places.into(),
            pixels,
        })
    }

    pub(crate) fn encoder(&self) -> &Arc<Encoder> {
        &self.encoder
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// The features of the column that this one comes from.
    pub(crate) fn siblings(&self, feature: usize) -> Range<usize> {
        let (column, place) = self.features[feature];
        feature - place..feature - place + self.encoder.width_of(&self.encoder.columns[column])
    }

    pub(crate) fn pixels(&self) -> Option<&Pixels> {
        self.pixels.as_ref()
    }

    pub(crate) fn bytes(&self) -> u64 {
        let cells = self.cells.iter().map(|cells| match cells {
            Cells::Numbers(numbers) => numbers.bytes(),
            Cells::Levels(levels) => size_of_val(&**levels),
            Cells::Bags(bags) => bags.bytes(),
        });
        let pixels = self.pixels.as_ref().map_or(0, Pixels::bytes);
        (cells.sum::<usize>() + pixels) as u64
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            rows: rows.len(),
            cells: self.cells.iter().map(|cells| cells.select(rows)).collect(),
            pixels: (self.pixels.as_ref()).map(|pixels| pixels.select(rows)),
            ..self.clone()
        }
    }

    /// Adds the rows of `other`, which has the same encoder.
    pub(crate) fn append(&mut self, other: &Self) {
        self.rows += other.rows;
        for pair in self.cells.iter_mut().zip(&other.cells) {
            match pair {
                (Cells::Numbers(own), Cells::Numbers(more)) => {
                    *own = own.iter().chain(more.iter()).collect()
                }
                (Cells::Levels(own), Cells::Levels(more)) => *own = [&**own, more].concat().into(),
                (Cells::Bags(own), Cells::Bags(more)) => {
                    *own = Arc::new(own.iter().chain(more.iter()).collect())
                }
                _ => {}
            }
        }
        if let Some((own, more)) = self.pixels.as_mut().zip(other.pixels.as_ref()) {
            own.append(more);
        }
    }

    /// A copy in which the column of this name has its rows in another `order`.
    pub(crate) fn with_reordered(&self, name: &str, order: &[usize]) -> Self {
        let mut copy = self.clone();
        for (cells, column) in copy.cells.iter_mut().zip(&self.encoder.columns) {
            if column.name == name {
                *cells = cells.select(order);
            }
        }
        copy
    }

    /// So many new `rows`. Given a column's place among the [groups](Encoder::groups) and its name,
    /// `sources` says which of these rows each takes that column from.
    pub(crate) fn gathered(
        &self,
        rows: usize,
        sources: impl Fn(usize, &str) -> Vec<usize> + Sync,
    ) -> Self {
        let mut end = 0;
        let groups = (self.encoder.columns.chunk_by(|a, b| a.name == b.name)).map(|columns| {
            end += columns.len();
            (&*columns[0].name, &self.cells[end - columns.len()..end])
        });
        let gather = |(place, (name, own)): (usize, (&str, &[Cells]))| {
            let sources = sources(place, name);
            Vec::from_iter(own.iter().map(|cells| cells.select(&sources)))
        };
        Self {
            rows,
            cells: map_columns(rows, groups.enumerate(), gather).concat(),
            ..self.clone()
        }
    }

    /// For each column in use, its name, its kind, and a number for each of `rows` that tells its
    /// values apart: for codes, their level. A missing or unknown value has an infinite one.
    pub(crate) fn keys<'a>(
        &'a self,
        rows: &'a [usize],
    ) -> impl Iterator<Item = (&'a str, Kind, Vec<f64>)> {
        let mut end = 0;
        (self.encoder.columns.chunk_by(|a, b| a.name == b.name)).map(move |columns| {
            end += columns.len();
            let keys = self.cells[end - columns.len()].keys(rows);
            (&*columns[0].name, columns[0].kind(), keys)
        })
    }

    /// The same for the column of this name.
    pub(crate) fn keys_of(&self, name: &str, rows: &[usize]) -> Option<(Kind, Vec<f64>)> {
        let mut columns = self.encoder.columns.iter().zip(&self.cells);
        let (column, cells) = columns.find(|(column, _)| column.name == name)?;
        Some((column.kind(), cells.keys(rows)))
    }

    /// A row's number or level in the encoder's `column`, unless it is missing or unknown.
    pub(super) fn cell(&self, column: usize, row: usize) -> Option<f64> {
        Some(self.cells[column].keys(&[row])[0]).filter(|key| key.is_finite())
    }

    /// Whether no two of `rows` differ.
    pub(crate) fn are_all_alike(&self, rows: &[usize]) -> Result<bool> {
        let Some(pixels) = &self.pixels else {
            return Ok(self.cells.is_empty());
        };
        for pair in rows.windows(2) {
            let images = pixels.copy(pair)?;
            if images.row(0) != images.row(1) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The level of each row in a column of categories.
    pub(super) fn levels(&self, column: usize) -> &[Level] {
        match &self.cells[column] {
            Cells::Levels(levels) => levels,
            _ => &[],
        }
    }

    pub(super) fn bags(&self, column: usize) -> Option<&Bags> {
        match &self.cells[column] {
            Cells::Bags(bags) => Some(bags),
            _ => None,
        }
    }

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
            let columns = &self.encoder.columns;
            let is_code = column > 0 && columns[column - 1].name == columns[column].name;
            let levels = if is_code {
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
                scaled.extend(values.iter().map(|&value| input.scale.apply(value) as f32));
            }
            scaled
        })?;
        Ok(builder.finish())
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
