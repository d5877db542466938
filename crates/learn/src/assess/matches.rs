//! Whether a file's matches with the training rows are more than chance explains.
//!
//! Each test sets a count of matches against a count of repeats, which chance alone keeps in a
//! known proportion. `docs/certificates.md` derives them.

use std::collections::HashSet;

use genboost_theory::HoldOut;

use crate::encode::{Encoded, Kind};
use crate::leak::Leak;
use crate::training_rows::{Repeats, TrainingRows, count_pairs};

/// The chance that one test refuses an honest file is below this, even before the allowance.
const FALSE_ALARM: f64 = 5e-4;
/// Matches must be this many times as common as chance has them. A real split is never quite random.
const ALLOWANCE: f64 = 1.4;
/// Rows that the file has up to this many times are tested.
const MOST_COPIES: usize = 3;
/// A row that makes up one in this many of a file is a stock row, such as one of all zeros.
const STOCK_ROWS: usize = 200;
/// Two draws with fewer different rows than this may well be the same.
const LEAST_DISTINCT: usize = 8;

/// Rows are finely measured if their columns of many values could make this many rows for each training row.
const LEAST_ROOM: f64 = 1e4;
const MANY_VALUES: f64 = 32.0;
const SAMPLE_ROWS: usize = 4096;

/// How the rows of a file stand to the training rows.
pub(crate) struct Matches {
    pub seen: usize,
    pub leak: Option<Leak>,
}

/// How often one distinct row stands in the file, and among the training rows.
#[derive(Clone, Copy)]
struct Copies {
    file: usize,
    training: usize,
}

impl Matches {
    pub fn of(rows: &Encoded, fingerprints: &[u64], training: &TrainingRows) -> Self {
        let repeats =
            match (training.repeats).unwrap_or_else(|| few_repeats(rows, training.hashes.len())) {
                Repeats::Unlikely if are_matches_coarse(rows, fingerprints, training) => {
                    Repeats::PerhapsRemoved
                }
                repeats => repeats,
            };
        Self::of_hashes(fingerprints, training, repeats)
    }

    fn of_hashes(hashes: &[u64], training: &TrainingRows, repeats: Repeats) -> Self {
        let mut hashes = hashes.to_vec();
        hashes.sort_unstable();
        let copies = hashes.chunk_by(u64::eq).map(|equal| Copies {
            file: equal.len(),
            training: training.count(equal[0]),
        });
        let copies = Vec::from_iter(copies);
        let seen = copies
            .iter()
            .filter(|row| row.training > 0)
            .map(|row| row.file)
            .sum();

        let by_pairs = match repeats {
            Repeats::Kept => excess_of_pairs(&copies, hashes.len(), training),
            Repeats::Unlikely => excess_of_fine_rows(&copies, hashes.len(), training),
            Repeats::PerhapsRemoved => None,
        };
        let by_repeats =
            (1..=MOST_COPIES).map(|times| excess_over_own_repeats(&copies, times, training));
        let excess = by_repeats.flatten().chain(by_pairs).reduce(f64::max);
        let is_same = copies.len() >= LEAST_DISTINCT && hashes == training.hashes;
        let leak = (excess.is_some() || is_same).then(|| Leak {
            rows: hashes.len(),
            seen,
            expected: excess.map(|excess| (seen as f64 - excess).round() as usize),
        });
        Self { seen, leak }
    }
}

/// A row that stands twice in all is split between the two sets, or lies in one, in a ratio that
/// follows from their sizes. This holds only if the training rows kept their repeats.
fn excess_of_pairs(copies: &[Copies], rows: usize, training: &TrainingRows) -> Option<f64> {
    let count = |file, training| {
        copies
            .iter()
            .filter(|row| (row.file, row.training) == (file, training))
            .count()
    };
    let pairs = count_pairs(&training.hashes);
    let in_training = pairs - copies.iter().filter(|row| row.training == 2).count();
    excess(
        count(1, 1),
        in_training + count(2, 0),
        odds_of_split(rows, training),
    )
}

fn odds_of_split(rows: usize, training: &TrainingRows) -> f64 {
    let (n, m) = (training.hashes.len() as f64, rows as f64);
    2.0 * n * m / (n * n + m * m)
}

