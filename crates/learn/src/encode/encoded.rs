//! Rows lined up with an encoder: their cells, which can be selected, joined and mixed.

use std::ops::Range;
use std::sync::Arc;

use super::bag::Bags;
use super::encoder::{Column, Encoder, Encoding, Kind};
use super::levels::Level;
use crate::columns::Numbers;
use crate::dataset::Features;
use crate::error::Result;
use crate::pixels::Pixels;
use crate::threads::map_columns;

#[derive(Clone)]
pub(crate) struct Encoded {
    pub(super) encoder: Arc<Encoder>,
    pub(super) rows: usize,
    /// For each of the encoder's columns.
    pub(super) cells: Vec<Cells>,
    /// For each feature, its column and its place among that column's features.
    pub(super) features: Arc<[(usize, usize)]>,
    pub(super) pixels: Option<Pixels>,
}

#[derive(Clone)]
pub(super) enum Cells {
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
        let gather = |(group, (places, columns)): (usize, (Range<usize>, &[Column]))| {
            let sources = sources(group, &columns[0].name);
            Vec::from_iter(
                self.cells[places]
                    .iter()
                    .map(|cells| cells.select(&sources)),
            )
        };
        Self {
            rows,
            cells: map_columns(rows, self.encoder.grouped().enumerate(), gather).concat(),
            ..self.clone()
        }
    }

    /// For each column in use, its name, its kind, and a number for each of `rows` that tells its
    /// values apart: for codes, their level. A missing or unknown value has an infinite one.
    pub(crate) fn keys<'a>(
        &'a self,
        rows: &'a [usize],
    ) -> impl Iterator<Item = (&'a str, Kind, Vec<f64>)> {
        self.encoder.grouped().map(|(places, columns)| {
            let keys = self.cells[places.start].keys(rows);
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
}
