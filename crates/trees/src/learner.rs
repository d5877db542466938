//! Trees as the weak feature transformers of Algorithm 3.

use std::sync::Arc;

use genboost_boost::{Result, Transformer, WeakLearner, WeakTask};
use ndarray::{Array2, ArrayView2};

use crate::bins::Bins;
use crate::grow::Derivatives;
use crate::grower::Grower;
use crate::tree::Tree;

/// Makes each block one tree, fitted to the descent in least squares.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeLearner(pub Grower);

impl WeakLearner for TreeLearner {
    fn fit(&self, task: &WeakTask) -> Result<Arc<dyn Transformer>> {
        // The grower's least gain is meant for slopes of unit size.
        let size = task
            .descent
            .pow2()
            .mean()
            .unwrap_or(0.0)
            .sqrt()
            .max(f32::MIN_POSITIVE);
        let derivatives = Derivatives {
            slopes: &task.descent / -size,
            curvatures: Array2::ones(task.descent.dim()),
        };
        let (bins, rows) = (Bins::new(task.inputs, 64)?, 0..task.inputs.nrows() as u32);
        let mut tree = (self.0).grow(&bins, &derivatives, &mut Vec::from_iter(rows), task.seed)?;
        tree.values.iter_mut().for_each(|value| *value *= size);
        Ok(Arc::new(tree))
    }
}

impl Transformer for Tree {
    /// Rows of another width give no rows, which the booster refuses.
    fn transform(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        self.predict(inputs).unwrap_or_default()
    }
}
