//! Winograd's rule F(4×4, 3×3), which makes a patch of 16 outputs with 36 multiplications where
//! the definition takes 144.
//!
//! Along one axis, four outputs are `outputs(filter(three taps) ⊙ inputs(six values))`. These
//! evaluate and interpolate polynomials at 0, ±A, ±B and infinity. A patch takes each of them
//! down its columns and then across its rows. Gradients take their transposes.

use super::vector::Vector;

/// The taps along each side of a kernel.
pub(super) const SIDE: usize = 3;
/// The outputs along each side of a patch.
pub(super) const PATCH: usize = 4;
/// The inputs along each side that it reads.
pub(super) const SPAN: usize = PATCH + SIDE - 1;
/// The products that make a patch, for each pair of channels.
pub(super) const POINTS: usize = SPAN * SPAN;

// Near each other's inverse, they round several times less than the textbook's 1 and 2.
const A: f32 = 0.625;
const B: f32 = 1.5;
/// What Lagrange's interpolation divides by, inverted, at 0, ±A and ±B.
const AT_0: f32 = 1.0 / (A * A * B * B);
const AT_A: f32 = 0.5 / (A * A * (A * A - B * B));
const AT_B: f32 = 0.5 / (B * B * (B * B - A * A));

/// `value · factor + term`.
#[inline(always)]
fn scaled<V: Vector>(value: V, factor: f32, term: V) -> V {
    value.mul_add(V::splat(factor), term)
}

/// `even ± point · odd`.
#[inline(always)]
fn either_side<V: Vector>(point: f32, even: V, odd: V) -> [V; 2] {
    [scaled(odd, point, even), scaled(odd, -point, even)]
}

#[inline(always)]
pub(super) fn inputs<V: Vector>([d0, d1, d2, d3, d4, d5]: [V; SPAN]) -> [V; SPAN] {
    let (sum, product) = (A * A + B * B, A * A * B * B);
    let a = either_side(A, scaled(d2, -B * B, d4), scaled(d1, -B * B, d3));
    let b = either_side(B, scaled(d2, -A * A, d4), scaled(d1, -A * A, d3));
    let zero = scaled(d0, product, scaled(d2, -sum, d4));
    let infinity = scaled(d1, product, scaled(d3, -sum, d5));
    [zero, a[0], a[1], b[0], b[1], infinity]
}

#[inline(always)]
pub(super) fn outputs<V: Vector>([m0, m1, m2, m3, m4, m5]: [V; SPAN]) -> [V; PATCH] {
    let (a_even, a_odd, b_even, b_odd) = (m1.add(m2), m1.sub(m2), m3.add(m4), m3.sub(m4));
    [
        m0.add(a_even).add(b_even),
        scaled(a_odd, A, b_odd.mul(V::splat(B))),
        scaled(a_even, A * A, b_even.mul(V::splat(B * B))),
        scaled(a_odd, A * A * A, scaled(b_odd, B * B * B, m5)),
    ]
}

#[inline(always)]
pub(super) fn output_gradients<V: Vector>([y0, y1, y2, y3]: [V; PATCH]) -> [V; SPAN] {
    let a = either_side(A, scaled(y2, A * A, y0), scaled(y3, A * A, y1));
    let b = either_side(B, scaled(y2, B * B, y0), scaled(y3, B * B, y1));
    [y0, a[0], a[1], b[0], b[1], y3]
}

#[inline(always)]
pub(super) fn filter<V: Vector>([g0, g1, g2]: [V; SIDE]) -> [V; SPAN] {
    let a = either_side(A * AT_A, scaled(g2, A * A, g0).mul(V::splat(AT_A)), g1);
    let b = either_side(B * AT_B, scaled(g2, B * B, g0).mul(V::splat(AT_B)), g1);
    [g0.mul(V::splat(AT_0)), a[0], a[1], b[0], b[1], g2]
}

#[inline(always)]
pub(super) fn filter_gradient<V: Vector>([u0, u1, u2, u3, u4, u5]: [V; SPAN]) -> [V; SIDE] {
    let (a_even, a_odd, b_even, b_odd) = (u1.add(u2), u1.sub(u2), u3.add(u4), u3.sub(u4));
    [
        scaled(a_even, AT_A, scaled(b_even, AT_B, u0.mul(V::splat(AT_0)))),
        scaled(a_odd, A * AT_A, b_odd.mul(V::splat(B * AT_B))),
        scaled(a_even, A * A * AT_A, scaled(b_even, B * B * AT_B, u5)),
    ]
}

/// Takes `$transform`, from `$from` values to `$to`, along both axes of a square. It loads the
/// square by `$load` and hands on each result by `$store`, given a row and a column.
///
/// It is a macro because a closure would not be compiled for the vectors' instructions.
macro_rules! on_both_axes {
    (
        $transform:path, $from:expr => $to:expr,
        |$row:ident, $column:ident| $load:expr,
        |$value:ident| $store:expr $(,)?
    ) => {{
        let mut halfway = [[V::zero(); $from]; $to];
        for $column in 0..$from {
            let mut values = [V::zero(); $from];
            for $row in 0..$from {
                values[$row] = $load;
            }
            let values = $transform(values);
            for row in 0..$to {
                halfway[row][$column] = values[row];
            }
        }
        for $row in 0..$to {
            let values = $transform(halfway[$row]);
            for $column in 0..$to {
                let $value = values[$column];
                $store;
            }
        }
    }};
}
pub(super) use on_both_axes;
