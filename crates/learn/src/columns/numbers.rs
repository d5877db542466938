//! A column of numbers.

use std::borrow::Cow;
use std::sync::Arc;

use genboost_boost::error::require;

use crate::error::Result;

/// Numbers in double precision, with NaN where one is missing. An infinite value is missing too.
///
/// They are kept in the narrowest type that loses nothing, and a clone shares them.
#[derive(Clone, Debug)]
pub struct Numbers(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Bytes(Arc<[u8]>),
    Single(Arc<[f32]>),
    Double(Arc<[f64]>),
    /// So many rows, and those that are not 0 in their order.
    Sparse(usize, Arc<[(usize, f64)]>),
}

impl From<Vec<f64>> for Numbers {
    fn from(mut values: Vec<f64>) -> Self {
        for value in &mut values {
            *value = if value.is_finite() { *value } else { f64::NAN };
        }
        let survive = |narrowed: fn(f64) -> bool| values.iter().all(|&value| narrowed(value));
        Self(if survive(|value| f64::from(value as u8) == value) {
            Storage::Bytes(values.iter().map(|&value| value as u8).collect())
        } else if survive(|value| f64::from(value as f32) == value || value.is_nan()) {
            Storage::Single(values.iter().map(|&value| value as f32).collect())
        } else {
            Storage::Double(values.into())
        })
    }
}

impl FromIterator<f64> for Numbers {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

impl Numbers {
    /// So many `rows` of 0, but for these `entries` of a row and its value. It keeps only those.
    /// Their rows must ascend.
    pub fn sparse(rows: usize, entries: impl IntoIterator<Item = (usize, f64)>) -> Result<Self> {
        let (mut kept, mut next) = (Vec::new(), 0);
        for (row, value) in entries {
            let rule = "above the one before, and below the number of rows";
            require((next..rows).contains(&row), "an entry's row", row, rule)?;
            next = row + 1;
            let value = if value.is_finite() { value } else { f64::NAN };
            kept.extend((value != 0.0).then_some((row, value)));
        }
        Ok(Self(Storage::Sparse(rows, kept.into())))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.0 {
            Storage::Bytes(values) => values.len(),
            Storage::Single(values) => values.len(),
            Storage::Double(values) => values.len(),
            Storage::Sparse(rows, _) => *rows,
        }
    }

    /// Each row's value.
    pub fn iter(&self) -> impl Iterator<Item = f64> {
        (0..self.rows()).map(|row| self.get(row))
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> f64 {
        match &self.0 {
            Storage::Bytes(values) => values[row].into(),
            Storage::Single(values) => values[row].into(),
            Storage::Double(values) => values[row],
            Storage::Sparse(_, entries) => {
                let found = entries.binary_search_by_key(&row, |entry| entry.0);
                found.map_or(0.0, |place| entries[place].1)
            }
        }
    }

    /// The rows that are not 0, with their values.
    pub(crate) fn entries(&self) -> Cow<'_, [(usize, f64)]> {
        match &self.0 {
            Storage::Sparse(_, entries) => Cow::Borrowed(entries),
            _ => self
                .iter()
                .enumerate()
                .filter(|entry| entry.1 != 0.0)
                .collect(),
        }
    }

    /// Whether fewer than one in ten are not 0.
    pub(crate) fn is_sparse(&self) -> bool {
        let count = match &self.0 {
            Storage::Sparse(_, entries) => entries.len(),
            Storage::Bytes(values) => values.iter().filter(|&&value| value != 0).count(),
            _ => self.iter().filter(|&value| value != 0.0).count(),
        };
        count * 10 < self.rows()
    }

    /// The same values, stored so that any row is read at once.
    pub(crate) fn dense(&self) -> Self {
        let Storage::Sparse(rows, entries) = &self.0 else {
            return self.clone();
        };
        let mut values = vec![0.0; *rows];
        entries.iter().for_each(|&(row, value)| values[row] = value);
        values.into()
    }

    /// These `rows`, stored as these are.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let Storage::Sparse(..) = self.0 else {
            return self.of(rows).into();
        };
        let values = rows.iter().map(|&row| self.get(row)).enumerate();
        Self(Storage::Sparse(
            rows.len(),
            values.filter(|entry| entry.1 != 0.0).collect(),
        ))
    }

    pub(crate) fn of(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.get(row)).collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.0 {
            Storage::Bytes(values) => size_of_val(&**values),
            Storage::Single(values) => size_of_val(&**values),
            Storage::Double(values) => size_of_val(&**values),
            Storage::Sparse(_, entries) => size_of_val(&**entries),
        }
    }
}
