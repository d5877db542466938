//! Some of the rows of a table, of some images, or of a dataset.

use genboost_boost::error::require;
use ndarray::Axis;

use crate::columns::{Categories, Columns, Values};
use crate::dataset::{Dataset, Features};
use crate::error::{Error, Result};
use crate::split::{Fold, Splitter};

impl Features {
    /// These `rows`, counted from 0, in the order given.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        for &row in rows {
            require(row < self.rows(), "a row", row, "below the number of rows")?;
        }
        Ok(match self {
            Self::Images { pixels, shape } => Self::Images {
                pixels: pixels.select(rows),
                shape: *shape,
            },
            Self::Table(table) => select(table, rows)?.into(),
        })
    }
}

fn select(table: &Columns, rows: &[usize]) -> Result<Columns> {
    let levels = |all: &Categories| {
        let some = rows
            .iter()
            .map(|&row| &*all.levels[all.codes[row] as usize]);
        Categories::new(some)
            .spelled(all.spelled)
            .declared(all.declared)
    };
    let mut selected = Columns::numbered(rows.iter().map(|&row| table.row_numbers[row]).collect());
    for (name, values) in table.iter() {
        let values = match values {
            Values::Numbers(all) => Values::Numbers(all.select(rows)),
            Values::Times(all) => Values::Times(all.of(rows).into()),
            Values::Categories(all) => Values::Categories(levels(all)),
            Values::Text(all) => Values::Text(levels(all)),
            Values::Codes(codes, numbers) => Values::Codes(levels(codes), numbers.of(rows).into()),
        };
        selected = selected.with(name, values)?;
    }
    Ok(selected)
}

impl Dataset {
    /// These `rows`, counted from 0, in the order given. There must be at least one.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        require(!rows.is_empty(), "rows", 0, "at least 1")?;
        Ok(Self {
            features: self.features.select(rows)?,
            target: self.target.select(rows),
            numbers: self.numbers.select(Axis(0), rows).into_shared(),
            names: self.names.clone(),
            groups: self.groups.as_ref().map(|groups| groups.select(rows)),
            times: self.times.as_ref().map(|times| times.select(rows)),
            left_out: (self.left_out.as_ref().map(|table| select(table, rows))).transpose()?,
        })
    }

    /// Holds out about `share` of the rows to test a model of the others: whole groups if it has
    /// any, and the latest rows if it has times. The draw ignores the target, as a certificate assumes.
    pub fn split(&self, share: f64, seed: u64) -> Result<Fold> {
        let is_share = share > 0.0 && share < 1.0;
        require(is_share, "the test share", share, "above 0 and below 1")?;
        let splitter = self.splitter()?;
        let fold = splitter.folds(&vec![0; self.rows()], 1, share, seed).pop();
        fold.ok_or_else(|| cannot_split(&splitter))
    }

    pub(crate) fn splitter(&self) -> Result<Splitter> {
        if let Some(times) = &self.times
            && let Some(row) = times.values.iter().position(|time| time.is_nan())
        {
            let column = times.column.clone();
            let row = match &self.features {
                Features::Table(table) => table.row_numbers[row],
                Features::Images { .. } => row + 1,
            };
            return Err(Error::MissingTime { column, row });
        }
        Ok(Splitter {
            groups: self.groups.as_ref().map(|groups| groups.draws()),
            times: self.times.as_ref().map(|times| times.values.clone()),
        })
    }
}

/// Why a `splitter` gave no fold.
pub(crate) fn cannot_split(splitter: &Splitter) -> Error {
    Error::CannotSplit(match (&splitter.groups, &splitter.times) {
        (Some(_), Some(_)) => "there are too few groups, or too few different times",
        (Some(_), None) => "they are all of one group",
        (None, Some(_)) => "they all have the same time",
        (None, None) => "there are too few of them for that share",
    })
}
