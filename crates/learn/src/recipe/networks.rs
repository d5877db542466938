//! The settings of the tuned recipe's networks for a table.

use genboost_boost::{Loss, Method, Optimizer, Schedule, Settings, StepSize};

use super::options::Options;
use super::size::{SMALL_ROWS, Size};

/// The width of the network for a large table.
pub(super) const WIDE: usize = 512;

/// From this many rows on, a wide network may take more than two rounds.
const LARGE_ROWS: usize = 30_000;

/// Past this many columns, reading them is most of a round's cost.
const MANY_COLUMNS: usize = 256;

/// What all tuned networks share.
pub(super) fn common(size: &Size) -> Settings {
    let loss = size.loss();
    Settings {
        loss,
        optimizer: Optimizer::AdamW {
            beta1: 0.9,
            beta2: 0.95,
        },
        schedule: Schedule::Cosine { warmup: 0.1 },
        step: StepSize::Constant(1.0),
        // Only calibration undoes the doubt that smoothing teaches.
        label_smoothing: if size.is_validated() && loss == Loss::CrossEntropy {
            0.1
        } else {
            0.0
        },
        weight_decay: 0.01,
        carry_head: true,
        normalize: true,
        ..Settings::default()
    }
}

fn batch_size(size: &Size) -> usize {
    match size.rows {
        count @ ..128 => (count / 4).max(2),
        count => (count / 16).clamp(32, 256),
    }
}

/// Trained hard, for tables whose labels have little noise.
pub(super) fn main(size: &Size, options: &Options) -> Settings {
    let (count, columns) = (size.rows, size.features);
    let settings = uniform(size);
    let varies = settings.width == WIDE && options.width.is_none() && options.method.is_none();
    let has_many_columns = columns > MANY_COLUMNS;
    if varies && has_many_columns {
        front_loaded(settings, size, options)
    } else if varies && !has_many_columns && count < LARGE_ROWS {
        widening(settings)
    } else {
        settings
    }
}

/// The main network, with the same settings in every round.
fn uniform(size: &Size) -> Settings {
    let (count, columns) = (size.rows, size.features);
    let wide_from = if size.dimensions() == 1 {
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
        batch_size: batch_size(size),
        learning_rate: (0.05 / (columns as f64).sqrt()).clamp(0.002, 0.025),
        input_dropout: if columns > MANY_COLUMNS { 0.15 } else { 0.0 },
        ..common(size)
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
            width: if count > SMALL_ROWS && size.dimensions() > 1 {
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
    let rounds = if size.is_validated() {
        settings.rounds
    } else {
        2
    };
    Settings { rounds, ..settings }
}

/// `wide` with a first block of half the width, which halves the cost of two rounds. It is as
/// accurate if each block's rate suits the number of its inputs.
fn widening(wide: Settings) -> Settings {
    let first_rate = (2.0 * wide.learning_rate).min(0.04);
    Settings {
        method: Method::Std,
        width: WIDE / 2,
        widths: vec![WIDE / 2, WIDE],
        learning_rates: vec![first_rate, 0.007],
        dropout: 0.05,
        ..wide
    }
}

/// `wide` for many columns, where the first block does most of the learning. At a higher rate it
/// leaves so little to the later ones that half the epochs do for them.
fn front_loaded(wide: Settings, size: &Size, options: &Options) -> Settings {
    let (count, columns) = (size.rows, size.features);
    let first_rate = (0.11 / (columns as f64).sqrt()).max(wide.learning_rate);
    let epochs = [wide.epochs, wide.epochs / 2].into_iter();
    let weight_decay = (20_000.0 / count as f64).clamp(wide.weight_decay, 0.3);
    Settings {
        learning_rates: vec![first_rate, 0.003],
        epochs_by_round: epochs.filter(|_| options.epochs.is_none()).collect(),
        // Decay acts at every step, and a longer table has more steps to an epoch.
        weight_decay,
        dropout: 0.05,
        ..wide
    }
}

/// Trained briefly and gently, for noisy tables.
pub(super) fn small(size: &Size) -> Settings {
    Settings {
        width: 128,
        rounds: 3,
        epochs: (80_000 / size.rows).clamp(4, 10),
        batch_size: batch_size(size),
        learning_rate: 0.005,
        dropout: 0.15,
        ..common(size)
    }
}

#[cfg(test)]
mod tests {
    use genboost_boost::Task;

    use super::*;

    fn size(rows: usize, features: usize, task: Task) -> Size {
        Size {
            rows,
            given_rows: 0,
            folds: 2,
            features,
            task,
            image: None,
        }
    }

    #[test]
    fn tables_of_any_size_get_valid_settings() {
        for task in [Task::Classes(2), Task::Classes(9), Task::Numbers(2)] {
            for rows in [1, 127, 3001, 10_000, 40_000, 1 << 31] {
                for size in [0, 1, 257, 1 << 20].map(|features| size(rows, features, task)) {
                    main(&size, &Options::default()).check().unwrap();
                    small(&size).check().unwrap();
                }
            }
        }
    }

    #[test]
    fn later_rounds_on_many_columns_are_shorter_unless_epochs_are_given() {
        let by_round = |epochs| {
            let options = Options {
                epochs,
                ..Options::default()
            };
            main(&size(10_000, 900, Task::Classes(3)), &options).epochs_by_round
        };
        assert_eq!((by_round(None), by_round(Some(7))), (vec![20, 10], vec![]));
    }
}
