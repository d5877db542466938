//! Splits of rows that may come in groups, in the order of time, or both.
//!
//! No group has rows on both sides of a fold, and every held-out row is later than the fold's
//! training rows. With neither, these are the [random](super::random) splits.

use std::cmp::Reverse;

use super::random::{self, Fold, shuffled};
use crate::draws::Draws;

/// With both groups and times, the held-out groups take their earlier rows out of training: up to
/// one in this many.
const ROWS_PER_LOST_ROW: usize = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct Splitter {
    pub(crate) groups: Option<Draws>,
    /// None is missing.
    pub(crate) times: Option<Vec<f64>>,
}

impl Splitter {
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let of_rows = |times: &Vec<f64>| rows.iter().map(|&row| times[row]).collect();
        Self {
            groups: self.groups.as_ref().map(|groups| groups.select(rows)),
            times: self.times.as_ref().map(of_rows),
        }
    }

    /// Up to `count` folds, each of which holds out about `share` of the rows or of the groups. By
    /// time they hold out the last periods, and come in their order.
    pub(crate) fn folds(&self, strata: &[usize], count: usize, share: f64, seed: u64) -> Vec<Fold> {
        match (&self.times, &self.groups) {
            _ if share <= 0.0 => Vec::new(),
            (Some(times), Some(groups)) => (forward(times, count, share).iter())
                .filter_map(|fold| of_other_groups(fold, groups, seed))
                .collect(),
            (Some(times), None) => forward(times, count, share),
            (None, Some(groups)) => of_groups(groups, strata, count, share, seed),
            (None, None) => random::folds(strata, count, share, seed),
        }
    }

    /// Folds that hold out each of so many `rows` once, for what every row must get from the others.
    /// The first rows have no past, so by time these are periods, each with the rest on both sides.
    pub(crate) fn partition(&self, rows: usize, count: usize, seed: u64) -> Vec<Fold> {
        let (strata, share) = (vec![0; rows], 1.0 / count as f64);
        let folds = match (&self.groups, &self.times) {
            (Some(groups), _) => of_groups(groups, &strata, count, share, seed),
            (None, Some(times)) => periods(times, count),
            (None, None) => Vec::new(),
        };
        match folds.len() {
            ..2 => random::folds(&strata, count, share, seed),
            _ => folds,
        }
    }
}

/// A group is of the rarest stratum among its rows.
fn of_groups(groups: &Draws, strata: &[usize], count: usize, share: f64, seed: u64) -> Vec<Fold> {
    let sizes = random::sizes(strata);
    let mut rarest = vec![(usize::MAX, 0); groups.count()];
    for (&group, stratum) in groups.ids().iter().zip(strata) {
        rarest[group] = rarest[group].min((sizes[stratum], *stratum));
    }
    let mut of_group = Vec::from_iter(rarest.into_iter().map(|(_, stratum)| stratum));
    // The lone group of a stratum would never be held out, so those join the commonest.
    let sizes = random::sizes(&of_group);
    let commonest = of_group
        .iter()
        .copied()
        .max_by_key(|stratum| sizes[stratum])
        .unwrap_or(0);
    (of_group.iter_mut().filter(|stratum| sizes[stratum] == 1))
        .for_each(|stratum| *stratum = commonest);

    let share = share.max(1.0 / groups.count() as f64);
    let of_rows = |fold: Fold| {
        let is_trained = |&row: &usize| fold.held_out.binary_search(&groups.ids()[row]).is_err();
        let (train, held_out) = (0..strata.len()).partition(is_trained);
        Fold { train, held_out }
    };
    let folds = random::folds(&of_group, count, share, seed);
    folds.into_iter().map(of_rows).collect()
}

