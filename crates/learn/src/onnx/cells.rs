//! What a graph must know of how its cells were read.

use std::collections::HashMap;

/// What the reader of a table makes of cells, for a graph to do the same. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OnnxCells {
    /// The numbers that stand for a missing value, as NaN does.
    pub missing: Vec<f64>,
    /// For a column of categories, further cells to recognise, each with the category that it is read as.
    pub spellings: HashMap<String, Vec<(String, String)>>,
}
