//! The loss of a fit, and all else that depends on whether its target is classes or numbers.

use genboost_boost::{Score, Target, Task, Truth};
use genboost_trees::{Derivatives, share};
use ndarray::{Array2, ArrayView1, ArrayView2, Zip};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::numbers::Unit;

/// Numbers are split by up to so many bands of their size, each of at least so many rows.
const MOST_BANDS: usize = 32;
const LEAST_BAND_ROWS: usize = 12;
/// The classes that have a [code](codes) of their own, however many there are.
const LEADING_CLASSES: usize = 8;
/// The rows that a thread differentiates at a time.
const ROWS_AT_ONCE: usize = 8192;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Loss {
    /// Over so many classes.
    CrossEntropy(usize),
    /// Of numbers in these standard units.
    Squared(Vec<Unit>),
}

/// The scores of a row that can move apart. Two classes have only their difference.
pub(crate) fn dimensions(task: Task) -> usize {
    match task {
        Task::Classes(2) => 1,
        _ => task.outputs(),
    }
}

/// The groups of rows whose shares a split keeps.
pub(crate) fn strata(target: &Target, numbers: ArrayView2<f64>) -> Vec<usize> {
    if let Ok(labels) = target.labels() {
        return labels.to_vec();
    }
    let rows = target.rows();
    let (mut order, mut strata) = (Vec::from_iter(0..rows), vec![0; rows]);
    order.sort_by(|&a, &b| numbers[[a, 0]].total_cmp(&numbers[[b, 0]]));
    let bands = (rows / LEAST_BAND_ROWS).clamp(1, MOST_BANDS);
    for (rank, row) in order.into_iter().enumerate() {
        strata[row] = rank * bands / rows;
    }
    strata
}

/// For each row, `count` numbers that stand for its answer. Those of a class are the indicators
/// of the commonest classes. If there are too many for that, most are a random code of signs.
pub(crate) fn codes(target: &Target, training: usize, count: usize) -> Array2<f32> {
    let mut sizes = vec![0; target.task().outputs()];
    let labels = target.labels().unwrap_or_default();
    labels
        .iter()
        .take(training)
        .for_each(|&label| sizes[label] += 1);
    let mut outputs = Vec::from_iter(0..sizes.len());
    outputs.sort_by_key(|&output| std::cmp::Reverse(sizes[output]));
    let are_too_many = count < dimensions(target.task()) && !labels.is_empty();
    let own = if are_too_many { LEADING_CLASSES } else { count };
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let signs = Array2::from_shape_simple_fn((sizes.len(), count.saturating_sub(own)), || {
        rng.r#gen::<bool>()
    });
    Array2::from_shape_fn((target.rows(), count), |(row, place)| {
        match place.checked_sub(own) {
            None => wanted(target.truth(row), outputs[place]),
            Some(sign) => signs[[labels[row], sign]].into(),
        }
    })
}

/// What one output should answer: a probability, or a number.
pub(crate) fn wanted(truth: Truth, output: usize) -> f32 {
    match truth {
        Truth::Class(label) => f32::from(label == output),
        Truth::Numbers(numbers) => numbers[output],
    }
}

impl Loss {
    /// The loss for `target`, and that target as the scores should answer it. Any units are taken
    /// from the exact `numbers` of the training `rows`.
    pub(crate) fn fit(
        target: Target,
        numbers: ArrayView2<f64>,
        rows: &[usize],
    ) -> Result<(Self, Target)> {
        if let Task::Classes(classes) = target.task() {
            return Ok((Self::CrossEntropy(classes), target));
        }
        let weights = target.weights();
        let unit = |column: ArrayView1<f64>| {
            Unit::fit(rows.iter().map(|&row| (column[row], weights[row].into())))
        };
        let units = Vec::from_iter(numbers.columns().into_iter().map(unit));
        let scores = Zip::from(numbers)
            .and_broadcast(ArrayView1::from(&units))
            .map_collect(|&number, unit| unit.score(number));
        let target = Target::numbers(scores.view())?.weighted(weights.into())?;
        Ok((Self::Squared(units), target))
    }

