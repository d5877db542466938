//! The columns that a fold's training rows show to matter. Families that read only these lose
//! little to columns of noise, and the others still find what this misses.
//!
//! Columns are admitted in passes. Each tests all against what a few trees on the admitted ones leave
//! unexplained, so a weak column shows once the strong ones are accounted for.

use genboost_boost::Target;
use genboost_trees::{Bins, Grower};

use super::forest_trainer::ForestTrainer;
use crate::encode::Encoded;
use crate::error::Result;
use crate::forest::ForestSettings;
use crate::split::{self, Fold};

const PASSES: usize = 3;
/// One pass also tests the products of two columns, on as many rows as so many products allow.
const PASS_WITH_PAIRS: usize = 2;
const PAIR_PRODUCTS: usize = 1 << 29;
const LEAST_PAIR_ROWS: usize = 100;
/// The share of noise that is tolerated among the admitted features (Benjamini and Hochberg).
const FALSE_DISCOVERIES: f64 = 0.1;
/// The rows that are tested.
const MOST_ROWS: usize = 20_000;
/// The number and the share of the features that must go, for a screen to repay its mistakes.
const LEAST_DROPPED: usize = 3;
const LEAST_DROPPED_SHARE: f64 = 0.25;

/// For each feature, whether it is kept. `None` if all are.
pub(super) fn screen(
    encoded: &Encoded,
    bins: &Bins,
    target: &Target,
    fold: &Fold,
) -> Result<Option<Vec<bool>>> {
    let places = split::sample(&vec![0; fold.train.len()], MOST_ROWS, 0);
    let sample = Fold {
        train: places.into_iter().map(|place| fold.train[place]).collect(),
        held_out: Vec::new(),
    };
    let settings = ForestSettings {
        grower: Grower {
            depth: 4,
            step: 0.3,
            largest_value: 1.0,
            ridge: 3.0,
            cuts_tried: 16,
            ..Grower::default()
        },
        row_share: 1.0,
        patience: usize::MAX,
    };
    let features = encoded.encoder().width();
    let mut probe = ForestTrainer::new(None, features, bins, target, &sample, 0)?;
    let mut kept = vec![false; features];
    for pass in 1..=PASSES {
        let slopes = probe.slopes(target, &sample.train);
        let mut chances = Vec::from_iter(
            bins.dependences(slopes, &sample.train)?
                .into_iter()
                .map(|larger_of_two| 2.0 * normal_tail(larger_of_two)),
        );
        let stride = (features
            .saturating_pow(2)
            .saturating_mul(slopes.ncols() * sample.train.len()))
        .div_ceil(PAIR_PRODUCTS);
        if pass == PASS_WITH_PAIRS && sample.train.len() >= stride.saturating_mul(LEAST_PAIR_ROWS) {
            let rows = Vec::from_iter(sample.train.iter().copied().step_by(stride));
            for (chance, paired) in chances.iter_mut().zip(bins.interactions(slopes, &rows)?) {
                *chance = chance.min(normal_tail(paired) * features as f64);
            }
        }
        for feature in discoveries(&chances, &kept) {
            kept[encoded.siblings(feature)].fill(true);
        }
        let dropped = kept.iter().filter(|&&is_kept| !is_kept).count();
        if dropped < LEAST_DROPPED.max((LEAST_DROPPED_SHARE * features as f64) as usize) {
            return Ok(None);
        }
        if pass < PASSES && dropped < features {
            let admitted = bins.keeping(|feature| kept[feature]);
            probe.add_round(&settings, &admitted, target, &sample)?;
        }
    }
    Ok(kept.contains(&true).then_some(kept))
}

/// The features to admit, by the `chances` of their evidence under noise. Those that are `kept` count
/// as discovered already.
fn discoveries(chances: &[f64], kept: &[bool]) -> Vec<usize> {
    let mut open = Vec::from_iter((0..kept.len()).filter(|&feature| !kept[feature]));
    open.sort_by(|&a, &b| chances[a].total_cmp(&chances[b]));
    let is_significant = |(rank, &feature): (usize, &usize)| {
        let discovered = kept.len() - open.len() + rank + 1;
        chances[feature] <= FALSE_DISCOVERIES * discovered as f64 / kept.len() as f64
    };
    let count = open
        .iter()
        .enumerate()
        .rposition(is_significant)
        .map_or(0, |rank| rank + 1);
    open.truncate(count);
    open
}

/// The chance of a standard normal number above `z`, by Bowling's logistic approximation.
fn normal_tail(z: f64) -> f64 {
    1.0 / (1.0 + (1.5976 * z + 0.070_56 * z.powi(3)).exp())
}
