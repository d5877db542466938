//! What a graph must know of how its cells were read.

use std::collections::HashMap;

/// What the reader of a table makes of cells, for a graph to do the same. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OnnxCells {
    /// For a column of numbers, those that stand for a missing value as NaN does. Times are in days.
    pub missing: HashMap<String, Vec<f64>>,
    /// For a column of categories, further cells to recognise, each with the category that it is read as.
    pub spellings: HashMap<String, Vec<(String, String)>>,
}
