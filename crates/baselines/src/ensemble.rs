//! Predictions of a model that was built in rounds.

use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::Result;
use crate::schema::check_labelled;

/// A classifier that can predict as it stood after any round of its training.
///
/// Rounds count from 1. Every method refuses rows of the wrong width or with a value that is not finite.
pub trait Ensemble {
    /// The number of rounds that were trained.
    fn rounds(&self) -> usize;

    /// Each row's label according to the first `round` rounds.
    fn classify_at(&self, x: ArrayView2<f32>, round: usize) -> Result<Array1<usize>>;

    /// Shows `visit` the rows' labels after each round in turn, applying each round only once.
    fn classify_by_round(
        &self,
        x: ArrayView2<f32>,
        visit: &mut dyn FnMut(Array1<usize>),
    ) -> Result<()>;

    /// Each row's label according to all rounds.
    fn classify(&self, x: ArrayView2<f32>) -> Result<Array1<usize>> {
        self.classify_at(x, self.rounds())
    }

    /// The share of rows labelled correctly, from 0 to 1, after each round.
    fn accuracy_by_round(&self, x: ArrayView2<f32>, y: ArrayView1<usize>) -> Result<Vec<f64>> {
        check_labelled(x, y)?;
        let mut accuracies = Vec::with_capacity(self.rounds());
        self.classify_by_round(x, &mut |labels| {
            let correct = labels.iter().zip(y).filter(|(a, b)| a == b).count();
            accuracies.push(correct as f64 / y.len() as f64);
        })?;
        Ok(accuracies)
    }
}
