//! Ridge regression from bags to the target, whose scores are the features that members read.
//!
//! Conjugate gradients solve for all inner folds, and for all training rows, side by side. They
//! stop once the inner folds' left-out scores get no better, which sets the regularisation.

use genboost_boost::Archive;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Ix2, Zip, s};

use super::bag::{Bags, LANES};
use crate::error::{Result, sound};

/// For bags of about unit length, and rows of about unit weight.
const PENALTY: f32 = 0.3;
const MOST_STEPS: usize = 40;
/// A step must take this share off the left-out squared error.
const LEAST_GAIN: f64 = 2e-4;

/// A row for each of the bags' columns and a last one for the intercept, by outputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ridge(Array2<f32>);

/// What a regression is to learn, for every row of the bags.
pub(super) struct Lesson<'a> {
    /// Rows by outputs, each standardised.
    pub(super) answers: ArrayView2<'a, f32>,
    /// 0 for a row that is not trained on.
    pub(super) weights: ArrayView1<'a, f32>,
    /// The inner fold that leaves the row out, or `folds` for one that is not trained on.
    pub(super) fold_of_row: &'a [u8],
    pub(super) folds: usize,
}

impl Ridge {
    /// The regression on all training rows, and every row's scores from one that left it out.
    pub(super) fn fit(bags: &Bags, columns: usize, lesson: &Lesson) -> (Self, Array2<f32>) {
        let (rows, outputs) = lesson.answers.dim();
        // A lane is one output of one fold. The last fold leaves nothing out.
        let lanes = ((lesson.folds + 1) * outputs).next_multiple_of(LANES);
        let own = |row: usize| usize::from(lesson.fold_of_row[row]) * outputs;
        let weights = Array2::from_shape_fn((rows, lanes), |(row, lane)| {
            lesson.weights[row] * f32::from(!(own(row)..own(row) + outputs).contains(&lane))
        });
        let totals = weights.sum_axis(Axis(0)) + f32::MIN_POSITIVE;
        let mean = |by_row: &Array2<f32>| dots(by_row, &weights) / &totals;
        let mut residuals = Array2::from_shape_fn((rows, lanes), |(row, lane)| {
            lesson.answers[[row, lane % outputs]]
        });
        residuals -= &mean(&residuals);

        let zeros = |rows| Array2::<f32>::zeros((rows, lanes));
        let (mut solution, mut direction, mut change) =
            (zeros(columns), zeros(columns), zeros(rows));
        let (mut intercept, mut steepness) = (Array1::zeros(lanes), Array1::<f32>::ones(lanes));
        let (mut scores, mut best) = (Array2::zeros((rows, outputs)), Agreement::NONE);
        for _ in 0..MOST_STEPS {
            let mut descent = &solution * -PENALTY;
            bags.add_transposed(&(&residuals * &weights), &mut descent);
            let before = std::mem::replace(&mut steepness, dots(&descent, &descent));
            direction *= &(&steepness / (before + 1e-20));
            direction += &descent;

            bags.multiply(&direction, &mut change);
            let centre = mean(&change);
            change -= &centre;
            let curvature =
                dots(&(&change * &weights), &change) + dots(&direction, &direction) * PENALTY;
            let step = &steepness / (curvature + 1e-20);
            change *= &step;
            let left_out = |(row, output): (usize, usize)| change[[row, own(row) + output]];
            let next = Array2::from_shape_fn((rows, outputs), left_out) + &scores;
            let agreement = Agreement::of(&next, lesson);
            if agreement.unexplained > best.unexplained * (1.0 - LEAST_GAIN) {
                break;
            }
            (scores, best) = (next, agreement);
            residuals -= &change;
            solution += &(&direction * &step);
            intercept -= &(centre * step);
        }
        let whole = lesson.folds * outputs..(lesson.folds + 1) * outputs;
        let mut fitted = Array2::zeros((columns + 1, outputs));
        (fitted.slice_mut(s![..columns, ..])).assign(&solution.slice(s![.., whole.clone()]));
        fitted.row_mut(columns).assign(&intercept.slice(s![whole]));
        (Self(fitted * best.factor), scores * best.factor)
    }

    pub(super) fn score(&self, bag: &[(u32, f32)], output: usize) -> f32 {
        let weights = self.0.column(output);
        let terms = bag
            .iter()
            .map(|&(column, value)| value * weights[column as usize]);
        terms.sum::<f32>() + weights[weights.len() - 1]
    }