    /// The loss of the same kind, before any units are known.
    pub(crate) fn of_task(task: Task) -> genboost_boost::Loss {
        match task {
            Task::Classes(_) => genboost_boost::Loss::CrossEntropy,
            Task::Numbers(_) => genboost_boost::Loss::Squared,
        }
    }

    pub(crate) fn task(&self) -> Task {
        match self {
            Self::CrossEntropy(classes) => Task::Classes(*classes),
            Self::Squared(units) => Task::Numbers(units.len()),
        }
    }

    /// The probability of each class.
    pub(crate) fn probabilities(&self, scores: Array2<f32>) -> Result<Array2<f32>> {
        match self {
            Self::CrossEntropy(_) => Ok(expected(self.task(), scores)),
            Self::Squared(_) => Err(genboost_boost::Error::NotClasses.into()),
        }
    }

    /// The first output's number, for its `score`. A class's score stays as it is.
    pub(crate) fn first_number(&self, score: f32) -> f64 {
        match self {
            Self::Squared(units) => units[0].number(score),
            Self::CrossEntropy(_) => score.into(),
        }
    }

    /// The numbers in the target's own units.
    pub(crate) fn numbers(&self, scores: ArrayView2<f32>) -> Result<Array2<f64>> {
        let Self::Squared(units) = self else {
            return Err(Error::NotNumbers);
        };
        Ok(Zip::from(scores)
            .and_broadcast(ArrayView1::from(units))
            .map_collect(|&score, unit| unit.number(score)))
    }
}

/// The summed loss that counts as one nat, where the mean loss is this. For numbers that is the
/// variance of the misses, as in a normal likelihood.
pub(crate) fn nat(task: Task, mean_loss: f64) -> f64 {
    match task {
        Task::Classes(_) => 1.0,
        Task::Numbers(outputs) => (2.0 * mean_loss / outputs as f64).max(1e-12),
    }
}

pub(crate) fn score(scores: ArrayView2<f32>, target: &Target) -> Result<Score> {
    Ok(Loss::of_task(target.task())
        .objective(0.0)?
        .score(scores, target)?)
}

/// The scores of least loss for a model that reads nothing. An absent class gets a tiny share.
pub(crate) fn constant_scores(target: &Target) -> Vec<f32> {
    let (mut sums, mut total) = (vec![0.0; target.task().outputs()], 0.0);
    for (row, &weight) in target.weights().iter().enumerate() {
        let weight = f64::from(weight);
        total += weight;
        match target.truth(row) {
            Truth::Class(label) => sums[label] += weight,
            Truth::Numbers(numbers) => (sums.iter_mut().zip(numbers))
                .for_each(|(sum, &number)| *sum += weight * f64::from(number)),
        }
    }
    let score = |sum: f64| match target.task() {
        Task::Classes(_) => (sum / total).max(1e-9).ln() as f32,
        Task::Numbers(_) => (sum / total) as f32,
    };
    sums.into_iter().map(score).collect()
}

/// The loss of those scores.
pub(crate) fn of_constant(target: &Target) -> Result<f64> {
    let constant = constant_scores(target);
    let scores = Array2::from_shape_fn((target.rows(), constant.len()), |(_, output)| {
        constant[output]
    });
    Ok(score(scores.view(), target)?.loss)
}

/// One row's scores in their [`dimensions`].
pub(crate) fn reduced(task: Task, scores: Vec<f32>) -> Vec<f32> {
    match dimensions(task) < task.outputs() {
        true => vec![scores[1] - scores[0]],
        false => scores,
    }
}

/// The scores of some rows, from what they are in their [`dimensions`], row after row.
pub(crate) fn expanded(task: Task, sums: &[f32], rows: &[usize]) -> Array2<f32> {
    let (dimensions, outputs) = (dimensions(task), task.outputs());
    Array2::from_shape_fn((rows.len(), outputs), |(place, output)| {
        match dimensions < outputs {
            true => sums[rows[place]] * (output as f32 - 0.5),
            false => sums[rows[place] * outputs + output],
        }
    })
}

