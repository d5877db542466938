//! A dense network for the same rows with other columns.

use ndarray::Array2;

use crate::error::{Error, Result, require};
use crate::model::Model;
use crate::network::{Block, Source};
use crate::shape::Shape;

impl Model {
    /// The same network for rows whose column `j` is its own column `sources[j]`, or else one that
    /// it ignores. A column that is left out counts as 0. Its blocks must be built-in and dense,
    /// and read the input apart from the features.
    pub fn with_columns(mut self, sources: &[Option<usize>]) -> Result<Self> {
        let last = *sources.iter().flatten().max().ok_or(Error::Empty)?;
        require(
            last < self.input_width(),
            "a column",
            last,
            "one of the model's",
        )?;
        for branch in self.stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            match (&branch.source, &mut branch.block) {
                (Source::Layer(0), Block::Dense(dense)) => {
                    let weight = |(unit, column): (usize, usize)| {
                        sources[column].map_or(0.0, |own| dense.weight[[unit, own]])
                    };
                    dense.weight = Array2::from_shape_fn((dense.bias.len(), sources.len()), weight);
                }
                (Source::Layer(1..) | Source::Mixture(_), Block::Dense(_)) => {}
                _ => return Err(Error::Unsupported("other columns for these blocks")),
            }
        }
        self.input = Shape::flat(sources.len());
        Ok(self)
    }
}
