//! The tuned recipe's families for a table. They follow from its size alone.

use super::encoding::Encoding;
use super::family::{Family, Learner};
use super::folds::{Fold, Rows};
use super::options::Options;
use super::trees::{Bins, TreeSettings};
use crate::schedule::{Schedule, StepSize};
use crate::settings::{Optimizer, Settings};

/// Up to this many rows, every row is held out by some member.
const CROSS_VALIDATED_ROWS: usize = 4000;

/// The number of folds, and the share of the rows that each holds out.
pub(super) fn folds(rows: &Rows) -> (usize, f64) {
    match rows.used.len() {
        ..=CROSS_VALIDATED_ROWS => (6, 1.0 / 6.0),
        rows => (2, (2000.0 / rows as f64).min(1.0 / 6.0)),
    }
}

pub(super) fn tree_bins(rows: &Rows) -> usize {
    (rows.used.len() / 32).clamp(32, 256)
}

/// What all tuned networks share.
pub(super) fn common(fold: &Fold) -> Settings {
    Settings {
        optimizer: Optimizer::AdamW {
            beta1: 0.9,
            beta2: 0.95,
        },
        schedule: Schedule::Cosine { warmup: 0.1 },
        step: StepSize::Constant(1.0),
        // Only calibration undoes the doubt that smoothing teaches.
        label_smoothing: if fold.validated { 0.1 } else { 0.0 },
        weight_decay: 0.01,
        carry_head: true,
        normalize: true,
        ..Settings::default()
    }
}

pub(super) fn families(
    rows: &Rows,
    folds: &[Fold],
    bins: Option<&Bins>,
    options: &Options,
) -> Vec<Family> {
    let count = rows.used.len();
    let held_out: usize = folds.iter().map(|fold| fold.held_out.len()).sum();
    let refits = if (1..count * 9 / 10).contains(&held_out) {
        2
    } else {
        0
    };
    let settings = Settings {
        width: if count > 10_000 { 512 } else { 128 },
        rounds: 4,
        epochs: (300_000 / count).clamp(6, 30),
        batch_size: (count / 16).clamp(16, 256),
        learning_rate: 0.005,
        dropout: 0.15,
        ..common(&folds[0])
    };
    let encoding = Encoding::fit(rows.examples.features, &rows.used, 0);
    let mut families = vec![Family::network(
        "network",
        options.overriding(settings),
        Some(encoding),
        refits,
    )];
    if let Some(bins) = bins {
        let _ = (bins.slots(), bins.entries_per_row());
        families.push(Family {
            name: "trees",
            learner: Learner::Trees(TreeSettings {
                depth: 6,
                step: 0.08,
                ridge: 3.0,
                least_rows_to_split: 10,
                row_share: 0.7,
                column_share: 0.4,
                cuts_tried: 16,
                patience: 4,
            }),
            rounds: 100,
            refits,
        });
    }
    families
}
