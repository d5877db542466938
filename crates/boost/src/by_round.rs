//! What a recipe varies from round to round.

use crate::shape::Shape;

/// Values that take the place of the settings' own, one for each round. A model file leaves them
/// out, as a resumed job works them out again.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByRound {
    pub(crate) learning_rates: Vec<f64>,
    pub(crate) epochs: Vec<usize>,
    /// The least number of squares that the head averages along the shorter side of the maps.
    pub(crate) head_squares: Vec<usize>,
}

impl ByRound {
    pub(crate) fn learning_rate(&self, round: usize) -> Option<f64> {
        at(&self.learning_rates, round)
    }

    pub(crate) fn epochs(&self, round: usize) -> Option<usize> {
        at(&self.epochs, round)
    }

    /// The side of those squares, on maps of this shape.
    pub(crate) fn head_pool(&self, round: usize, maps: Shape) -> Option<usize> {
        let squares = at(&self.head_squares, round)?;
        Some((maps.height.min(maps.width) / squares).max(1))
    }
}

/// The value for `round`, counted from 1. The last goes on for any further rounds.
pub(crate) fn at<T: Copy>(values: &[T], round: usize) -> Option<T> {
    values.get(round - 1).or(values.last()).copied()
}
