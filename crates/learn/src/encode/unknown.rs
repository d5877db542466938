//! Categories that a model does not hold.

use std::collections::BTreeSet;
use std::fmt;

use super::encoded::Encoded;
use super::encoder::{Encoder, Encoding};
use super::levels::{Level, Levels};
use crate::columns::Categories;
use crate::dataset::Features;
use crate::error::Result;
use crate::words::{excerpt, list};

/// A count of the cells whose category a model does not hold. It displays as a warning, and the
/// format `{:#}` quotes no cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnknownCategories {
    cells: usize,
    columns: BTreeSet<String>,
    /// Its row, its column and its level.
    first: Option<(usize, String, String)>,
}

impl UnknownCategories {
    /// Counts those in `features` too, which may be one chunk of many.
    pub fn add(&mut self, encoder: &Encoder, features: &Features) -> Result<()> {
        self.add_by(encoder, features, |_, stored, categories| {
            stored.of_rows(categories)
        })
    }

    /// The same for `features` whose levels are already looked up.
    pub(crate) fn add_encoded(&mut self, encoded: &Encoded, features: &Features) -> Result<()> {
        self.add_by(encoded.encoder(), features, |column, _, _| {
            encoded.levels(column)
        })
    }

    /// `levels` gives each row's level in the encoder's column of an index.
    fn add_by<L: AsRef<[Level]>>(
        &mut self,
        encoder: &Encoder,
        features: &Features,
        levels: impl Fn(usize, &Levels, &Categories) -> L,
    ) -> Result<()> {
        let Features::Table(table) = features else {
            return Ok(());
        };
        for (index, column) in encoder.columns.iter().enumerate() {
            let Encoding::Levels(stored) = &column.encoding else {
                continue;
            };
            let categories = column.categories_in(table)?;
            let known = levels(index, stored, categories);
            let own = |row: usize| &categories.levels[categories.codes[row] as usize];
            let mut unknown = (known.as_ref().iter().enumerate())
                .filter(|&(row, level)| level.is_none() && !own(row).is_empty());
            if let Some((row, _)) = unknown.next() {
                self.cells += 1 + unknown.count();
                self.columns.insert(column.name.clone());
                (self.first).get_or_insert_with(|| {
                    (
                        table.row_numbers[row],
                        column.name.clone(),
                        excerpt(own(row)),
                    )
                });
            }
        }
        Ok(())
    }

    /// Those in `features` alone, if there are any.
    pub fn of(encoder: &Encoder, features: &Features) -> Result<Option<Self>> {
        let mut unknown = Self::default();
        unknown.add(encoder, features)?;
        Ok(unknown.any())
    }

    /// Itself, if it has counted any.
    pub fn any(self) -> Option<Self> {
        (self.cells > 0).then_some(self)
    }
}

impl fmt::Display for UnknownCategories {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cells, plural) = (self.cells, if self.cells == 1 { "" } else { "s" });
        write!(out, "treated {cells} cell{plural} as unknown")?;
        let Some((row, column, level)) = &self.first else {
            return Ok(());
        };
        let columns = list(&Vec::from_iter(&self.columns));
        write!(
            out,
            ", with categories that training never saw, or saw too seldom to store (in {columns}), starting with "
        )?;
        if !out.alternate() {
            write!(out, "{level:?} in ")?;
        }
        write!(out, "row {row}, column {column:?}")
    }
}
