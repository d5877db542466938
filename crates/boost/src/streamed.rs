//! Rows that a fit reads a window at a time, and never holds together.

use std::fmt::Debug;
use std::sync::Arc;

use ndarray::Array2;

use crate::engine::{Evaluator, Features};
use crate::error::{Error, Result, check_finite, expect_count};
use crate::shape::Shape;
use crate::target::Target;

/// Rows that lie elsewhere, such as in a file.
pub trait RowSource: Debug + Send + Sync {
    /// These rows, in this order. A row is the same whenever it is read.
    fn read(&self, rows: &[usize]) -> Result<Array2<f32>>;
}

/// As [`Examples`](crate::Examples), for rows that need not fit in memory. Nothing is kept of them
/// between windows, so each epoch applies the frozen blocks again.
#[derive(Clone, Debug)]
pub struct Streamed {
    pub(crate) source: Arc<dyn RowSource>,
    pub(crate) shape: Shape,
    pub(crate) target: Target,
}

impl Streamed {
    /// The `source` has a row of this `shape` for each of the `target`'s.
    pub fn new(source: Arc<dyn RowSource>, shape: Shape, target: Target) -> Result<Self> {
        if target.rows() == 0 || shape.values() == 0 {
            return Err(Error::Empty);
        }
        Ok(Self {
            source,
            shape,
            target,
        })
    }
}

/// An input layer that is loaded only as its rows are selected.
pub(crate) struct Unloaded {
    pub(crate) source: Arc<dyn RowSource>,
    pub(crate) width: usize,
    pub(crate) evaluator: Arc<dyn Evaluator>,
}

impl Features for Unloaded {
    fn select(&self, rows: &[usize]) -> Result<Box<dyn Features>> {
        let values = self.source.read(rows)?;
        expect_count("rows from the source", rows.len(), values.nrows())?;
        expect_count("columns from the source", self.width, values.ncols())?;
        check_finite("feature", values.view())?;
        self.evaluator.load(values.view())
    }

    fn to_array(&self) -> Result<Array2<f32>> {
        Err(Error::Unsupported("holding streamed rows together"))
    }
}
