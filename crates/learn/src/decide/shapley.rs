//! Shapley values as a weighted sum of the scores of mixed rows.
//!
//! A mixed row takes some columns from the row to explain, and the rest from a row of the background.
//! With few columns every mix is scored. With more, the columns are switched one by one in a random
//! order and in its reverse, which is exact for columns that act alone or in pairs. Either way the
//! values add up to the score less the background's mean.

use crate::split::shuffled;

const MOST_EXACT_COLUMNS: usize = 7;
/// About the mixes for each row of the background. There is always one order and its reverse.
const MIXES: usize = 64;

/// The mixes to score. It is the same for every row, so a row's values do not depend on the others.
pub(super) struct Plan {
    columns: usize,
    pub(super) mixes: Vec<Mix>,
}

pub(super) struct Mix {
    /// The row of the background.
    pub(super) background: usize,
    /// For each column, whether it is the explained row's.
    pub(super) is_own: Vec<bool>,
    /// The columns whose value its score adds to, each with a weight.
    weights: Vec<(usize, f64)>,
}

impl Plan {
    pub(super) fn new(columns: usize, backgrounds: usize) -> Self {
        let of_background = |background| match columns {
            ..=MOST_EXACT_COLUMNS => every_mix(columns, background),
            _ => walks(columns, background),
        };
        let mut mixes = Vec::from_iter((0..backgrounds).flat_map(of_background));
        let weights = mixes.iter_mut().flat_map(|mix| &mut mix.weights);
        weights.for_each(|weight| weight.1 /= backgrounds as f64);
        Self { columns, mixes }
    }

    /// Each column's value, from the score of each mix.
    pub(super) fn values(&self, scores: impl Iterator<Item = f64>) -> Vec<f64> {
        let (mut values, mut first) = (vec![0.0; self.columns], None);
        for (mix, score) in self.mixes.iter().zip(scores) {
            // A column's weights sum to 0, so this changes nothing but keeps large scores' digits.
            let score = score - *first.get_or_insert(score);
            (mix.weights.iter()).for_each(|&(column, weight)| values[column] += weight * score);
        }
        values
    }
}

fn every_mix(columns: usize, background: usize) -> Vec<Mix> {
    let factorial = |number: usize| (1..=number).product::<usize>() as f64;
    // The chance that just so many given columns come before a given other.
    let chance =
        |before: usize| factorial(before) * factorial(columns - 1 - before) / factorial(columns);
    let mix = |bits: usize| {
        let (is_own, size) = (
            |column: usize| bits >> column & 1 == 1,
            bits.count_ones() as usize,
        );
        let weight = |column| match is_own(column) {
            true => (column, chance(size - 1)),
            false => (column, -chance(size)),
        };
        Mix {
            background,
            is_own: (0..columns).map(is_own).collect(),
            weights: (0..columns).map(weight).collect(),
        }
    };
    (0..1 << columns).map(mix).collect()
}

fn walks(columns: usize, background: usize) -> Vec<Mix> {
    let pairs = (MIXES / (2 * columns)).max(1);
    let weight = 0.5 / pairs as f64;
    let end = |is_own| Mix {
        background,
        is_own: vec![is_own; columns],
        weights: Vec::new(),
    };
    let mut mixes = vec![end(false), end(true)];
    for pair in 0..pairs {
        let mut order = shuffled(columns, (background * pairs + pair) as u64);
        for _ in 0..2 {
            mixes[0].weights.push((order[0], -weight));
            mixes[1].weights.push((order[columns - 1], weight));
            let mut is_own = vec![false; columns];
            for step in order.windows(2) {
                is_own[step[0]] = true;
                mixes.push(Mix {
                    background,
                    is_own: is_own.clone(),
                    weights: vec![(step[0], weight), (step[1], -weight)],
                });
            }
            order.reverse();
        }
    }
    mixes
}
