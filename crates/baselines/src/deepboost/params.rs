//! How to train DeepBoost.

use genboost_theory::DeepBoostObjective;

/// How to train a [`DeepBoost`](crate::DeepBoost) model. Training draws nothing at random.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeepBoostParams {
    /// The most steps, each of which adds a tree or changes one's weight; 200 by default.
    /// Training ends sooner once no step lowers the objective.
    pub rounds: usize,
    /// Each round tries a new tree of every depth up to this; 10 by default.
    pub max_depth: usize,
    /// The loss; the sum of exponentials by default.
    pub objective: DeepBoostObjective,
    /// `λ`, the price of a tree's complexity; 1e-4 by default.
    pub complexity_penalty: f64,
    /// `β`, the price of any weight; 1e-6 by default.
    pub weight_penalty: f64,
}

impl Default for DeepBoostParams {
    fn default() -> Self {
        Self {
            rounds: 200,
            max_depth: 10,
            objective: DeepBoostObjective::Sum,
            complexity_penalty: 1e-4,
            weight_penalty: 1e-6,
        }
    }
}
