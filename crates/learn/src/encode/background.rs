//! A few made-up rows that stand for the training rows, for reasons to be measured against.
//!
//! Each column has evenly spaced quantiles. To keep columns that move together in step, the training
//! rows are dealt at random into as many piles, and each column's quantiles go to the piles in the
//! order of their means. No training row can be read from the result.

use std::iter::repeat_n;

use serde::{Deserialize, Serialize};

use super::encoded::Encoded;
use super::encoder::{Column, Encoder, Encoding, Kind, RARE};
use crate::columns::{Categories, Columns, Numbers, Values};
use crate::error::Result;
use crate::split::shuffled;

/// Reasons take time for each row and column, so a table of more columns than that has half the rows.
const MOST_ROWS: usize = 16;
const SAMPLE_ROWS: usize = 2000;
/// The mean of a smaller pile would say too much of its rows.
const LEAST_PILE_ROWS: usize = 5;

/// For each of an encoder's columns, each row's number or level. With none, there is one row, of
/// medians and commonest levels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Background(Vec<Vec<Option<f64>>>);

impl Background {
    /// Reasons for a wider table would take too long, so it has no background.
    pub(crate) const MOST_COLUMNS: usize = 1000;

    pub(crate) fn fit(encoded: &Encoded, training: &[usize]) -> Self {
        let width = encoded.encoder().groups().len();
        let rows = if width > MOST_ROWS {
            MOST_ROWS / 2
        } else {
            MOST_ROWS
        };
        let rows = rows.min(training.len() / LEAST_PILE_ROWS);
        if width > Self::MOST_COLUMNS || rows < 2 {
            return Self::default();
        }
        let places = shuffled(training.len(), 0).into_iter();
        let count = training.len().min(SAMPLE_ROWS) / rows * rows;
        let sample = Vec::from_iter(places.take(count).map(|place| training[place]));
        let mut cells = Vec::new();
        for ((places, _), (_, kind, keys)) in encoded.encoder().grouped().zip(encoded.keys(&sample))
        {
            let donors =
                Vec::from_iter(quantile_of_each_pile(&keys, rows).map(|place| sample[place]));
            let first = places.start;
            // The number of a code that is too rare to store must not be kept either.
            let is_public = |row| {
                !matches!(kind, Kind::Text | Kind::Sparse) && encoded.cell(first, row).is_some()
            };
            cells.extend(places.map(|column| {
                Vec::from_iter(
                    donors
                        .iter()
                        .map(|&row| encoded.cell(column, row).filter(|_| is_public(row))),
                )
            }));
        }
        Self(cells)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn fits(&self, encoder: &Encoder) -> bool {
        (self.is_empty() || self.0.len() == encoder.columns.len())
            && (1..=MOST_ROWS).contains(&self.rows())
            && self.0.iter().all(|cells| cells.len() == self.rows())
    }

    fn rows(&self) -> usize {
        self.0.first().map_or(1, Vec::len)
    }

    /// The rows as a table. Their texts are empty, and their sparse columns 0.
    pub(crate) fn columns(&self, encoder: &Encoder) -> Result<Columns> {
        let rows = self.rows();
        let mut cells = (encoder.columns.iter().enumerate()).map(|(place, column)| {
            match (self.0.get(place), &column.encoding) {
                (Some(cells), _) => cells.clone(),
                (None, Encoding::Number { fill, .. }) => vec![Some(*fill)],
                (None, _) => vec![Some(0.0)],
            }
        });
        let numbers = |cells: Vec<Option<f64>>| {
            Numbers::from_iter(cells.into_iter().map(|cell| cell.unwrap_or(f64::NAN)))
        };
        let mut table = Columns::new(rows);
        for (_, own) in encoder.grouped() {
            let mut cells = Vec::from_iter(cells.by_ref().take(own.len()));
            let (first, Column { name, encoding }) = (cells.remove(0), &own[0]);
            let values = match encoding {
                Encoding::Number { cycles: 0, .. } => Values::Numbers(numbers(first)),
                Encoding::Number { .. } => Values::Times(numbers(first)),
                Encoding::Levels(stored) => {
                    let level = |cell: Option<f64>| stored.levels.get(cell? as usize)?.as_deref();
                    let levels =
                        Categories::new(first.into_iter().map(|cell| level(cell).unwrap_or(RARE)));
                    match cells.pop() {
                        Some(of_codes) => Values::Codes(levels, numbers(of_codes)),
                        None => Values::Categories(levels),
                    }
                }
                Encoding::Text(_) => Values::Text(Categories::new(repeat_n("", rows))),
                Encoding::Sparse(sparse) => {
                    for name in &sparse.names {
                        if table.get(name).is_none() {
                            table =
                                table.with(name, Values::Numbers(Numbers::sparse(rows, [])?))?;
                        }
                    }
                    continue;
                }
            };
            table = table.with(name, values)?;
        }
        Ok(table)
    }
}

/// For each pile, the place among the `keys` of the quantile that it gets.
fn quantile_of_each_pile(keys: &[f64], piles: usize) -> impl Iterator<Item = usize> {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    let (mut ranks, mut before) = (vec![0; piles], 0);
    for tie in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
        (tie.iter()).for_each(|place| ranks[place % piles] += 2 * before + tie.len());
        before += tie.len();
    }
    (0..piles).map(move |pile| {
        let below = (0..piles).filter(|&other| (ranks[other], other) < (ranks[pile], pile));
        order[(2 * below.count() + 1) * keys.len() / (2 * piles)]
    })
}
