//! The settings of the tuned recipe's networks for a table.

use super::checkpoint::Revision;
use super::folds::{Fold, Rows};
use super::options::Options;
use super::sizing::SMALL_ROWS;
use crate::by_round::ByRound;
use crate::method::Method;
use crate::schedule::{Schedule, StepSize};
use crate::settings::{Optimizer, Settings};

/// The width of the network for a large table.
pub(super) const WIDE: usize = 512;

/// From this many rows on, a wide network may take more than two rounds.
const LARGE_ROWS: usize = 30_000;

/// Past this many columns, reading them is most of a round's cost.
const MANY_COLUMNS: usize = 256;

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

fn batch_size(rows: &Rows) -> usize {
    match rows.used.len() {
        count @ ..128 => (count / 4).max(2),
        count => (count / 16).clamp(32, 256),
    }
}

/// Trained hard, for tables whose labels have little noise.
pub(super) fn main(
    rows: &Rows,
    fold: &Fold,
    options: &Options,
    revision: Revision,
) -> (Settings, ByRound) {
    let (count, columns) = (rows.used.len(), rows.examples.features.ncols());
    let settings = uniform(rows, fold);
    let varies = settings.width == WIDE && options.width.is_none() && options.method.is_none();
    let has_many_columns = columns > MANY_COLUMNS;
    if varies && has_many_columns && revision > Revision::SECOND {
        front_loaded(settings, rows, options)
    } else if varies && !has_many_columns && count < LARGE_ROWS && revision > Revision::FIRST {
        widening(settings)
    } else {
        (settings, ByRound::default())
    }
}

/// The main network, with the same settings in every round.
fn uniform(rows: &Rows, fold: &Fold) -> Settings {
    let (count, columns) = (rows.used.len(), rows.examples.features.ncols());
    let wide_from = if rows.examples.classes == 2 {
        40_000
    } else {
        10_000
    };
    let shared = Settings {
        // A `dense` round reads the columns again.
        method: if columns > MANY_COLUMNS {
            Method::Std
        } else {
            Method::Dense
        },
        epochs: (300_000 / count).clamp(8, 20),
        batch_size: batch_size(rows),
        learning_rate: (0.05 / (columns as f64).sqrt()).clamp(0.002, 0.025),
        input_dropout: if columns > MANY_COLUMNS { 0.15 } else { 0.0 },
        ..common(fold)
    };
    let settings = if count >= wide_from {
        Settings {
            width: WIDE,
            rounds: if count >= LARGE_ROWS { 5 } else { 2 },
            weight_decay: 0.05,
            dropout: 0.15,
            ..shared
        }
    } else {
        Settings {
            width: if count > SMALL_ROWS && rows.examples.classes > 2 {
                192
            } else {
                128
            },
            epochs: (200_000 / count).clamp(8, 20),
            rounds: 4,
            learning_rate: (2.4 * shared.learning_rate).clamp(0.015, 0.04),
            weight_decay: 0.2,
            label_smoothing: shared.label_smoothing.min(0.02),
            dropout: 0.2,
            ..shared
        }
    };
    // With nothing to stop them, more rounds would as likely harm as help.
    let rounds = if fold.validated { settings.rounds } else { 2 };
    Settings { rounds, ..settings }
}

/// `wide` with a first block of half the width, which halves the cost of two rounds. It is as
/// accurate if each block's rate suits the number of its inputs.
fn widening(wide: Settings) -> (Settings, ByRound) {
    let first_rate = (2.0 * wide.learning_rate).min(0.04);
    let settings = Settings {
        method: Method::Std,
        width: WIDE / 2,
        widths: vec![WIDE / 2, WIDE],
        learning_rate: first_rate,
        dropout: 0.05,
        ..wide
    };
    let by_round = ByRound {
        learning_rates: vec![first_rate, 0.007],
        ..ByRound::default()
    };
    (settings, by_round)
}

/// `wide` for many columns, where the first block does most of the learning. At a higher rate it
/// leaves so little to the later ones that half the epochs do for them.
fn front_loaded(wide: Settings, rows: &Rows, options: &Options) -> (Settings, ByRound) {
    let (count, columns) = (rows.used.len(), rows.examples.features.ncols());
    let first_rate = (0.11 / (columns as f64).sqrt()).max(wide.learning_rate);
    let by_round = ByRound {
        learning_rates: vec![first_rate, 0.003],
        epochs: match options.epochs {
            None => vec![wide.epochs, wide.epochs / 2],
            Some(_) => Vec::new(),
        },
        ..ByRound::default()
    };
    let settings = Settings {
        learning_rate: first_rate,
        // Decay acts at every step, and a longer table has more steps to an epoch.
        weight_decay: (20_000.0 / count as f64).clamp(wide.weight_decay, 0.3),
        dropout: 0.05,
        ..wide
    };
    (settings, by_round)
}

/// Trained briefly and gently, for noisy tables.
pub(super) fn small(rows: &Rows, fold: &Fold) -> Settings {
    Settings {
        width: 128,
        rounds: 3,
        epochs: (80_000 / rows.used.len()).clamp(4, 10),
        batch_size: batch_size(rows),
        learning_rate: 0.005,
        dropout: 0.15,
        ..common(fold)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};

    use super::*;
    use crate::examples::Examples;

    fn for_many_columns(options: &Options, revision: Revision) -> (Settings, ByRound) {
        let features = Array2::zeros((10_000, 900));
        let labels = Array1::from_shape_fn(10_000, |row| row % 3);
        let examples = Examples::new(features.view(), labels.view(), 3).unwrap();
        let rows = Rows::new(examples, None);
        main(&rows, &rows.whole(true), options, revision)
    }

    #[test]
    fn a_job_of_an_earlier_revision_keeps_its_settings() {
        for revision in [Revision::FIRST, Revision::SECOND] {
            let (settings, by_round) = for_many_columns(&Options::default(), revision);
            let rates = (settings.learning_rate, by_round.learning_rate(2));
            assert_eq!(rates, (0.002, None));
            assert_eq!((settings.epochs, by_round.epochs(2)), (20, None));
            assert_eq!((settings.weight_decay, settings.dropout), (0.05, 0.15));
        }
    }

    #[test]
    fn later_rounds_are_shorter_unless_epochs_are_given() {
        let second_round = |epochs| {
            let options = Options {
                epochs,
                ..Options::default()
            };
            for_many_columns(&options, Revision::LATEST).1.epochs(2)
        };
        assert_eq!(second_round(None), Some(10));
        assert_eq!(second_round(Some(7)), None);
    }
}