/// Finely measured rows match by chance only where the source has a few stock rows, or shows in
/// the unmatched ones that it repeats itself. Copies of training rows alone do not show that.
fn excess_of_fine_rows(copies: &[Copies], rows: usize, training: &TrainingRows) -> Option<f64> {
    if copies.iter().any(|row| row.file > 1 && row.training == 0) {
        return None;
    }
    let is_stock = |row: &&Copies| {
        row.training > 1 || (row.file > MOST_COPIES && row.file * STOCK_ROWS >= rows)
    };
    let matched = copies
        .iter()
        .filter(|row| row.training > 0 && !is_stock(row));
    let pairs = count_pairs(&training.hashes);
    let distinct = matched.clone().count();
    let rows_to_each = matched.map(|row| row.file).sum::<usize>() as f64 / distinct as f64;
    excess(distinct, pairs, odds_of_split(rows, training)).map(|excess| excess * rows_to_each)
}

/// Rows that the file has so many `times` can match often only if many more stand in it once more
/// than that. This holds whether or not the training rows kept their repeats.
fn excess_over_own_repeats(
    copies: &[Copies],
    times: usize,
    training: &TrainingRows,
) -> Option<f64> {
    let all = |times| copies.iter().filter(|row| row.file == times).count();
    let matched = |times| {
        copies
            .iter()
            .filter(|row| row.file == times && row.training > 0)
            .count()
    };
    let once_less = match times {
        1 => {
            training.hashes.chunk_by(u64::eq).count()
                - copies.iter().filter(|row| row.training > 0).count()
        }
        _ => matched(times - 1),
    };
    // The matches themselves are added, as `once_less` is noisy where it is small.
    let odds =
        ((times + 1) * (once_less + matched(times))) as f64 / (times * all(times)).max(1) as f64;
    excess(matched(times), all(times + 1), odds).map(|rows| rows * times as f64)
}

/// By how much `matches` pass `odds` times `repeats`, if that is past doubt.
fn excess(matches: usize, repeats: usize, odds: f64) -> Option<f64> {
    let share = HoldOut {
        errors: repeats as u64,
        samples: (matches + repeats) as u64,
        delta: FALSE_ALARM,
    };
    let most_share = share.bound().ok()?.total();
    (most_share < 1.0 / (1.0 + ALLOWANCE * odds)).then_some(matches as f64 - odds * repeats as f64)
}

/// Whether columns of many values leave room for far more rows like these than `training_rows`.
pub(crate) fn few_repeats(rows: &Encoded, training_rows: usize) -> Repeats {
    if rows.encoder().image().is_some() {
        return Repeats::Unlikely;
    }
    let columns = effective_values(rows, &Vec::from_iter(0..rows.rows())).into_iter();
    let mut rooms = columns
        .filter(|&values| values > MANY_VALUES)
        .scan(1.0, |room, values| {
            *room *= values;
            Some(*room)
        });
    match rooms.any(|room| room > LEAST_ROOM * training_rows as f64) {
        true => Repeats::Unlikely,
        false => Repeats::PerhapsRemoved,
    }
}

/// Whether the matches are rows of few values, such as those whose measurements are all 0.
fn are_matches_coarse(rows: &Encoded, hashes: &[u64], training: &TrainingRows) -> bool {
    if rows.encoder().image().is_some() {
        return false;
    }
    let mut seen = HashSet::new();
    let matched = (0..hashes.len())
        .filter(|&row| training.count(hashes[row]) > 0 && seen.insert(hashes[row]));
    let matched = Vec::from_iter(matched);
    let many = MANY_VALUES.min(pairs(matched.len()) / 2.0);
    effective_values(rows, &matched)
        .iter()
        .all(|&values| values <= many)
}

/// For each column of numbers or dates, one over the chance that two of `some` rows agree in it.
fn effective_values(rows: &Encoded, some: &[usize]) -> Vec<f64> {
    let sample = Vec::from_iter(
        some.iter()
            .copied()
            .step_by(some.len().div_ceil(SAMPLE_ROWS).max(1)),
    );
    let measured = rows
        .keys(&sample)
        .filter(|&(_, kind, _)| kind != Kind::Category);
    let effective = |(_, _, mut values): (_, _, Vec<f64>)| {
        values.sort_unstable_by(f64::total_cmp);
        let equal_pairs: f64 = values
            .chunk_by(f64::eq)
            .map(|equal| pairs(equal.len()))
            .sum();
        pairs(values.len()) / (equal_pairs + 1.0)
    };
    measured.map(effective).collect()
}

