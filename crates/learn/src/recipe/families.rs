//! The folds and the families of networks for each recipe.

use genboost_boost::{Loss, Settings};

use super::family::{Family, Form};
use super::images;
use super::networks::{self, WIDE};
use super::options::{Options, Recipe};
use super::size::{COSTLY, FOLDS, SMALL_ROWS, Size};

/// The share that validates the paper's recipe, as in the paper.
pub(crate) const PAPER_SHARE: f64 = 0.2;

/// A table too large to cross-validate has two validated members a family, each of which holds
/// out this many rows, or a twenty-fifth if that is more.
const HELD_OUT_ROWS: f64 = 1500.0;

/// A leaf has a value for every output, so with more than this there are no trees.
const MAX_TREE_OUTPUTS: usize = 128;

/// The number of folds that the recipe wants, and the share of the rows that each holds out.
pub(crate) fn validation_folds(size: &Size, options: &Options) -> (usize, f64) {
    let (rows, share) = (size.rows as f64, 1.0 / FOLDS as f64);
    match options.recipe {
        Recipe::Paper => (1, PAPER_SHARE),
        Recipe::Tuned if size.image.is_some() => (1, images::held_out_share(size)),
        Recipe::Tuned if size.rows <= SMALL_ROWS && size.given_rows == 0 => (FOLDS, share),
        Recipe::Tuned => (2, (HELD_OUT_ROWS / rows).clamp(0.04, share)),
    }
}

/// Whether several families are stopped early and blended. Otherwise one network trains every round.
pub(crate) fn is_blend(size: &Size, options: &Options) -> bool {
    options.recipe == Recipe::Tuned && size.image.is_none() && size.is_validated()
}

pub(crate) fn has_forests(size: &Size, options: &Options) -> bool {
    let is_free = options.method.is_none() && options.update.is_none();
    is_blend(size, options) && is_free && size.task.outputs() <= MAX_TREE_OUTPUTS
}

/// The main network first.
pub(crate) fn network_families(size: &Size, options: &Options) -> Vec<Family> {
    let family = |name, form, settings, refits| {
        Family::network(name, form, options.overriding(settings), refits)
    };
    let for_table = |name, form, settings: Settings| {
        // A wide network costs twice as much.
        let is_wide = settings.width == WIDE || settings.widths.contains(&WIDE);
        let refits = size.refits() / if is_wide { 2 } else { 1 };
        family(name, Some(form), settings, refits)
    };
    let paper = |settings| Settings {
        loss: size.loss(),
        // The features grow with each round, and a loss of unbounded slope then diverges.
        normalize: size.loss() == Loss::Squared,
        ..settings
    };
    match (options.recipe, size.image) {
        (Recipe::Paper, None) => vec![family(
            "network",
            Some(Form::Quartiles),
            paper(Settings::default()),
            0,
        )],
        (Recipe::Paper, Some(_)) => vec![family("network", None, paper(images::paper()), 0)],
        (Recipe::Tuned, Some(image)) => {
            // One more network trains on all rows, once the held-out ones have chosen the rounds.
            let refits = usize::from(size.is_validated() && size.given_rows == 0);
            vec![family(
                "network",
                None,
                images::tuned(size, image, options),
                refits,
            )]
        }
        (Recipe::Tuned, None) => {
            let main = for_table("network", Form::Robust, networks::main(size, options));
            let is_cheap = size.is_validated() && size.rows as f64 * size.features as f64 <= COSTLY;
            let small =
                is_cheap.then(|| for_table("small network", Form::Ramps, networks::small(size)));
            [main].into_iter().chain(small).collect()
        }
    }
}
