//! How to train AdaBoost.

use std::sync::Arc;

use genboost_boost::{Engine, Settings, Shape};

use super::member::{Learner, Network};

/// How to train an [`AdaBoost`](crate::AdaBoost) model.
#[derive(Clone, Debug)]
pub struct AdaBoostParams {
    /// The most members to train; 50 by default. Training ends sooner after a member that makes no
    /// mistake, which then outvotes the rest, or before one that is no better than guessing.
    pub rounds: usize,
    /// The factor on each member's weight; 1 by default.
    pub learning_rate: f64,
    /// Decides the resamples and each network's own seed.
    pub seed: u64,
    /// Whether a network draws a new resample for each epoch; false by default. One resample
    /// misses over a third of the rows, which costs accuracy unless they are plentiful.
    pub resample_each_epoch: bool,
    pub(super) learner: Learner,
}

impl AdaBoostParams {
    /// AdaBoost over trees of at most `depth` levels, cut by Gini's rule at up to 255 places in a column.
    pub fn over_trees(depth: usize) -> Self {
        Self::over(Learner::Tree { depth })
    }

    /// AdaBoost over networks with one hidden layer, as in the paper's AdaBoost row.
    ///
    /// `settings` gives their width and training recipe. Its method, rounds and seed are not used.
    pub fn over_networks(settings: Settings, engine: Arc<dyn Engine>) -> Self {
        Self::over(Learner::Network(Box::new(Network {
            settings,
            engine,
            image: None,
        })))
    }

    /// [`Self::over_networks`] for rows that are images of this `shape`, channels last. The hidden
    /// layer is a convolution if `settings.block` says so.
    pub fn over_image_networks(settings: Settings, engine: Arc<dyn Engine>, shape: Shape) -> Self {
        Self::over(Learner::Network(Box::new(Network {
            settings,
            engine,
            image: Some(shape),
        })))
    }

    fn over(learner: Learner) -> Self {
        Self {
            rounds: 50,
            learning_rate: 1.0,
            seed: 0,
            resample_each_epoch: false,
            learner,
        }
    }
}
