//! A wide block's three products, with both factors rounded to bf16 and the sums in f32.
//!
//! A lane holds a pair of terms, the `k`-th and the `k + 16`-th of every 32, so a matrix of pairs
//! is [`Panels`] with half the terms. The weights stay f32. They are paired a piece at a time,
//! just before its product, while the next piece is fetched.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use std::ops::Range;

use super::InstructionSet;
use super::optimizer::{Descent, Parameter, Update};
use super::panels::{PANEL, Panels, VECTORS, ZEROS};
use super::prefetch::{Lookahead, prefetch};
use super::tile::{Finish, Tile, Walk, Write};
use super::vector::{LANES, Vector};

/// The terms in a piece of the weights, whose pairs fill a panel.
const DEPTH: usize = 2 * PANEL;
/// The units in a piece of the weights in the forward product: one tile's.
const UNITS: usize = 6;
/// How many units ahead the forward product fetches.
const UNITS_AHEAD: usize = 2 * UNITS;

struct Paired<const TRANSPOSED: bool>;

impl<const TRANSPOSED: bool> Walk for Paired<TRANSPOSED> {
    const TRANSPOSED: bool = TRANSPOSED;
    const PAIRED: bool = true;
}

/// The working memory of a block's products.
pub(crate) struct Bf16Products {
    set: InstructionSet,
    /// The input paired along its columns, and the transpose of that.
    input: [Panels; 2],
    /// The input paired along the examples.
    examples: Panels,
    /// The gradient of the units, paired along them and along the examples.
    gradient: [Panels; 2],
    piece: Panels,
}

impl Bf16Products {
    pub(crate) fn new(set: InstructionSet, units: usize, inputs: usize, batch: usize) -> Self {
        Self {
            set,
            input: [
                Panels::zeros(batch, pairs(inputs)),
                Panels::zeros(pairs(inputs), batch),
            ],
            examples: Panels::zeros(pairs(batch), inputs),
            gradient: [
                Panels::zeros(pairs(units), batch),
                Panels::zeros(units, pairs(batch)),
            ],
            piece: Panels::zeros(pairs(DEPTH), PANEL),
        }
    }

    /// `linear = weights · inputᵀ`.
    pub(crate) fn forward(
        &mut self,
        [weights, input]: [&Panels; 2],
        linear: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.check(weights, input, linear);
        let ([paired, turned], piece) = (&mut self.input, &mut self.piece);
        let (units, inputs) = (weights.rows(), weights.columns());
        with_bf16!(self.set, |V| pair_columns::<V>(
            input,
            0..input.rows(),
            0..inputs,
            paired
        ));
        self.set.transpose(paired, turned);
        let to = linear.as_mut_ptr();
        with_bf16!(self.set, |V| {
            for first in (0..inputs).step_by(DEPTH) {
                let terms = first..inputs.min(first + DEPTH);
                let write = Write {
                    to,
                    adds: first > 0,
                };
                for unit in (0..units).step_by(UNITS) {
                    let rows = unit..units.min(unit + UNITS);
                    for panel in first / PANEL..terms.end.div_ceil(PANEL) {
                        fetch(weights, panel, unit + UNITS_AHEAD, UNITS);
                    }
                    pair_columns::<V>(weights, rows.clone(), terms.clone(), piece);
                    for panel in 0..turned.panels() {
                        let tile = Tile {
                            a: piece.as_ptr(),
                            a_stride: 0,
                            b: turned.as_ptr().wrapping_add(turned.start(first / 2, panel)),
                            terms: pairs(terms.len()),
                            at: linear.start(unit, panel),
                        };
                        let vectors = turned.vectors_in(panel);
                        ahead.advance();
                        // SAFETY: `check` has seen to the shapes, and the piece holds these pairs.
                        unsafe {
                            tile.column::<V, Paired<false>>(rows.len(), vectors, write, || ())
                        };
                    }
                }
            }
        });
    }

    /// `input_gradient = gradientᵀ · weights`.
    pub(crate) fn backward(
        &mut self,
        [gradient, weights]: [&Panels; 2],
        input_gradient: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.check(weights, input_gradient, gradient);
        let ([paired, _], piece) = (&mut self.gradient, &mut self.piece);
        let (units, batch) = (gradient.rows(), gradient.columns());
        let rows_per_tile = DEPTH.div_ceil(batch.div_ceil(UNITS));
        let to = input_gradient.as_mut_ptr();
        with_bf16!(self.set, |V| {
            pair_rows::<V>(gradient, 0..units, 0..gradient.panels(), paired);
            for panel in 0..weights.panels() {
                for first in (0..units).step_by(DEPTH) {
                    let terms = first..units.min(first + DEPTH);
                    pair_rows::<V>(weights, terms.clone(), panel..panel + 1, piece);
                    let tile = Tile {
                        a: paired.as_ptr().wrapping_add(paired.start(first / 2, 0)),
                        a_stride: paired.start(0, 1),
                        b: piece.as_ptr(),
                        terms: pairs(terms.len()),
                        at: input_gradient.start(0, panel),
                    };
                    let write = Write {
                        to,
                        adds: first > 0,
                    };
                    // Past a panel's last row lies the next panel's first.
                    let mut next = terms.end;
                    let between = || {
                        ahead.advance();
                        fetch(weights, panel, next, rows_per_tile);
                        next += rows_per_tile;
                    };
                    let vectors = weights.vectors_in(panel);
                    // SAFETY: as in `forward`.
                    unsafe { tile.column::<V, Paired<true>>(batch, vectors, write, between) };
                }
            }
        });
    }

