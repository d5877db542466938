//! A column of numbers.

use std::sync::Arc;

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
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.0 {
            Storage::Bytes(values) => values.len(),
            Storage::Single(values) => values.len(),
            Storage::Double(values) => values.len(),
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
        }
    }

    pub(crate) fn of(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.get(row)).collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.0 {
            Storage::Bytes(values) => size_of_val(&**values),
            Storage::Single(values) => size_of_val(&**values),
            Storage::Double(values) => size_of_val(&**values),
        }
    }
}
