//! How much the studies train at each scale.

use genboost_boost::{Optimizer, Schedule, Settings, StepSize};
use serde::Serialize;

/// Part of each record, so that a change here reruns the studies.
#[derive(Serialize)]
pub struct Sizes {
    pub reduced: bool,
    /// Whether missing data is fetched.
    pub download: bool,
    /// The most training rows, and test rows, of a real data set.
    pub rows: Option<usize>,
    /// The network that is certified alone, for a table and for images.
    pub network: [Network; 2],
    /// Each network in the vote, likewise.
    pub voter: [Network; 2],
    pub voters: usize,
    /// DeepBoost's rounds, for a table and for images.
    pub tree_rounds: [usize; 2],
    pub tree_depth: usize,
    /// The simulated rows that DeepBoost trains on.
    pub tree_rows: usize,
    /// The most simulated rows that Theorem 2 is given.
    pub growth_rows: usize,
    pub regret_rounds: usize,
    /// The largest simulated batch of a guaranteed round.
    pub regret_batch: usize,
}

/// Width, rounds and epochs.
#[derive(Clone, Copy, Serialize)]
pub struct Network(pub usize, pub usize, pub usize);

impl Sizes {
    /// An experiment of the user's own says nothing of bounds, and gets the smallest sizes.
    pub fn of(scale: &str) -> Self {
        match scale {
            "standard" | "paper" => Self {
                reduced: false,
                download: true,
                rows: None,
                network: [Network(384, 3, 40), Network(256, 2, 10)],
                voter: [Network(128, 2, 30), Network(64, 2, 5)],
                voters: 7,
                tree_rounds: [200, 40],
                tree_depth: 12,
                tree_rows: 100_000,
                growth_rows: 1 << 19,
                regret_rounds: 16,
                regret_batch: 1 << 16,
            },
            "quick" => Self {
                reduced: true,
                download: true,
                rows: Some(6000),
                network: [Network(128, 3, 20), Network(64, 2, 8)],
                voter: [Network(64, 2, 15), Network(32, 2, 4)],
                voters: 5,
                tree_rounds: [50, 15],
                tree_depth: 10,
                tree_rows: 10_000,
                growth_rows: 1 << 18,
                regret_rounds: 16,
                regret_batch: 1 << 12,
            },
            _ => Self {
                reduced: true,
                download: false,
                rows: Some(600),
                network: [Network(32, 2, 8), Network(16, 2, 2)],
                voter: [Network(32, 1, 8), Network(16, 1, 2)],
                voters: 3,
                tree_rounds: [8, 4],
                tree_depth: 5,
                tree_rows: 500,
                growth_rows: 1 << 9,
                regret_rounds: 4,
                regret_batch: 1 << 8,
            },
        }
    }
}

impl Network {
    /// DenseCompBoost, trained as the tuned recipe trains its networks.
    pub fn settings(self, seed: u64) -> Settings {
        let mut settings = Settings::default();
        Network(settings.width, settings.rounds, settings.epochs) = self;
        settings.optimizer = Optimizer::AdamW {
            beta1: 0.9,
            beta2: 0.95,
        };
        settings.schedule = Schedule::Cosine { warmup: 0.1 };
        settings.step = StepSize::Constant(1.0);
        (settings.batch_size, settings.learning_rate) = (128, 0.005);
        (settings.label_smoothing, settings.weight_decay) = (0.1, 0.01);
        (settings.carry_head, settings.normalize) = (true, true);
        (settings.dropout, settings.seed) = (0.1, seed);
        settings
    }
}