    /// Updates `weights`, whose gradient is `gradient · input`.
    pub(crate) fn descend(
        &mut self,
        weights: &mut Parameter,
        update: Update,
        [gradient, input]: [&Panels; 2],
        ahead: &mut Lookahead,
    ) {
        self.check(weights.values(), input, gradient);
        let (paired, batch) = (&mut self.gradient[1], input.rows());
        with_bf16!(self.set, |V| {
            pair_columns::<V>(gradient, 0..gradient.rows(), 0..batch, paired);
            pair_rows::<V>(input, 0..batch, 0..input.panels(), &mut self.examples);
        });
        let panel_stride = weights.values().start(0, 1);
        // SAFETY: a parameter's matrices all have the shape that `check` has seen to.
        unsafe {
            match weights.descent(update) {
                Descent::Sgd(fused) => self.finish_gradient(panel_stride, fused, ahead),
                Descent::AdamW(fused) => self.finish_gradient(panel_stride, fused, ahead),
            }
        }
    }

    /// # Safety
    /// `finish` must write to matrices shaped like the weights, with panels `panel_stride` apart.
    unsafe fn finish_gradient(
        &self,
        panel_stride: usize,
        finish: impl Finish,
        ahead: &mut Lookahead,
    ) {
        let (a, b) = (&self.gradient[1], &self.examples);
        with_bf16!(self.set, |V| {
            for panel in 0..b.panels() {
                let tile = Tile {
                    a: a.as_ptr(),
                    a_stride: a.start(0, 1),
                    b: b.as_ptr().wrapping_add(b.start(0, panel)),
                    terms: b.rows(),
                    at: panel * panel_stride,
                };
                let (vectors, between) = (b.vectors_in(panel), || ahead.advance());
                // SAFETY: the caller's promise, and `new` gave both operands the batch's pairs.
                unsafe { tile.column::<V, Paired<false>>(a.rows(), vectors, finish, between) };
            }
        });
    }

    fn check(&self, weights: &Panels, by_example: &Panels, by_unit: &Panels) {
        let (units, batch) = (self.gradient[1].rows(), self.input[0].rows());
        let inputs = self.examples.columns();
        assert_eq!(
            [weights, by_example, by_unit].map(|matrix| [matrix.rows(), matrix.columns()]),
            [[units, inputs], [batch, inputs], [units, batch]]
        );
    }
}

/// The pairs that hold `terms`, filled up with zeros.
#[inline(always)]
fn pairs(terms: usize) -> usize {
    terms.div_ceil(2 * LANES) * LANES
}

/// Pairs along `columns`, which start at a panel, and writes from the corner of `to` on.
#[inline(always)]
fn pair_columns<V: Vector>(
    from: &Panels,
    rows: Range<usize>,
    columns: Range<usize>,
    to: &mut Panels,
) {
    for (vector, first) in columns.clone().step_by(2 * LANES).enumerate() {
        let (at, left) = (first % PANEL / LANES, columns.end - first);
        let existing = [
            V::first_lanes(left),
            V::first_lanes(left.saturating_sub(LANES)),
        ];
        let lines = &from.panel(first / PANEL)[rows.clone()];
        for (from, to) in lines.iter().zip(to.panel_mut(vector / VECTORS)) {
            let (mut low, mut high) = (V::load(&from.0[at]), V::load(&from.0[at + 1]));
            if left < 2 * LANES {
                (low, high) = (
                    low.where_positive(existing[0]),
                    high.where_positive(existing[1]),
                );
            }
            low.pair(high).store(&mut to.0[vector % VECTORS]);
        }
    }
}

/// Pairs along `rows`, and writes from the corner of `to` on.
#[inline(always)]
fn pair_rows<V: Vector>(from: &Panels, rows: Range<usize>, panels: Range<usize>, to: &mut Panels) {
    for (index, panel) in panels.enumerate() {
        let lines = &from.panel(panel)[rows.clone()];
        for (pair, to) in to.panel_mut(index)[..pairs(rows.len())]
            .iter_mut()
            .enumerate()
        {
            let first = pair + pair / LANES * LANES;
            let [low, high] = [first, first + LANES].map(|row| lines.get(row).unwrap_or(&ZEROS));
            for at in 0..VECTORS {
                V::load(&low.0[at])
                    .pair(V::load(&high.0[at]))
                    .store(&mut to.0[at]);
            }
        }
    }
}

