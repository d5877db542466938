//! Columns that are too good to be true.

use genboost_boost::Target;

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

/// A warning that names the columns from which alone the class can be read.
pub(crate) fn giveaways(rows: &Encoded, target: &Target, fingerprints: &[u64]) -> Option<String> {
    let (all, columns) = (target.labels().ok()?, rows.encoder().sources().len());
    let wanted = (CELLS / columns.max(1)).clamp(*SAMPLE_ROWS.start(), *SAMPLE_ROWS.end());
    let mut sample = split::shuffled(all.len(), 0);
    sample.truncate(wanted);
    // A copy of a row would give its label away through any column.
    sample.sort_by_key(|&row| fingerprints[row]);
    let mut distinct = sample.clone();
    distinct.dedup_by_key(|row| fingerprints[*row]);
    if distinct.len() * 10 >= sample.len() {
        sample = distinct;
    }

    let labels = Vec::from_iter(sample.iter().map(|&row| all[row]));
    let baseline_errors = labels.len() - commonest(labels.clone()).1;
    if baseline_errors < LEAST_ERRORS {
        return None;
    }
    // Any rule that sorts the rows errs once where each class begins.
    let allowed = baseline_errors / GIVEAWAY
        + (target.task().outputs() - 1).min(baseline_errors / LEAST_ERRORS);
    let telling = rows
        .keys(&sample)
        .filter(|(_, _, keys)| errors_from_neighbours(keys, &labels) <= allowed);
    let names = Vec::from_iter(telling.map(|(name, ..)| name));
    (!names.is_empty()).then(|| {
        format!(
            "one column alone gives the target away: {}; if it is not known at the time of \
             prediction, it is a leak, and the fit should --ignore it",
            list(&names)
        )
    })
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