fn pairs(rows: usize) -> f64 {
    (rows * rows.saturating_sub(1) / 2) as f64
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    type Source = fn(&mut ChaCha8Rng) -> u64;

    const SOURCES: [(&str, Source); 7] = [
        ("a dozen rows", |rng| rng.gen_range(0..12)),
        ("hundreds", |rng| rng.gen_range(0..400)),
        ("thousands", |rng| rng.gen_range(0..8000)),
        ("a power law", |rng| rng.r#gen::<f64>().powf(-2.0) as u64),
        ("a head and a tail", |rng| {
            let rows = if rng.gen_bool(0.9) { 100 } else { 5000 };
            rng.gen_range(0..rows)
        }),
        ("one dominant row", |rng| {
            u64::from(rng.gen_bool(0.6)) * rng.r#gen::<u64>()
        }),
        ("half continuous", |rng| {
            rng.r#gen::<u64>() >> (54 * rng.gen_range(0..2))
        }),
    ];

    fn draw(source: Source, rows: usize, rng: &mut ChaCha8Rng) -> Vec<u64> {
        (0..rows).map(|_| source(rng)).collect()
    }

    fn leak(training: &[u64], file: &[u64], otherwise: Repeats) -> Option<Leak> {
        let repeats = if Repeats::were_kept(training) {
            Repeats::Kept
        } else {
            otherwise
        };
        Matches::of_hashes(file, &TrainingRows::new(training.to_vec(), None), repeats).leak
    }

    #[test]
    fn honest_files_pass_whether_or_not_training_lost_its_repeats() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (name, source) in SOURCES {
            for (n, m) in [(200, 2000), (2000, 2000), (5000, 300), (5000, 20)] {
                for _ in 0..60 {
                    let (mut training, file) =
                        (draw(source, n, &mut rng), draw(source, m, &mut rng));
                    assert_eq!(
                        leak(&training, &file, Repeats::PerhapsRemoved),
                        None,
                        "{name}, {n}, {m}"
                    );
                    training.sort_unstable();
                    training.dedup();
                    assert_eq!(
                        leak(&training, &file, Repeats::PerhapsRemoved),
                        None,
                        "{name} without repeats, {n}, {m}"
                    );
                }
            }
        }
    }

    #[test]
    fn leaks_are_found_and_sized() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let continuous: Source = |rng| rng.r#gen();
        for (source, otherwise, n, leaked, m) in [
            (continuous, Repeats::Unlikely, 20_000, 5, 500),
            (continuous, Repeats::Unlikely, 1000, 30, 1000),
            (continuous, Repeats::PerhapsRemoved, 3000, 100, 1000),
            (SOURCES[5].1, Repeats::Unlikely, 3000, 100, 1000),
            (SOURCES[2].1, Repeats::PerhapsRemoved, 2000, 400, 1000),
        ] {
            let training = draw(source, n, &mut rng);
            let file = [&training[..leaked], &draw(source, m - leaked, &mut rng)].concat();
            let found = leak(&training, &file, otherwise).unwrap();
            let excess = found.seen - found.expected.unwrap();
            assert!((leaked / 3..=leaked).contains(&excess), "{found:?}");
        }
    }

    #[test]
    fn the_training_rows_are_found_whole_doubled_or_resampled() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        for (name, source) in SOURCES {
            let training = draw(source, 2000, &mut rng);
            assert!(
                leak(&training, &training, Repeats::PerhapsRemoved).is_some(),
                "{name}"
            );
        }
        let training = Vec::from_iter(0..300);
        assert!(leak(&training, &training.repeat(2), Repeats::PerhapsRemoved).is_some());
        let resampled = draw(|rng| rng.gen_range(0..300), 300, &mut rng);
        assert!(leak(&training, &resampled, Repeats::Unlikely).is_some());
    }
}
