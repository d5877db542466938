//! The nearest weights within the classes of Theorem 4.1.

use ndarray::{Array1, Array2, s};

use crate::network::{Dense, Head};

/// Limits are drawn in by this share of their size, so that rounding to `f32` cannot cross them.
const ROUNDING: f64 = 1e-6;
const MAX_SWEEPS: usize = 60;

/// Gives each unit's weights and bias together an ℓ1 norm of at most `radius`.
pub(super) fn limit_rows(dense: &mut Dense, radius: f64) {
    let radius = radius * (1.0 - ROUNDING);
    for (mut row, bias) in dense.weight.outer_iter_mut().zip(&mut dense.bias) {
        let mut sizes = Vec::from_iter(row.iter().chain([&*bias]).map(|w| f64::from(w.abs())));
        sizes.sort_unstable_by(|a, b| b.total_cmp(a));
        // Every size falls by the least amount that brings each sum of the largest within reach.
        let (mut sum, mut fall) = (0.0, 0.0_f64);
        for (count, size) in (1..).zip(sizes) {
            sum += size;
            fall = fall.max((sum - radius) / f64::from(count));
        }
        for weight in row.iter_mut().chain([bias]) {
            *weight = ((f64::from(weight.abs()) - fall).max(0.0) as f32).copysign(*weight);
        }
    }
}

/// Removes the bias, and moves each singular value into `least..=most`.
///
/// The head has no more rows than columns, and `most` is well above `least`.
pub(super) fn limit_head(head: &mut Head, least: f64, most: f64) {
    let slack = ROUNDING * most * (head.bias.len() as f64).sqrt();
    let (rotation, mut rows) = orthogonal_rows(head.weight.mapv(f64::from));
    let sizes = Vec::from_iter(rows.outer_iter().map(|row| row.dot(&row).sqrt()));
    let is_lost = |size: f64| size <= 1e-9 * most;
    for (mut row, &size) in rows.outer_iter_mut().zip(&sizes) {
        row *= if is_lost(size) { 0.0 } else { size.recip() };
    }
    for index in (0..sizes.len()).filter(|&index| is_lost(sizes[index])) {
        let direction = new_direction(&rows);
        rows.row_mut(index).assign(&direction);
    }
    for (mut row, size) in rows.outer_iter_mut().zip(sizes) {
        row *= size.max(least + slack).min(most - slack);
    }
    head.weight = rotation.t().dot(&rows).mapv(|weight| weight as f32);
    head.bias.fill(0.0);
}

/// A rotation `U` and `U·matrix`, whose rows are orthogonal, by Hestenes' one-sided Jacobi method.
/// The rows' norms are the singular values.
fn orthogonal_rows(mut rows: Array2<f64>) -> (Array2<f64>, Array2<f64>) {
    let count = rows.nrows();
    let mut rotation = Array2::eye(count);
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for (i, j) in (0..count).flat_map(|j| (0..j).map(move |i| (i, j))) {
            let product = |a: usize, b: usize| rows.row(a).dot(&rows.row(b));
            let (first, second, overlap) = (product(i, i), product(j, j), product(i, j));
            if overlap.abs() <= 1e-12 * (first * second).sqrt() {
                continue;
            }
            settled = false;
            let (sin, cos) = (0.5 * (2.0 * overlap / (first - second)).atan()).sin_cos();
            for matrix in [&mut rows, &mut rotation] {
                let (upper, lower) = matrix.multi_slice_mut((s![i, ..], s![j, ..]));
                for (a, b) in upper.into_iter().zip(lower) {
                    (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
                }
            }
        }
        if settled {
            break;
        }
    }
    (rotation, rows)
}

/// A unit vector orthogonal to `rows`, which are orthonormal or zero.
fn new_direction(rows: &Array2<f64>) -> Array1<f64> {
    let covered = |axis: &usize| rows.column(*axis).dot(&rows.column(*axis));
    let freest = (0..rows.ncols()).min_by(|a, b| covered(a).total_cmp(&covered(b)));
    let axis = freest.unwrap_or(0);
    let mut direction = -rows.t().dot(&rows.column(axis));
    direction[axis] += 1.0;
    let norm = direction.dot(&direction).sqrt();
    direction / norm
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;
    use crate::network::Activation;

    fn limited(weight: Array2<f32>) -> Array2<f32> {
        let bias = Array1::ones(weight.nrows());
        let mut head = Head {
            hidden: None,
            weight,
            bias,
            pool: 1,
        };
        limit_head(&mut head, 1.0, 2.0);
        assert!(head.bias.iter().all(|&bias| bias == 0.0));
        head.weight
    }

    fn assert_close(got: &Array2<f32>, expected: &Array2<f32>) {
        assert_abs_diff_eq!((got - expected).abs().sum(), 0.0, epsilon = 1e-4);
    }

    #[test]
    fn singular_values_move_and_their_vectors_stay() {
        let left = array![[0.6, 0.8], [-0.8, 0.6]];
        let right = array![[1.0, 2.0, 2.0], [2.0, 1.0, -2.0]] / 3.0;
        let with = |values| left.dot(&Array2::from_diag(&values)).dot(&right);
        let moved = limited(with(array![5.0, 0.1]));
        assert_close(&moved, &with(array![2.0, 1.0]));
        let inside = with(array![1.5, 1.2]);
        assert_close(&limited(inside.clone()), &inside);
    }

    #[test]
    fn a_head_of_low_rank_regains_it() {
        let zero = limited(Array2::zeros((3, 3)));
        assert_close(&zero.dot(&zero.t()), &Array2::eye(3));
        // The singular values 2 and 1 have the vectors (1, 1) and (1, -1).
        let twins = limited(Array2::ones((2, 4)));
        assert_close(&twins.dot(&twins.t()), &array![[2.5, 1.5], [1.5, 2.5]]);
    }

    #[test]
    fn the_bias_counts_in_a_rows_norm() {
        let mut dense = Dense {
            weight: array![[3.0, -0.5], [0.5, -0.5]],
            bias: array![-2.0, 1.0],
            activation: Activation::Sigmoid,
        };
        limit_rows(&mut dense, 3.0);
        assert_close(&dense.weight, &array![[2.0, 0.0], [0.5, -0.5]]);
        assert_abs_diff_eq!(dense.bias[0], -1.0, epsilon = 1e-5);
        assert_eq!(dense.bias[1], 1.0);
    }
}
