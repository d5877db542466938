//! Blocks of the user's own, which Algorithm 3 can fit without differentiating them.

use std::fmt::Debug;
use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use crate::error::Result;

/// A fitted weak feature transformer.
pub trait Transformer: Debug + Send + Sync {
    /// One row of features for each row of `inputs`, as wide as the task's `descent` was.
    fn transform(&self, inputs: ArrayView2<f32>) -> Array2<f32>;
}

/// Finds the member of a class of transformers that best follows a direction of descent.
pub trait WeakLearner: Debug + Send + Sync {
    /// Solves line 3 of Algorithm 3. A least-squares fit of `descent` on `inputs` does that.
    /// Report a failure as [`Error::WeakLearner`](crate::Error::WeakLearner).
    fn fit(&self, task: &WeakTask) -> Result<Arc<dyn Transformer>>;
}

/// What a [`WeakLearner`] is given for one block.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WeakTask<'a> {
    /// What the block reads, for each training row.
    pub inputs: ArrayView2<'a, f32>,
    /// The negative functional gradient at each row, less what the round's other blocks cover.
    pub descent: ArrayView2<'a, f32>,
    /// For any random choices, so that the fit's seed decides them.
    pub seed: u64,
}