/// Writes the weighted loss's derivatives in the [`dimensions`] at `sums`, for these `rows`,
/// which ascend.
pub(crate) fn differentiate(
    derivatives: &mut Derivatives,
    sums: &[f32],
    target: &Target,
    rows: &[u32],
) {
    let width = derivatives.slopes.ncols();
    let [slopes, curvatures] = [&mut derivatives.slopes, &mut derivatives.curvatures]
        .map(|values| (values.as_slice_mut().unwrap_or_default()).chunks_mut(ROWS_AT_ONCE * width));
    let parts = (0..).step_by(ROWS_AT_ONCE).zip(slopes.zip(curvatures));
    share(parts, |(first, (slopes, curvatures))| {
        let from = |first: usize| rows.partition_point(|&row| (row as usize) < first);
        for row in rows[from(first)..from(first + ROWS_AT_ONCE)]
            .iter()
            .map(|&row| row as usize)
        {
            let place = (row - first) * width..(row - first + 1) * width;
            differentiate_row(
                &sums[row * width..][..width],
                target.truth(row),
                target.weights()[row],
                &mut slopes[place.clone()],
                &mut curvatures[place],
            );
        }
    });
}

#[inline]
fn differentiate_row(
    sums: &[f32],
    truth: Truth,
    weight: f32,
    slopes: &mut [f32],
    curvatures: &mut [f32],
) {
    match truth {
        Truth::Numbers(numbers) => {
            for ((slope, sum), number) in slopes.iter_mut().zip(sums).zip(numbers) {
                *slope = weight * (sum - number);
            }
            curvatures.fill(weight);
        }
        Truth::Class(label) if sums.len() == 1 => {
            let chance = 1.0 / (1.0 + (-sums[0]).exp());
            slopes[0] = weight * (chance - label as f32);
            curvatures[0] = weight * chance * (1.0 - chance);
        }
        Truth::Class(label) => {
            let top = sums.iter().copied().fold(f32::MIN, f32::max);
            let mut total = 0.0;
            for (slope, sum) in slopes.iter_mut().zip(sums) {
                // The floor keeps the squares of the slopes clear of denormal numbers.
                *slope = (sum - top).max(-30.0).exp();
                total += *slope;
            }
            for (slope, curvature) in slopes.iter_mut().zip(curvatures) {
                let chance = *slope / total;
                (*slope, *curvature) = (weight * chance, weight * chance * (1.0 - chance));
            }
            slopes[label] -= weight;
        }
    }
}

/// The first and second derivatives of the summed loss at `scores`, along each of some `directions`.
pub(crate) fn along(
    directions: &[ArrayView2<f32>],
    scores: Array2<f32>,
    target: &Target,
) -> (Vec<f64>, Array2<f64>) {
    let count = directions.len();
    let (mut slopes, mut curvatures) = (vec![0.0; count], Array2::zeros((count, count)));
    let mut means = vec![0.0; count];
    for (row, expected) in expected(target.task(), scores).outer_iter().enumerate() {
        let (truth, weight) = (target.truth(row), f64::from(target.weights()[row]));
        for a in 0..count {
            let of_a = directions[a].row(row);
            means[a] = expected.dot(&of_a);
            slopes[a] += weight
                * f64::from(
                    means[a]
                        - match truth {
                            Truth::Class(label) => of_a[label],
                            Truth::Numbers(numbers) => of_a.dot(&ArrayView1::from(numbers)),
                        },
                );
            for b in 0..=a {
                let of_b = directions[b].row(row);
                let covariance = |sum, chance: &f32, of_a: &f32, of_b: &f32| {
                    sum + chance * (of_a - means[a]) * (of_b - means[b])
                };
                curvatures[[a, b]] += weight
                    * f64::from(match truth {
                        Truth::Class(_) => Zip::from(expected)
                            .and(of_a)
                            .and(of_b)
                            .fold(0.0, covariance),
                        Truth::Numbers(_) => of_a.dot(&of_b),
                    });
                curvatures[[b, a]] = curvatures[[a, b]];
            }
        }
    }
    (slopes, curvatures)
}

/// The softmax of scores for classes. Those for numbers stay as they are.
fn expected(task: Task, mut scores: Array2<f32>) -> Array2<f32> {
    for mut row in scores
        .rows_mut()
        .into_iter()
        .filter(|_| matches!(task, Task::Classes(_)))
    {
        let top = row.fold(f32::MIN, |top, &score| top.max(score));
        row.mapv_inplace(|score| (score - top).exp());
        row /= row.sum();
    }
    scores
}