    pub(super) fn weights(&self) -> ArrayView2<'_, f32> {
        self.0.view()
    }

    pub(super) fn store(&self, archive: &mut Archive, name: &str) {
        archive.put_array(name, self.0.view());
    }

    pub(super) fn restore(
        archive: &Archive,
        name: &str,
        columns: usize,
        outputs: usize,
    ) -> Result<Self> {
        let weights = archive.array::<Ix2>(name)?;
        let is_finite = weights.iter().all(|weight| weight.is_finite());
        sound(is_finite && weights.dim() == (columns + 1, outputs), name).map(|()| Self(weights))
    }
}

/// How well left-out scores follow the answers, at the best factor on them.
struct Agreement {
    factor: f32,
    /// The share of the answers' squares.
    unexplained: f64,
}

impl Agreement {
    const NONE: Self = Self {
        factor: 0.0,
        unexplained: 1.0,
    };

    fn of(scores: &Array2<f32>, lesson: &Lesson) -> Self {
        let (mut product, mut of_scores, mut of_answers) = (0.0, 1e-30, 1e-30);
        Zip::from(scores)
            .and(lesson.answers)
            .and_broadcast(lesson.weights.insert_axis(Axis(1)))
            .for_each(|&score, &answer, &weight| {
                product += f64::from(weight * score * answer);
                of_scores += f64::from(weight * score * score);
                of_answers += f64::from(weight * answer * answer);
            });
        let factor = (product / of_scores).clamp(0.0, 2.0);
        Self {
            factor: factor as f32,
            unexplained: 1.0 - factor * (2.0 * product - factor * of_scores) / of_answers,
        }
    }
}

/// The inner product of each pair of columns.
fn dots(a: &Array2<f32>, b: &Array2<f32>) -> Array1<f32> {
    let mut sums = Array1::<f64>::zeros(a.ncols());
    for (a, b) in a.outer_iter().zip(b.outer_iter()) {
        Zip::from(&mut sums)
            .and(a)
            .and(b)
            .for_each(|sum, a, b| *sum += f64::from(a * b));
    }
    sums.mapv(|sum| sum as f32)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Rows of 5 among so many `columns`, the last 200 of which are not trained on.
    fn fitted(columns: u32, answer: impl Fn(&[(u32, f32)], f32) -> f32) -> (f32, f32) {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut bag = |_| Vec::from_iter((0..5).map(|_| (rng.gen_range(0..columns), 0.45)));
        let bags: Bags = (0..1200).map(&mut bag).collect();
        let answers = Array2::from_shape_fn((1200, 1), |(row, _)| {
            answer(bags.row(row), rng.gen_range(-1.7..1.7))
        });
        let weights = Array1::from_shape_fn(1200, |row| f32::from(row < 1000));
        let folds =
            Vec::from_iter((0..1200).map(|row| if row < 1000 { (row % 4) as u8 } else { 4 }));
        let lesson = Lesson {
            answers: answers.view(),
            weights: weights.view(),
            fold_of_row: &folds,
            folds: 4,
        };
        let (ridge, scores) = Ridge::fit(&bags, columns as usize, &lesson);
        for row in 1000..1200 {
            assert!((ridge.score(bags.row(row), 0) - scores[[row, 0]]).abs() < 1e-3);
        }
        let errors = (scores - &answers).pow2();
        let share = |rows: std::ops::Range<usize>| {
            errors.slice(s![rows.clone(), ..]).sum() / answers.slice(s![rows, ..]).pow2().sum()
        };
        (share(0..1000), share(1000..1200))
    }

    #[test]
    fn it_finds_a_linear_rule() {
        let rule = |bag: &[(u32, f32)], _| {
            bag.iter()
                .map(|&(c, v)| v * [1.0, -1.0][c as usize % 2])
                .sum()
        };
        let (trained, others) = fitted(100, rule);
        assert!(trained < 0.02 && others < 0.02, "{trained}, {others}");
    }

    #[test]
    fn a_training_row_does_not_find_its_own_answer_in_its_score() {
        let (trained, others) = fitted(5000, |_, noise| noise);
        assert!(trained > 0.99 && others < 1.02, "{trained}, {others}");
    }
}
