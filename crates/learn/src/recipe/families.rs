//! The folds and the families of networks for each recipe.

use genboost_boost::{Loss, Settings};

use super::family::{Family, Form};
use super::options::{Effort, Options, Recipe};
use super::size::Size;
use super::{images, networks};

/// The share that validates the paper's recipe, as in the paper.
pub(crate) const PAPER_SHARE: f64 = 0.2;

/// By effort, the members that a family has at most, and the rows that they hold out together.
const MEMBERS: [usize; 3] = [3, 6, 12];
const HELD_OUT_ROWS: [f64; 3] = [1000.0, 4000.0, 12_000.0];
/// The rows that one of them holds out, as far as these shares allow.
const FOLD_ROWS: f64 = 1500.0;
const LEAST_SHARE: f64 = 0.03;
const MOST_SHARE: [f64; 3] = [1.0 / 5.0, 1.0 / 6.0, 1.0 / 12.0];

/// The same by time: the most folds, and the least share of each.
const FORWARD_FOLDS: [usize; 3] = [1, 3, 3];
const FORWARD_SHARE: f64 = 0.1;

/// By effort, about the seconds for a family's members on all rows. It has one in any case.
const REFIT_SECONDS: [f64; 3] = [0.5, 120.0, 1200.0];

/// A leaf has a value for every output, so with more than this there are no trees.
pub(crate) const MAX_TREE_OUTPUTS: usize = 128;

/// The number of folds that the recipe wants, and the share of the rows that each holds out.
pub(crate) fn validation_folds(size: &Size, options: &Options) -> (usize, f64) {
    let (rows, effort) = (size.rows as f64, options.effort);
    match options.recipe {
        Recipe::Paper => (1, PAPER_SHARE),
        Recipe::Tuned if size.image.is_some() => (1, images::held_out_share(size)),
        Recipe::Tuned => {
            let share = (FOLD_ROWS / rows).clamp(LEAST_SHARE, effort.pick(MOST_SHARE));
            let folds = (effort.pick(HELD_OUT_ROWS) / (share * rows)).round() as usize;
            // Given rows judge every member alike, so few need to be judged.
            let most = if size.given_rows > 0 {
                2
            } else {
                effort.pick(MEMBERS)
            };
            (folds.clamp(1, most), share)
        }
    }
}

/// The same for rows in the order of time. The folds look a good way ahead, and are few, so that
/// members are left to train on the latest rows.
pub(crate) fn forward_folds(size: &Size, options: &Options) -> (usize, f64) {
    let most = options.effort.pick(FORWARD_FOLDS);
    let folds = validation_folds(size, options).0.min(most);
    (folds, FORWARD_SHARE.max(PAPER_SHARE / folds as f64))
}

/// Whether several families are stopped early and blended. Otherwise one network trains every round.
pub(crate) fn is_blend(size: &Size, options: &Options) -> bool {
    options.recipe == Recipe::Tuned && size.image.is_none() && size.is_validated()
}

pub(crate) fn has_forests(size: &Size, options: &Options) -> bool {
    is_blend(size, options) && options.is_free() && size.task.outputs() <= MAX_TREE_OUTPUTS
}

/// The main network first.
pub(crate) fn network_families(size: &Size, options: &Options) -> Vec<Family> {
    let family =
        |name, form, settings| Family::network(name, form, options.overriding(settings), size);
    let paper = |settings| Settings {
        loss: size.loss(),
        // The features grow with each round, and a loss of unbounded slope then diverges.
        normalize: size.loss() == Loss::Squared,
        ..settings
    };
    vec![match (options.recipe, size.image) {
        (Recipe::Paper, None) => {
            family("network", Some(Form::Quartiles), paper(Settings::default()))
        }
        (Recipe::Paper, Some(_)) => family("network", None, paper(images::paper())),
        (Recipe::Tuned, Some(image)) => {
            // One more network trains on all rows, once the held-out ones have chosen the rounds.
            let holds_out = size.is_validated() && size.given_rows == 0;
            Family {
                refits: usize::from(holds_out && options.effort != Effort::Fast),
                ..family("network", None, images::tuned(size, image, options))
            }
        }
        (Recipe::Tuned, None) if !size.is_validated() => family(
            "network",
            Some(Form::Robust),
            networks::unjudged(size, options),
        ),
        (Recipe::Tuned, None) => return blended_networks(size, options),
    }]
}

fn blended_networks(size: &Size, options: &Options) -> Vec<Family> {
    let family = |name, form, settings: fn(&Size, &Options) -> Settings| {
        let settings = options.overriding(settings(size, options));
        with_refits(
            Family::network(name, Some(form), settings, size),
            size,
            options,
        )
    };
    let mut families = vec![family("network", Form::Robust, networks::main)];
    if options.effort == Effort::Fast {
        return families;
    }
    // At little effort it is the only network, and a screen would hide pure interactions from it.
    families[0].is_screened = true;
    families.push(family("deep network", Form::Robust, networks::deep));
    if Form::can_be_whitened(size.features) {
        families.push(Family {
            is_screened: true,
            ..family("whitened network", Form::Ramps, networks::whitened)
        });
    }
    if options.is_free() {
        families.push(family(
            "reweighted network",
            Form::Linear,
            networks::reweighted,
        ));
    }
    families
}

/// Gives a family the members that its folds leave, as far as they are affordable. With as many
/// folds as members, every row has been trained on already.
pub(super) fn with_refits(family: Family, size: &Size, options: &Options) -> Family {
    let seconds = family.seconds_for(0..family.rounds);
    let affordable = (options.effort.pick(REFIT_SECONDS) / seconds).ceil() as usize;
    let left = options.effort.pick(MEMBERS).saturating_sub(size.folds);
    Family {
        refits: left.min(affordable.max(1)),
        ..family
    }
}
