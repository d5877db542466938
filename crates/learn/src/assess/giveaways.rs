//! Columns that are too good to be true.

use crate::dataset::Dataset;
use crate::encode::Encoded;
use crate::split;
use crate::words::list;

/// A column gives the target away if it leaves at most one in this many of the baseline's errors.
const GIVEAWAY: usize = 20;
/// With fewer errors of the baseline than this, one of many columns may do as well by chance.
const LEAST_ERRORS: usize = 10;
/// About this many cells are looked at, so a wide table is sampled more thinly.
const CELLS: usize = 1_000_000;
const SAMPLE_ROWS: std::ops::RangeInclusive<usize> = 200..=10_000;

/// For numbers it must leave less than this share of the variance of their ranks.
const UNEXPLAINED_RANKS: f64 = 1e-3;

/// A warning that names the columns from which alone the target can be read.
pub(crate) fn giveaways(rows: &Encoded, dataset: &Dataset, fingerprints: &[u64]) -> Option<String> {
    let columns = rows.encoder().groups().len();
    let wanted = (CELLS / columns.max(1)).clamp(*SAMPLE_ROWS.start(), *SAMPLE_ROWS.end());
    let mut sample = split::shuffled(fingerprints.len(), 0);
    sample.truncate(wanted);
    // A copy of a row would give its label away through any column.
    sample.sort_by_key(|&row| fingerprints[row]);
    let mut distinct = sample.clone();
    distinct.dedup_by_key(|row| fingerprints[*row]);
    if distinct.len() * 10 >= sample.len() {
        sample = distinct;
    }

    let tells = match dataset.target.labels() {
        Ok(all) => {
            let labels = sample.iter().map(|&row| all[row]).collect();
            test_for_classes(labels, dataset.target.task().outputs())
        }
        Err(_) => test_for_numbers(
            sample
                .iter()
                .map(|&row| dataset.numbers[[row, 0]])
                .collect(),
        ),
    }?;
    let telling = rows.keys(&sample).filter(|(_, _, keys)| tells(keys));
    let names = Vec::from_iter(telling.map(|(name, ..)| name));
    (!names.is_empty()).then(|| {
        format!(
            "one column alone gives the target away: {}; if it is not known at the time of \
             prediction, it is a leak, and the fit should --ignore it",
            list(&names)
        )
    })
}

/// Says whether a column's keys give the target away.
type Test = Box<dyn Fn(&[f64]) -> bool>;

fn test_for_classes(labels: Vec<usize>, classes: usize) -> Option<Test> {
    let baseline_errors = labels.len() - commonest(labels.clone()).1;
    // Any rule that sorts the rows errs once where each class begins.
    let allowed = baseline_errors / GIVEAWAY + (classes - 1).min(baseline_errors / LEAST_ERRORS);
    (baseline_errors >= LEAST_ERRORS).then(|| {
        Box::new(move |keys: &[f64]| errors_from_neighbours(keys, &labels) <= allowed) as _
    })
}

/// Rows that are neighbours by their keys are then neighbours by their numbers too.
fn test_for_numbers(numbers: Vec<f64>) -> Option<Test> {
    let mut sorted = numbers.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |number: &f64| sorted.partition_point(|other| other < number) as f64;
    let ranks = Vec::from_iter(numbers.iter().map(rank));
    let steps = move |keys: &[f64]| -> f64 {
        let mut rows = Vec::from_iter(keys.iter().zip(&ranks));
        rows.sort_by(|a, b| a.0.total_cmp(b.0));
        rows.windows(2)
            .map(|pair| (pair[0].1 - pair[1].1).powi(2))
            .sum()
    };
    // With equal keys the rows keep their random order.
    let by_chance = steps(&vec![0.0; numbers.len()]);
    (by_chance > 0.0)
        .then(|| Box::new(move |keys: &[f64]| steps(keys) < UNEXPLAINED_RANKS * by_chance) as _)
}

/// The errors of giving each row the label of the others with its key, or else of the next lower key.
fn errors_from_neighbours(keys: &[f64], labels: &[usize]) -> usize {
    let mut rows = Vec::from_iter(keys.iter().copied().zip(labels.iter().copied()));
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut errors, mut before) = (0, None);
    for equal in rows.chunk_by(|a, b| a.0 == b.0) {
        let (label, agreeing) = commonest(equal.iter().map(|row| row.1).collect());
        errors += match (equal.len(), agreeing) {
            (1, _) => usize::from(before.is_some_and(|before| before != label)),
            (rows, 1) => rows,
            (rows, _) => rows - agreeing,
        };
        before = Some(label);
    }
    errors
}

/// The commonest label, and how many have it.
fn commonest(mut labels: Vec<usize>) -> (usize, usize) {
    labels.sort_unstable();
    let runs = labels.chunk_by(usize::eq).map(|run| (run[0], run.len()));
    runs.max_by_key(|run| run.1).unwrap_or_default()
}
