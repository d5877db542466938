//! The independent draws among some rows: the rows themselves, or the groups that they come in.

use std::collections::HashMap;
use std::hash::Hash;

use genboost_boost::error::expect_count;

use crate::error::Result;

/// The draw that each row belongs to, numbered from 0 in the order of their first rows.
#[derive(Clone, Debug)]
pub(crate) struct Draws {
    of_row: Vec<usize>,
    count: usize,
}

impl Draws {
    pub(crate) fn of_rows(rows: usize) -> Self {
        Self {
            of_row: (0..rows).collect(),
            count: rows,
        }
    }

    /// Rows with equal keys are one draw.
    pub(crate) fn of_keys<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Self {
        let mut numbers = HashMap::new();
        let number = |key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        Self {
            of_row: keys.into_iter().map(number).collect(),
            count: numbers.len(),
        }
    }

    /// Of so many `rows`, which may come in `groups`.
    pub(crate) fn new(rows: usize, groups: Option<&[usize]>) -> Result<Self> {
        let Some(groups) = groups else {
            return Ok(Self::of_rows(rows));
        };
        expect_count("groups", rows, groups.len())?;
        Ok(Self::of_keys(groups))
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn ids(&self) -> &[usize] {
        &self.of_row
    }

    /// Whether any two rows are of one draw.
    pub(crate) fn are_groups(&self) -> bool {
        self.count < self.of_row.len()
    }

    /// Of some different `rows`.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        match self.are_groups() {
            true => Self::of_keys(rows.iter().map(|&row| self.of_row[row])),
            false => Self::of_rows(rows.len()),
        }
    }

    /// The rows in each draw.
    pub(crate) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row.iter().for_each(|&draw| sizes[draw] += 1);
        sizes
    }

    /// For each draw, the sum of its rows' `terms`.
    pub(crate) fn sums(&self, terms: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.count];
        (self.of_row.iter().zip(terms)).for_each(|(&draw, term)| sums[draw] += term);
        sums
    }

    /// The standard error of the sum of `terms`, each of which has a mean of 0.
    pub(crate) fn standard_error(&self, terms: impl IntoIterator<Item = f64>) -> f64 {
        let squares = self.sums(terms).into_iter().map(|sum| sum * sum);
        squares.sum::<f64>().sqrt()
    }
}