/// Starts to bring `count` rows of a panel into the second-level cache.
#[inline(always)]
fn fetch(matrix: &Panels, panel: usize, first: usize, count: usize) {
    let start = matrix.as_ptr().wrapping_add(matrix.start(first, panel));
    for vector in 0..count * VECTORS {
        prefetch::<false>(start.wrapping_add(vector * LANES));
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::kernels::{Rule, without_denormals};

    /// The nearest number with eight significant bits.
    fn rounded(value: f32) -> f64 {
        let unit = f64::from(value.abs().max(f32::MIN_POSITIVE))
            .log2()
            .floor()
            .exp2()
            / 128.0;
        (f64::from(value) / unit).round_ties_even() * unit
    }

    /// One value in eight lies halfway between two of bf16, and NaN lies past the edges.
    fn random(rows: usize, columns: usize, seed: u64) -> Panels {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut matrix = Panels::zeros(rows, columns);
        for row in 0..matrix.height() {
            for column in 0..matrix.panels() * PANEL {
                let value = match rng.gen_range(0..8) {
                    _ if row >= rows || column >= columns => f32::NAN,
                    0 => 1.0 + (2 * rng.gen_range(0..128) + 1) as f32 / 256.0,
                    _ => rng.gen_range(-2.0..2.0),
                };
                matrix.set(row, column, value);
            }
        }
        matrix
    }

    fn values(matrix: &Panels) -> Vec<f32> {
        let columns = matrix.columns();
        Vec::from_iter(
            (0..matrix.rows() * columns).map(|at| matrix.get(at / columns, at % columns)),
        )
    }

    #[track_caller]
    fn assert_sums(result: &Panels, terms: usize, term: impl Fn(usize, usize, usize) -> [f32; 2]) {
        for (at, value) in values(result).into_iter().enumerate() {
            let (row, column) = (at / result.columns(), at % result.columns());
            let products =
                (0..terms).map(|k| term(row, column, k).map(rounded).iter().product::<f64>());
            // Rounding one factor the other way would move it by about 4e-3.
            assert!((f64::from(value) - products.sum::<f64>()).abs() < 1e-4);
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_sums_of_rounded_factors() {
        for (units, inputs, batch) in [(1, 1, 16), (37, 150, 48), (133, 273, 144)] {
            let (weights, input) = (random(units, inputs, 1), random(batch, inputs, 2));
            let gradient = random(units, batch, 3);
            let mut first = None;
            for set in InstructionSet::available() {
                let mut products = Bf16Products::new(set, units, inputs, batch);
                let (mut linear, mut pulled) = (random(units, batch, 4), random(batch, inputs, 5));
                // From zero, a step of rate -1 leaves the gradient.
                let rule = Rule::Sgd { momentum: 0.0 };
                let mut moved = Parameter::new(rule, units, inputs, |_, _| 0.0);
                without_denormals(|| {
                    let ahead = &mut Lookahead::default();
                    products.forward([&weights, &input], &mut linear, ahead);
                    products.backward([&gradient, &weights], &mut pulled, ahead);
                    products.descend(
                        &mut moved,
                        rule.at(1, -1.0, 0.0),
                        [&gradient, &input],
                        ahead,
                    );
                });
                assert_sums(&linear, inputs, |u, e, i| {
                    [weights.get(u, i), input.get(e, i)]
                });
                assert_sums(&pulled, units, |e, i, u| {
                    [gradient.get(u, e), weights.get(u, i)]
                });
                assert_sums(moved.values(), batch, |u, i, e| {
                    [gradient.get(u, e), input.get(e, i)]
                });
                let all = [&linear, &pulled, moved.values()].map(values);
                assert!(*first.get_or_insert_with(|| all.clone()) == all, "{set}");
            }
        }
    }

    #[test]
    fn the_ends_of_the_range_round_as_the_instruction_is_defined_to() {
        let cases = [
            (f32::MAX, 0x7f80),
            (f32::NEG_INFINITY, 0xff80),
            (f32::from_bits(0x7f80_0001), 0x7fc0),
            (f32::MIN_POSITIVE, 0x0080),
            (-f32::MIN_POSITIVE / 2.0, 0x8000),
        ];
        for set in InstructionSet::available() {
            for (value, bits) in cases {
                let pair = with_bf16!(set, |V| V::splat(value).pair(V::splat(1.0)).to_array());
                assert_eq!(pair.map(f32::to_bits), [0x3f80_0000 | bits; LANES], "{set}");
            }
        }
    }
}
