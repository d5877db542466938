//! The settings of the tuned recipe's networks for a table. Each is a power law in the rows, the
//! features and the outputs, within bounds.

use genboost_boost::{Loss, Method, Optimizer, Schedule, Settings, StepSize};

use super::family::Form;
use super::options::Options;
use super::size::Size;

/// By effort, the factors on every width and on every number of epochs.
const WIDER: [f64; 3] = [0.6, 1.0, 1.4];
const LONGER: [f64; 3] = [0.3, 1.0, 1.6];
/// The most that rows and outputs multiply a width by.
const MOST_WIDENING: f64 = 3.2;

/// What all tuned networks share.
pub(super) fn common(size: &Size) -> Settings {
    Settings {
        loss: size.loss(),
        optimizer: Optimizer::AdamW {
            beta1: 0.9,
            beta2: 0.95,
        },
        schedule: Schedule::Cosine { warmup: 0.1 },
        step: StepSize::Constant(1.0),
        carry_head: true,
        normalize: true,
        ..Settings::default()
    }
}

/// So much label smoothing, if there is a calibration to undo the doubt that it teaches.
pub(super) fn smoothing(size: &Size, share: f64) -> f64 {
    match size.is_validated() && size.loss() == Loss::CrossEntropy {
        true => share,
        false => 0.0,
    }
}

/// A network that has this `width`, these `epochs` and this `rate` on a table of the usual size,
/// with 10 features and two classes.
fn scaled(size: &Size, options: &Options, width: f64, epochs: f64, rate: f64) -> Settings {
    let (effort, outputs) = (options.effort, size.dimensions() as f64);
    let wider =
        effort.pick(WIDER) * (size.scale(0.15) * outputs.powf(0.12)).clamp(0.8, MOST_WIDENING);
    let epochs = effort.pick(LONGER) * epochs * size.scale(-0.4).min(4.0);
    let batch_size = (90.0 * size.scale(0.5).min(size.scale(0.28))) as usize;
    Settings {
        width: (width * wider / 16.0).round() as usize * 16,
        epochs: (epochs.round() as usize).max(3),
        batch_size: batch_size.min(size.rows / 4).clamp(2, 512),
        learning_rate: rate * (20.0 / (size.features as f64 + 10.0)).powf(0.25) / wider.sqrt(),
        rounds: 3,
        label_smoothing: smoothing(size, 0.02),
        ..common(size)
    }
}

/// The paper's `std`, with wide blocks.
pub(super) fn main(size: &Size, options: &Options) -> Settings {
    // Of many features most are redundant, and no one of them should be relied on.
    let redundancy = 1.0 / (1.0 + (400.0 / size.features as f64).powi(2));
    // Up to a point, more rows repay more steps on these blocks than on narrow ones.
    let epochs = 43.0 * size.scale(0.2).min(1.5);
    Settings {
        method: Method::Std,
        rounds: 4,
        weight_decay: 0.05,
        dropout: 0.1,
        input_dropout: 0.2 * redundancy,
        label_smoothing: smoothing(size, 0.1 * size.scale(0.5).min(4.0) / 4.0),
        ..scaled(size, options, 192.0, epochs, 0.015)
    }
}

/// For a fit that holds out no rows. With nothing to stop them, more rounds would as likely harm as help.
pub(super) fn unjudged(size: &Size, options: &Options) -> Settings {
    Settings {
        method: Method::Dense,
        rounds: 2,
        weight_decay: 0.2,
        dropout: 0.2,
        ..scaled(size, options, 128.0, 15.0, 0.015)
    }
}

/// A narrow block of three layers, trained for long.
pub(super) fn deep(size: &Size, options: &Options) -> Settings {
    Settings {
        method: Method::Std,
        rounds: 2,
        layers: vec![3, 1],
        whiten: !size.has_classes(),
        weight_decay: 0.3 * size.scale(-0.3).min(2.0),
        dropout: 0.1,
        ..scaled(size, options, 64.0, 75.0, 0.007)
    }
}

