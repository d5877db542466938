//! What a recipe varies from round to round.

/// Values that take the place of the settings' own, one for each round, the last going on for any
/// further rounds. A model file leaves them out, as a resumed job works them out again.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByRound {
    pub(crate) learning_rates: Vec<f64>,
}

impl ByRound {
    pub(crate) fn learning_rate(&self, round: usize) -> Option<f64> {
        at(&self.learning_rates, round)
    }
}

fn at<T: Copy>(values: &[T], round: usize) -> Option<T> {
    values.get(round - 1).or(values.last()).copied()
}
