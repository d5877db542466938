//! Numbers that lie far from the others, where no column accounts for it.
//!
//! One slip of the decimal point would otherwise outweigh all other rows in a squared loss. Large
//! values that the columns do predict must stay, so trees first learn where those occur.

use genboost_boost::Target;
use genboost_trees::Grower;
use ndarray::{Array2, ArrayViewMut1, Axis};

use crate::encode::{CrossFit, Encoded};
use crate::error::Result;
use crate::fit::ForestTrainer;
use crate::forest::ForestSettings;
use crate::loss;
use crate::recipe::Form;
use crate::split::Splitter;

/// The usual distance from the median is that of this share of the values that differ from it.
const USUAL_SHARE: f64 = 0.9;
/// An outlier is this many times further out than is usual, and than the trees expect of its row.
const REACH: f64 = 10.0;
/// In the trees' fit, so that they expect large values wherever some rows have them.
const FAR_WEIGHT: f32 = 5.0;
/// Keeps a row in the fit, however far out it was.
const LEAST_WEIGHT: f64 = 1e-6;
const FOLDS: usize = 3;
const ROUNDS: usize = 4;
const BINS: usize = 64;

/// Moves each outlier among `numbers` to the end of its reach, and lowers its weight by the square
/// of that factor. Only the first rows, those for `training`, are learnt from. Returns the count.
pub(crate) fn pull_in_outliers(
    encoded: &Encoded,
    mut numbers: ArrayViewMut1<f64>,
    weights: &mut [f32],
    training: usize,
    splitter: &Splitter,
) -> Result<usize> {
    let mut sorted = Vec::from_iter(numbers.iter().take(training).copied());
    let median = *sorted
        .select_nth_unstable_by(training / 2, f64::total_cmp)
        .1;
    let gaps = sorted.iter().map(|number| (number - median).abs());
    let mut gaps = Vec::from_iter(gaps.filter(|&gap| gap > 0.0));
    let Some(last) = gaps.len().checked_sub(1) else {
        return Ok(0);
    };
    let place = (last as f64 * USUAL_SHARE) as usize;
    let usual = *gaps.select_nth_unstable_by(place, f64::total_cmp).1;
    let distances = numbers.mapv(|number| ((number - median).abs() / usual).min(f64::MAX));
    if distances.iter().all(|&distance| distance <= REACH) {
        return Ok(0);
    }

    let logarithms = Array2::from_shape_fn((numbers.len(), 1), |(row, _)| {
        distances[row].max(1.0).ln() as f32
    });
    let emphasis = distances.mapv(|distance| if distance > REACH { FAR_WEIGHT } else { 1.0 });
    let target = Target::numbers(logarithms.view())?.weighted(emphasis.view())?;
    let mut outliers = 0;
    for (row, expected) in cross_predicted(encoded, &target, training, splitter)?
        .into_iter()
        .enumerate()
    {
        let reach = REACH * f64::from(expected.max(0.0)).exp();
        if distances[row] > reach {
            numbers[row] = median + (reach * usual).copysign(numbers[row] - median);
            weights[row] *= (reach / distances[row]).powi(2).max(LEAST_WEIGHT) as f32;
            outliers += 1;
        }
    }
    Ok(outliers)
}

/// For each row, the answer of trees that did not train on it.
fn cross_predicted(
    encoded: &Encoded,
    target: &Target,
    training: usize,
    splitter: &Splitter,
) -> Result<Vec<f32>> {
    let mut found = vec![0.0; target.rows()];
    if encoded.encoder().width() == 0 || encoded.encoder().image().is_some() {
        return Ok(found);
    }
    let settings = ForestSettings {
        grower: Grower {
            depth: 5,
            step: 0.2,
            ridge: 3.0,
            cuts_tried: 16,
            ..Grower::default()
        },
        row_share: 1.0,
        patience: ROUNDS,
    };
    let rows = Vec::from_iter(0..training);
    let scaler = Form::Unclipped.fit(encoded, &rows)?;
    let answers =
        loss::codes(target, training, 1).select(Axis(1), &vec![0; encoded.encoder().statistics]);
    for fold in splitter.partition(training, FOLDS, 0) {
        let statistics = CrossFit::new(encoded, target, &answers, &fold.train, splitter, 0);
        let bins = encoded.bins(&scaler, &statistics, &fold.train, BINS)?;
        let mut trees = ForestTrainer::new(None, scaler.width(), &bins, target, &fold, 0)?;
        for _ in 0..ROUNDS {
            trees.add_round(&settings, &bins, target, &fold)?;
        }
        let unseen = Vec::from_iter(fold.held_out.into_iter().chain(training..target.rows()));
        for (&row, answer) in unseen.iter().zip(trees.scores(&unseen)) {
            found[row] = answer;
        }
    }
    Ok(found)
}