/// For piecewise-linear bins. Whitened, they turn into bumps, so it resolves fine detail in a column.
pub(super) fn whitened(size: &Size, options: &Options) -> Settings {
    Settings {
        method: Method::Std,
        rounds: 2,
        layers: vec![3, 1],
        whiten: true,
        weight_decay: 0.5 * size.scale(-0.4).min(2.0),
        dropout: 0.1,
        input_dropout: 0.1 * size.scale(-1.0).min(1.0),
        ..scaled(size, options, 68.0, 25.0, 0.015)
    }
}

/// A first block finds the directions that matter, and deeper ones read just those.
pub(super) fn reweighted(size: &Size, options: &Options) -> Settings {
    let later = scaled(size, options, 56.0, 30.0, 0.01);
    // A label of high degree shows only after many steps at a low rate, which many rows allow.
    let first_width = (later.width as f64 * size.scale(0.2).clamp(1.0, 4.0)) as usize / 16 * 16;
    let first_epochs = options.effort.pick(LONGER) * 30.0 * size.scale(-0.1).min(2.0);
    let steps = first_epochs * size.rows.div_ceil(later.batch_size) as f64;
    Settings {
        method: Method::Reweighted,
        layers: vec![1, 3],
        whiten: Form::can_be_whitened(size.features),
        widths: vec![
            options.width.unwrap_or(first_width),
            options.width.unwrap_or(later.width),
        ],
        epochs_by_round: vec![first_epochs.ceil() as usize, later.epochs],
        learning_rates: vec![(0.2 / steps.sqrt()).min(0.01), later.learning_rate],
        weight_decay: 0.02 * size.scale(-1.0).min(1.0),
        ..later
    }
}

#[cfg(test)]
mod tests {
    use genboost_boost::Task;

    use super::*;
    use crate::recipe::Effort;

    const FAMILIES: [fn(&Size, &Options) -> Settings; 5] =
        [main, unjudged, deep, whitened, reweighted];

    fn size(rows: usize, features: usize, task: Task) -> Size {
        Size {
            rows,
            given_rows: 0,
            folds: 2,
            features,
            task,
            image: None,
            is_spooled: false,
        }
    }

    #[test]
    fn tables_of_any_size_get_valid_settings() {
        for effort in [Effort::Fast, Effort::Normal, Effort::Best] {
            let options = Options {
                effort,
                ..Options::default()
            };
            for task in [Task::Classes(2), Task::Classes(9000), Task::Numbers(2)] {
                for rows in [1, 127, 10_000, 1 << 31] {
                    for size in [0, 1, 257, 1 << 20].map(|features| size(rows, features, task)) {
                        FAMILIES
                            .iter()
                            .for_each(|of| of(&size, &options).check().unwrap());
                    }
                }
            }
        }
    }

    #[test]
    fn no_setting_jumps_with_the_size_of_the_table() {
        let figures = |of: fn(&Size, &Options) -> Settings, size: Size| {
            let settings = of(&size, &Options::default());
            let counts =
                [settings.width, settings.epochs, settings.batch_size].map(|count| count as f64);
            (
                (settings.method, settings.rounds, settings.layers),
                counts,
                settings.learning_rate,
            )
        };
        let grown = |steps| (0..steps).map(|step| 1.02_f64.powi(step));
        let by_rows = grown(500).map(|by| size((100.0 * by) as usize, 20, Task::Classes(5)));
        let by_features = grown(300).map(|by| size(20_000, (50.0 * by) as usize, Task::Classes(5)));
        for sizes in [Vec::from_iter(by_rows), Vec::from_iter(by_features)] {
            for (of, pair) in FAMILIES
                .iter()
                .flat_map(|&of| sizes.windows(2).map(move |pair| (of, pair)))
            {
                let (before, after) = (figures(of, pair[0]), figures(of, pair[1]));
                assert_eq!(before.0, after.0);
                assert!((before.2 / after.2 - 1.0).abs() < 0.03);
                for ((before, after), unit) in before.1.iter().zip(after.1).zip([16.0, 1.0, 2.0]) {
                    assert!((before - after).abs() <= unit + 0.02 * before, "{pair:?}");
                }
            }
        }
    }
}
