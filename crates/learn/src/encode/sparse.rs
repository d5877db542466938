//! A table's sparse columns, taken together where they are too many to be read one by one.

use serde::{Deserialize, Serialize};

use super::bag::Bags;
use super::levels::LEAST_LEVEL_ROWS;
use crate::columns::{Columns, Numbers, Values};
use crate::error::{Error, Result};

/// Up to so many sparse columns are ordinary ones.
const MOST_APART: usize = 1000;
/// Of more, so many of the fullest are read one by one too, if they have so many values.
const FULLEST: usize = 256;
const LEAST_VALUES_APART: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SparseColumns {
    pub(crate) names: Vec<String>,
    /// The root of the mean square of each one's values other than 0.
    pub(crate) units: Vec<f64>,
    /// The usual length of a row in those units.
    pub(crate) length: f64,
}

impl SparseColumns {
    /// The largest value that counts in full, in its column's own unit.
    pub(crate) const FARTHEST: f64 = 6.0;

    /// If the table has too many sparse columns: those that enough of `rows` fill, and for each of
    /// the table's columns whether it is still read by itself.
    pub(super) fn fit(table: &Columns, rows: &[usize]) -> Option<(Self, Vec<bool>)> {
        let mut columns = Vec::from_iter(table.iter().enumerate().filter_map(
            |(index, (name, values))| match values {
                Values::Numbers(numbers) => Some((index, name, numbers)),
                _ => None,
            },
        ));
        // Telling takes a pass over the values, which most tables are spared.
        (columns.len() > MOST_APART).then_some(())?;
        columns.retain(|(.., numbers)| numbers.is_sparse());
        (columns.len() > MOST_APART).then_some(())?;

        let mut is_fitted = vec![false; table.rows()];
        rows.iter().for_each(|&row| is_fitted[row] = true);
        let (mut names, mut units, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_apart = vec![true; table.iter().count()];
        for (index, name, numbers) in columns {
            is_apart[index] = false;
            let entries = numbers.entries();
            let values = entries
                .iter()
                .filter(|(row, value)| is_fitted[*row] && !value.is_nan());
            let count = values.clone().count();
            if count >= LEAST_LEVEL_ROWS {
                let root = (count as f64).sqrt();
                let unit = values.fold(0.0, |sum: f64, entry| sum.hypot(entry.1 / root));
                names.push(name.to_owned());
                units.push(rounded(unit.clamp(1e-300, 1e300)));
                counts.push((count, index));
            }
        }
        let values: usize = counts.iter().map(|(count, _)| count).sum();
        counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
        for &(count, index) in counts.iter().take(FULLEST) {
            is_apart[index] = count >= LEAST_VALUES_APART;
        }
        let length = (values as f64 / rows.len() as f64).sqrt().max(1.0);
        Some((
            Self {
                names,
                units,
                length,
            },
            is_apart,
        ))
    }

    /// Each of them in `table`.
    pub(super) fn in_table<'t>(&self, table: &'t Columns) -> Result<Vec<&'t Numbers>> {
        let find = |name: &String| match table.get(name) {
            Some(Values::Numbers(numbers)) => Ok(numbers),
            _ => Err(Error::MissingColumn {
                name: name.clone(),
                expected: "numbers",
            }),
        };
        self.names.iter().map(find).collect()
    }

    /// A missing value counts as 0.
    pub(super) fn bags(&self, table: &Columns) -> Result<Bags> {
        let mut rows = vec![Vec::new(); table.rows()];
        for ((column, numbers), unit) in (0..).zip(self.in_table(table)?).zip(&self.units) {
            for &(row, value) in numbers.entries().iter().filter(|entry| !entry.1.is_nan()) {
                let scaled = (value / unit).clamp(-Self::FARTHEST, Self::FARTHEST) / self.length;
                rows[row].push((column, scaled as f32));
            }
        }
        Ok(rows.into_iter().collect())
    }

    pub(super) fn is_valid(&self) -> bool {
        let mut sizes = self.units.iter().chain([&self.length]);
        self.names.len() == self.units.len() && sizes.all(|&size| size > 0.0)
    }
}

/// To two digits, which is fine enough for a unit and keeps the file small.
fn rounded(unit: f64) -> f64 {
    format!("{unit:.1e}").parse().unwrap_or(unit)
}
