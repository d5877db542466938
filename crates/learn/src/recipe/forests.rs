//! The tuned recipe's families of trees.

use genboost_trees::Grower;

use super::cost;
use super::families::with_refits;
use super::family::{Family, Form, Learner};
use super::options::{Effort, Options};
use super::size::Size;
use crate::forest::{ForestSettings, TREES_PER_ROUND};

/// By effort, the step of a tree where trees are cheap, and the largest step where they are dear.
const STEP: [f64; 3] = [0.14, 0.05, 0.025];
const LARGEST_STEP: [f64; 3] = [0.3, 0.2, 0.1];
/// From so many operations in a pass over the rows on, the step grows and the rows are sampled.
const CHEAP_OPERATIONS: f64 = 1e5;
/// The trees, each counted by its step: before they are judged, at most in all, and without a new low
/// in the held-out loss.
const LEAST_STEPS: f64 = 4.0;
const MOST_STEPS: f64 = 75.0;
const PATIENCE_STEPS: f64 = 2.5;

/// The most bins that trees cut a feature into.
pub(crate) fn tree_bins(size: &Size) -> usize {
    let most = if size.dimensions() == 1 { 256 } else { 64 };
    (size.rows / 8).min(16_384 / size.features).clamp(32, most)
}

/// Deep and shallow trees, or for little effort one family between them. The deep ones suffer most
/// from columns of noise, and the shallow ones learn a skewed number on a warped scale.
pub(crate) fn forest_families(size: &Size, options: &Options, entries_per_row: f64) -> Vec<Family> {
    let effort = options.effort;
    let lanes = Grower::default().lanes(size.dimensions()).div_ceil(2);
    let operations = entries_per_row * lanes as f64 + 4.0 * size.task.outputs() as f64;
    let load = (size.rows as f64 * operations / CHEAP_OPERATIONS).max(1.0);
    let step = (effort.pick(STEP) * load.powf(0.25)).min(effort.pick(LARGEST_STEP));
    let rounds_of = |steps: f64| (steps / step / TREES_PER_ROUND as f64).round() as usize;
    let family = |name, warps, is_screened, grower| {
        let settings = ForestSettings {
            grower,
            row_share: load.powf(-0.1).max(0.5),
            patience: rounds_of(PATIENCE_STEPS).max(2),
        };
        let family = Family {
            name,
            form: Some(Form::Unclipped),
            warps,
            is_screened,
            rounds: rounds_of(MOST_STEPS),
            refits: 0,
            least_rounds: rounds_of(LEAST_STEPS),
            seconds: vec![cost::of_trees(&settings, operations, size)],
            learner: Learner::Trees(settings),
        };
        with_refits(family, size, options)
    };
    let depth = |less: f64| ((size.rows as f64).log2() - less).round().clamp(4.0, 16.0) as usize;
    // A number needs more of the columns at each split than classes do, and so do few columns.
    let columns = |for_classes: f64, for_numbers| {
        let share = if size.has_classes() {
            for_classes
        } else {
            for_numbers
        };
        share.max((size.features as f64).sqrt().recip()).min(1.0)
    };
    let deep = Grower {
        depth: depth(2.0),
        step: step as f32,
        largest_value: 1.0,
        ridge: 3.0,
        least_rows_to_split: ((6.0 * load.powf(0.35)) as usize).min(size.rows / 4).max(2),
        column_share: columns(0.2, 0.4),
        cuts_tried: 8,
        ..Grower::default()
    };
    let shallow = Grower {
        depth: depth(8.0),
        ridge: 5.0,
        least_rows_to_split: 2,
        column_share: columns(0.25, 0.7),
        cuts_tried: if size.has_classes() { 16 } else { 2 },
        ..deep.clone()
    };
    match effort {
        Effort::Fast => vec![family(
            "trees",
            false,
            true,
            Grower {
                depth: depth(5.5),
                ..deep
            },
        )],
        _ => vec![
            family("deep trees", false, true, deep),
            family("trees", true, false, shallow),
        ],
    }
}
