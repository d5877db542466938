//! Winograd's rule F(4, 3), which halves the multiplications of a filter of three taps.
//!
//! Four outputs are `OUTPUTS · ((FILTER · taps) ⊙ (INPUTS · six values))`. The matrices evaluate
//! and interpolate polynomials at 0, 1, -1, 2, -2 and infinity. Gradients take their transposes.

#![allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]

use super::vector::Vector;

/// The taps along each side of a kernel.
pub(super) const SIDE: usize = 3;
/// The outputs that are made together.
pub(super) const GROUP: usize = 4;
/// The products that make them.
pub(super) const BANDS: usize = GROUP + SIDE - 1;

pub(super) type Matrix<const TO: usize, const FROM: usize> = [[f32; FROM]; TO];

pub(super) const INPUTS: Matrix<BANDS, BANDS> = [
    [4., 0., -5., 0., 1., 0.],
    [0., -4., -4., 1., 1., 0.],
    [0., 4., -4., -1., 1., 0.],
    [0., -2., -1., 2., 1., 0.],
    [0., 2., -1., -2., 1., 0.],
    [0., 4., 0., -5., 0., 1.],
];

pub(super) const FILTER: Matrix<BANDS, SIDE> = [
    [1. / 4., 0., 0.],
    [-1. / 6., -1. / 6., -1. / 6.],
    [-1. / 6., 1. / 6., -1. / 6.],
    [1. / 24., 1. / 12., 1. / 6.],
    [1. / 24., -1. / 12., 1. / 6.],
    [0., 0., 1.],
];

pub(super) const OUTPUTS: Matrix<GROUP, BANDS> = [
    [1., 1., 1., 1., 1., 0.],
    [0., 1., -1., 2., -2., 0.],
    [0., 1., 1., 4., 4., 0.],
    [0., 1., -1., 8., -8., 1.],
];

pub(super) const FILTER_GRADIENT: Matrix<SIDE, BANDS> = transposed(FILTER);
pub(super) const OUTPUT_GRADIENTS: Matrix<BANDS, GROUP> = transposed(OUTPUTS);

const fn transposed<const ROWS: usize, const COLUMNS: usize>(
    matrix: Matrix<ROWS, COLUMNS>,
) -> Matrix<COLUMNS, ROWS> {
    let (mut turned, mut at) = ([[0.0; ROWS]; COLUMNS], 0);
    while at < ROWS * COLUMNS {
        turned[at % COLUMNS][at / COLUMNS] = matrix[at / COLUMNS][at % COLUMNS];
        at += 1;
    }
    turned
}

/// `matrix · values`. The zeros of a constant matrix cost nothing.
#[inline(always)]
pub(super) fn times<V: Vector, const TO: usize, const FROM: usize>(
    matrix: &Matrix<TO, FROM>,
    values: [V; FROM],
) -> [V; TO] {
    let mut sums = [V::zero(); TO];
    for row in 0..TO {
        for column in 0..FROM {
            if matrix[row][column] != 0.0 {
                sums[row] = values[column].mul_add(V::splat(matrix[row][column]), sums[row]);
            }
        }
    }
    sums
}
