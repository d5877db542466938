//! Some of the rows of a table, or some of the images.

use genboost_boost::error::require;

use crate::columns::{Categories, Columns, Values};
use crate::dataset::Features;
use crate::error::Result;

impl Features {
    /// These `rows`, counted from 0, in the order given.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        for &row in rows {
            require(row < self.rows(), "a row", row, "below the number of rows")?;
        }
        let table = match self {
            Self::Images { pixels, shape } => {
                return Ok(Self::Images {
                    pixels: pixels.select(rows),
                    shape: *shape,
                });
            }
            Self::Table(table) => table,
        };
        let levels = |all: &Categories| {
            let some = rows
                .iter()
                .map(|&row| &*all.levels[all.codes[row] as usize]);
            Categories::new(some)
                .spelled(all.spelled)
                .declared(all.declared)
        };
        let mut selected =
            Columns::numbered(rows.iter().map(|&row| table.row_numbers[row]).collect());
        for (name, values) in table.iter() {
            let values = match values {
                Values::Numbers(all) => Values::Numbers(all.select(rows)),
                Values::Times(all) => Values::Times(all.of(rows).into()),
                Values::Categories(all) => Values::Categories(levels(all)),
                Values::Text(all) => Values::Text(levels(all)),
                Values::Codes(codes, numbers) => {
                    Values::Codes(levels(codes), numbers.of(rows).into())
                }
            };
            selected = selected.with(name, values)?;
        }
        Ok(selected.into())
    }
}
