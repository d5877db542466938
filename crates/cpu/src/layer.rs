//! A layer's values, row after row.

use genboost_boost::engine::Features;
use genboost_boost::{Error, Result, Shape};
use ndarray::{Array2, ArrayView2};

use crate::kernels::{Image, Rows, prefer_huge_pages};

#[derive(Clone, Default)]
pub(crate) struct Layer {
    pub(crate) values: Vec<f32>,
    pub(crate) width: usize,
}

impl Layer {
    pub(crate) fn zeros(rows: usize, width: usize) -> Self {
        let mut values = vec![0.0; rows * width];
        prefer_huge_pages(&mut values);
        Self { values, width }
    }

    pub(crate) fn copy_of(rows: ArrayView2<f32>) -> Self {
        let values = rows
            .as_slice()
            .map_or_else(|| rows.iter().copied().collect(), Vec::from);
        Self {
            values,
            width: rows.ncols(),
        }
    }

    pub(crate) fn rows<'a>(&'a self, picks: &'a [usize]) -> Rows<'a> {
        Rows::new(&self.values, self.width, picks)
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub(crate) fn image(&self, row: usize, shape: Shape) -> Image<'_> {
        let values = self.row(row);
        Image { values, shape }
    }

    pub(crate) fn into_array(self) -> Result<Array2<f32>> {
        let rows = self
            .values
            .len()
            .checked_div(self.width)
            .ok_or(Error::Empty)?;
        Array2::from_shape_vec((rows, self.width), self.values)
            .map_err(|error| Error::Engine(error.into()))
    }
}

impl Features for Layer {
    fn select(&self, rows: &[usize]) -> Result<Box<dyn Features>> {
        let width = self.width;
        let mut values = Vec::with_capacity(rows.len() * width);
        prefer_huge_pages(values.spare_capacity_mut());
        for &row in rows {
            values.extend_from_slice(self.row(row));
        }
        Ok(Box::new(Self { values, width }))
    }

    fn to_array(&self) -> Result<Array2<f32>> {
        self.clone().into_array()
    }
}