fn sorted(times: &[f64]) -> Vec<f64> {
    let mut sorted = times.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// Rows of one time stay together, so each period starts at the nearest change of time.
fn forward(times: &[f64], count: usize, share: f64) -> Vec<Fold> {
    let (sorted, rows) = (sorted(times), times.len());
    let (mut folds, mut end) = (Vec::new(), rows);
    for back in 1..=count {
        let wanted = (rows as f64 * (1.0 - back as f64 * share)).round() as usize;
        let changes = (1..end).filter(|&place| sorted[place - 1] < sorted[place]);
        let start = changes.min_by_key(|&place| (place.abs_diff(wanted), Reverse(place)));
        // Only the first fold is worth having with far fewer training rows than were meant.
        let Some(start) = start.filter(|&start| back == 1 || 2 * start >= wanted) else {
            break;
        };
        let so_far = (0..rows).filter(|&row| times[row] <= sorted[end - 1]);
        let (train, held_out) = so_far.partition(|&row| times[row] < sorted[start]);
        folds.insert(0, Fold { train, held_out });
        end = start;
    }
    folds
}

fn periods(times: &[f64], count: usize) -> Vec<Fold> {
    let sorted = sorted(times);
    let period = |time: f64| sorted.partition_point(|&other| other < time) * count / times.len();
    let of_row = Vec::from_iter(times.iter().map(|&time| period(time)));
    let fold = |number: usize| {
        let (held_out, train) = (0..times.len()).partition(|&row| of_row[row] == number);
        Some(Fold { train, held_out }).filter(|fold| !fold.held_out.is_empty())
    };
    (0..count).filter_map(fold).collect()
}

/// Holds out the later rows of the groups that are new, and of as many others as training can spare.
fn of_other_groups(fold: &Fold, groups: &Draws, seed: u64) -> Option<Fold> {
    let group = |row: &usize| groups.ids()[*row];
    let (mut earlier, mut is_held) = (vec![0; groups.count()], vec![false; groups.count()]);
    fold.train.iter().for_each(|row| earlier[group(row)] += 1);
    (fold.held_out.iter()).for_each(|row| is_held[group(row)] = true);
    let (mut spare, mut is_first) = (fold.train.len() / ROWS_PER_LOST_ROW, true);
    for group in shuffled(groups.count(), seed) {
        is_held[group] &=
            earlier[group] <= spare || (is_first && earlier[group] < fold.train.len());
        if is_held[group] {
            (spare, is_first) = (spare.saturating_sub(earlier[group]), false);
        }
    }
    let side = |rows: &[usize], held: bool| {
        Vec::from_iter(
            rows.iter()
                .copied()
                .filter(|row| is_held[group(row)] == held),
        )
    };
    let (train, held_out) = (side(&fold.train, false), side(&fold.held_out, true));
    (!train.is_empty() && !held_out.is_empty()).then_some(Fold { train, held_out })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn no_fold_parts_a_group_or_trains_on_the_future() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for case in 0..600 {
            let rows = rng.gen_range(60..200);
            let mut draw = |most: usize| {
                let kinds = rng.gen_range(2..most);
                Vec::from_iter((0..rows).map(|_| rng.gen_range(0..kinds)))
            };
            let (groups, times, strata) = (draw(60), draw(30), draw(20));
            let splitter = Splitter {
                groups: (case % 3 > 0).then(|| Draws::of_keys(&groups)),
                times: (case % 3 < 2).then(|| times.iter().map(|&time| time as f64).collect()),
            };
            let folds = splitter.folds(&strata, 1 + case as usize % 4, 0.15, case);
            assert!(!folds.is_empty(), "{case}");
            for Fold { train, held_out } in &folds {
                assert!(!train.is_empty() && !held_out.is_empty());
                for (&a, &b) in train
                    .iter()
                    .flat_map(|a| held_out.iter().map(move |b| (a, b)))
                {
                    assert!(splitter.groups.is_none() || groups[a] != groups[b]);
                    assert!(splitter.times.is_none() || times[a] < times[b]);
                }
            }
            let parts = splitter.partition(rows, 5, case);
            let mut all = Vec::from_iter(parts.iter().flat_map(|fold| fold.held_out.clone()));
            all.sort_unstable();
            assert_eq!(all, Vec::from_iter(0..rows));
        }
    }
}
