//! Named columns of equal length.

use std::collections::HashMap;

use genboost_boost::error::expect_count;
use ndarray::ArrayView2;

use super::categories::Categories;
use super::numbers::Numbers;
use crate::error::{Error, Result};

/// What one column holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Values {
    /// Measurements and counts.
    Numbers(Numbers),
    /// Dates and times, in days since 1970.
    Times(Numbers),
    /// Categories, truth values among them.
    Categories(Categories),
    /// Numerals that name categories, such as postcodes. They may have an order too, so their
    /// values come with them.
    Codes(Categories, Numbers),
    /// Free text, each distinct one of which is a level. A model stores none of it.
    Text(Categories),
}

/// Named, typed columns of equal length.
#[derive(Clone, Debug)]
pub struct Columns {
    /// What messages call each row.
    pub(crate) row_numbers: Vec<usize>,
    columns: Vec<(String, Values)>,
    places: HashMap<String, usize>,
}

impl Values {
    /// Its numbers, if it has any.
    pub fn numbers(&self) -> Option<&Numbers> {
        match self {
            Self::Numbers(numbers) | Self::Times(numbers) | Self::Codes(_, numbers) => {
                Some(numbers)
            }
            Self::Categories(_) | Self::Text(_) => None,
        }
    }

    /// Its categories, if it has any.
    pub fn categories(&self) -> Option<&Categories> {
        match self {
            Self::Categories(categories) | Self::Codes(categories, _) => Some(categories),
            Self::Numbers(_) | Self::Times(_) | Self::Text(_) => None,
        }
    }

    /// Its texts, if it is free text.
    pub fn texts(&self) -> Option<&Categories> {
        match self {
            Self::Text(texts) => Some(texts),
            _ => None,
        }
    }
}

impl Columns {
    /// So many rows, with no columns yet.
    pub fn new(rows: usize) -> Self {
        Self::numbered((1..=rows).collect())
    }

    /// The same for rows that messages should call by these numbers, such as their lines in a file.
    pub fn numbered(row_numbers: Vec<usize>) -> Self {
        Self {
            row_numbers,
            columns: Vec::new(),
            places: HashMap::new(),
        }
    }

    /// The columns of an array as numbers, named `column_1` and so on.
    pub fn from_array<A: Copy + Into<f64>>(array: ArrayView2<A>) -> Self {
        let mut columns = Self::new(array.nrows());
        for (number, column) in (1..).zip(array.columns()) {
            let numbers = column.iter().map(|&value| value.into()).collect();
            columns.push(format!("column_{number}"), Values::Numbers(numbers));
        }
        columns
    }

    /// Adds a column, which needs a value for each row and a name of its own.
    pub fn with(mut self, name: impl Into<String>, values: Values) -> Result<Self> {
        let lengths = [
            values.numbers().map(Numbers::rows),
            values.categories().or(values.texts()).map(Categories::rows),
        ];
        for rows in lengths.into_iter().flatten() {
            expect_count("values in a column", self.rows(), rows)?;
        }
        let name = name.into();
        if self.places.contains_key(&name) {
            return Err(Error::RepeatedColumn(name));
        }
        self.push(name, values);
        Ok(self)
    }

    fn push(&mut self, name: String, values: Values) {
        self.places.insert(name.clone(), self.columns.len());
        self.columns.push((name, values));
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    /// The column of this name.
    pub fn get(&self, name: &str) -> Option<&Values> {
        Some(&self.columns[*self.places.get(name)?].1)
    }

    /// Each column's name and values, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Values)> {
        self.columns.iter().map(|(name, values)| (&**name, values))
    }
}
