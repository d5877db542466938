//! Splits of independent rows.

use std::collections::HashMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// The rows that a model trains on, and those that judge it. Both ascend.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fold {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The others. A split by time leaves later rows out of both.
    pub held_out: Vec<usize>,
}

/// `0..rows` in a random order.
pub fn shuffled(rows: usize, seed: u64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rows);
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    order
}

/// A random order that opens with one row of each stratum and then spreads each evenly, so that
/// its every start and end is a stratified sample.
pub fn order(strata: &[usize], seed: u64) -> Vec<usize> {
    let (sizes, mut seen) = (sizes(strata), HashMap::<usize, usize>::new());
    let place = |row: usize| {
        let rank = seen.entry(strata[row]).or_default();
        *rank += 1;
        (row, (*rank - 1) as f64 / sizes[&strata[row]] as f64)
    };
    let mut placed = Vec::from_iter(shuffled(strata.len(), seed).into_iter().map(place));
    placed.sort_by(|a, b| a.1.total_cmp(&b.1));
    placed.into_iter().map(|(row, _)| row).collect()
}

/// Up to so many `rows`, ascending. With one seed, a smaller sample is part of every larger one.
pub fn sample(strata: &[usize], rows: usize, seed: u64) -> Vec<usize> {
    let mut sample = order(strata, seed);
    sample.truncate(rows);
    sample.sort_unstable();
    sample
}

/// Up to `count` folds that hold out different rows, each about `share` of every stratum. Every
/// fold trains on a row of each stratum, and there is no fold that holds out nothing.
pub fn folds(strata: &[usize], count: usize, share: f64, seed: u64) -> Vec<Fold> {
    let (sizes, mut candidates) = (sizes(strata), order(strata, seed));
    match count {
        0 => return Vec::new(),
        1 => drop(candidates.drain(..sizes.len())),
        // The rows of a stratum are dealt to different folds, so only a lone one must stay.
        _ => candidates.retain(|&row| sizes[&strata[row]] > 1),
    }
    let wanted = (share * count as f64 * strata.len() as f64).round() as usize;
    let mut held = candidates.split_off(candidates.len().saturating_sub(wanted));
    held.sort_by_key(|&row| strata[row]);
    let mut fold_of = vec![usize::MAX; strata.len()];
    for (dealt, &row) in held.iter().enumerate() {
        fold_of[row] = dealt % count;
    }
    let fold = |number: usize| {
        let (held_out, train) = (0..strata.len()).partition(|&row| fold_of[row] == number);
        Fold { train, held_out }
    };
    (0..count.min(held.len())).map(fold).collect()
}

pub(super) fn sizes(strata: &[usize]) -> HashMap<usize, usize> {
    let mut sizes = HashMap::new();
    strata
        .iter()
        .for_each(|&stratum| *sizes.entry(stratum).or_default() += 1);
    sizes
}
