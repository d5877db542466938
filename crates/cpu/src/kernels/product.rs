//! The matrix product `A · B`, a tile at a time. A tile's sums stay in registers: for each term
//! it loads a row of `B` as vectors, and broadcasts one value of `A` for each of its rows.
//!
//! Every sum runs over its terms in the same order whatever tile it falls in, so a row of the
//! result does not depend on the other rows.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use std::ops::Range;

use super::InstructionSet;
use super::panels::{PANEL, Panels, VECTORS};
use super::prefetch::{Lookahead, prefetch};
use super::vector::{LANES, Lanes, Vector};

/// The terms that are summed in one pass. That many rows of a panel of `B` stay in the
/// first-level cache while the rows of `A` go by.
const DEPTH: usize = 2 * PANEL;

/// What becomes of a finished vector of sums. `at` counts values from the start of the result.
pub(super) trait Finish: Copy {
    fn prefetch(self, at: usize);

    /// # Safety
    /// The vector at `at` must lie in the result.
    unsafe fn finish<V: Vector>(self, at: usize, sums: V);
}

#[derive(Clone, Copy)]
struct Write {
    to: *mut f32,
    adds: bool,
}

impl Finish for Write {
    #[inline(always)]
    fn prefetch(self, at: usize) {
        prefetch::<true>(self.to.wrapping_add(at));
    }

    #[inline(always)]
    unsafe fn finish<V: Vector>(self, at: usize, sums: V) {
        // SAFETY: the caller keeps `at` inside the result, which is borrowed mutably.
        let to = unsafe { &mut *self.to.add(at).cast::<Lanes>() };
        if self.adds {
            sums.add(V::load(to))
        } else {
            sums
        }
        .store(to);
    }
}

impl InstructionSet {
    /// `result = a · b`.
    pub(crate) fn multiply(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.write::<false>(a, b, result, ahead);
    }

    /// `result = aᵀ · b`.
    pub(crate) fn multiply_transposed(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.write::<true>(a, b, result, ahead);
    }

    fn write<const TRANSPOSED: bool>(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let product = Product::<TRANSPOSED>::new(a, b, result);
        let to = result.as_mut_ptr();
        vectorised!(self, |V| {
            for panel in 0..b.panels() {
                for first in (0..b.rows()).step_by(DEPTH) {
                    let terms = first..b.rows().min(first + DEPTH);
                    let write = Write {
                        to,
                        adds: first > 0,
                    };
                    // SAFETY: `write` points to the result whose shape `product` has checked.
                    unsafe { product.panel::<V>(panel, terms, write, ahead) };
                }
            }
        });
    }
}

/// Operands whose shapes fit each other and a result. With `TRANSPOSED`, `a` holds `Aᵀ`.
pub(super) struct Product<'a, const TRANSPOSED: bool> {
    a: &'a Panels,
    b: &'a Panels,
    rows: usize,
    result_height: usize,
}

/// Where a tile's operands and result start.
#[derive(Clone, Copy)]
struct Tile {
    a: *const f32,
    /// The distance from a panel of `a` to the next.
    a_stride: usize,
    b: *const f32,
    terms: usize,
    at: usize,
}

impl<'a, const TRANSPOSED: bool> Product<'a, TRANSPOSED> {
    pub(super) fn new(a: &'a Panels, b: &'a Panels, result: &Panels) -> Self {
        let (rows, terms) = match TRANSPOSED {
            true => (a.columns(), a.rows()),
            false => (a.rows(), a.columns()),
        };
        assert_eq!(
            (rows, terms, b.columns()),
            (result.rows(), b.rows(), result.columns())
        );
        Self {
            a,
            b,
            rows,
            result_height: result.height(),
        }
    }

    /// Sums over `terms` for one panel of the result.
    ///
    /// # Safety
    /// `finish` must write to matrices shaped like the result that [`Self::new`] saw.
    #[inline(always)]
    pub(super) unsafe fn panel<V: Vector>(
        &self,
        panel: usize,
        terms: Range<usize>,
        finish: impl Finish,
        ahead: &mut Lookahead,
    ) {
        assert!(
            panel < self.b.panels()
                && terms.start.is_multiple_of(PANEL)
                && terms.end <= self.b.rows()
        );
        let vectors = (self.b.vectors() - panel * VECTORS).min(VECTORS);
        let a_stride = self.a.height() * PANEL;
        let b = self
            .b
            .as_ptr()
            .wrapping_add((panel * self.b.height() + terms.start) * PANEL);
        let mut next_b = (terms.len() * VECTORS..2 * terms.len() * VECTORS)
            .map(|line| b.wrapping_add(line * LANES));

        let mut row = 0;
        while row < self.rows {
            // A tile of `Aᵀ` must not run over the edge of its panel.
            let (left, a_offset) = match TRANSPOSED {
                true => (
                    (self.rows - row).min(PANEL - row % PANEL),
                    row / PANEL * a_stride + terms.start * PANEL + row % PANEL,
                ),
                false => (
                    self.rows - row,
                    terms.start / PANEL * a_stride + row * PANEL,
                ),
            };
            let tile = Tile {
                a: self.a.as_ptr().wrapping_add(a_offset),
                a_stride,
                b,
                terms: terms.len(),
                at: (panel * self.result_height + row) * PANEL,
            };
            ahead.advance();
            if self.rows > LANES {
                next_b
                    .by_ref()
                    .take(terms.len() / 2)
                    .for_each(prefetch::<false>);
            }
            // SAFETY: each arm takes at most the `left` rows that exist, and `vectors` and
            // `terms` were cut to the shapes that `new` checked.
            row += unsafe {
                match left {
                    8.. if V::MANY_REGISTERS && (vectors < 3 || left == 8) && vectors < VECTORS => {
                        tile.rows::<V, TRANSPOSED, 8>(vectors, finish)
                    }
                    6 | 7 | 9.. => tile.rows::<V, TRANSPOSED, 6>(vectors, finish),
                    4.. => tile.rows::<V, TRANSPOSED, 4>(vectors, finish),
                    2.. => tile.rows::<V, TRANSPOSED, 2>(vectors, finish),
                    _ => tile.rows::<V, TRANSPOSED, 1>(vectors, finish),
                }
            };
        }
    }
}

impl Tile {
    /// Covers `M` rows and `vectors` vectors with tiles that fit the registers, and returns `M`.
    ///
    /// # Safety
    /// Those rows and vectors, and the terms, must lie in the operands and the result.
    #[inline(always)]
    unsafe fn rows<V: Vector, const TRANSPOSED: bool, const M: usize>(
        mut self,
        mut vectors: usize,
        finish: impl Finish,
    ) -> usize {
        while vectors > 0 {
            // SAFETY: each arm takes at most the vectors that are left.
            let done = unsafe {
                match vectors {
                    4.. if M <= 6 && (V::MANY_REGISTERS || M == 1) => {
                        self.sum::<V, TRANSPOSED, M, 4>(finish)
                    }
                    2.. if V::MANY_REGISTERS || M == 2 => self.sum::<V, TRANSPOSED, M, 2>(finish),
                    _ => self.sum::<V, TRANSPOSED, M, 1>(finish),
                }
            };
            vectors -= done;
            self.b = self.b.wrapping_add(done * LANES);
            self.at += done * LANES;
        }
        M
    }

    /// Computes `M` rows by `N` vectors, and returns `N`.
    ///
    /// # Safety
    /// As for [`Self::rows`].
    #[inline(always)]
    #[allow(
        clippy::needless_range_loop,
        reason = "fixed ranges unroll into registers"
    )]
    unsafe fn sum<V: Vector, const TRANSPOSED: bool, const M: usize, const N: usize>(
        self,
        finish: impl Finish,
    ) -> usize {
        for row in 0..M {
            for vector in 0..N {
                finish.prefetch(self.at + row * PANEL + vector * LANES);
            }
        }
        let (row_step, term_step) = if TRANSPOSED { (1, PANEL) } else { (PANEL, 1) };
        let mut sums = [[V::zero(); N]; M];
        let (mut a, mut b, mut left) = (self.a, self.b, self.terms);
        while left > 0 {
            let terms = if TRANSPOSED { left } else { left.min(PANEL) };
            for term in 0..terms {
                if !TRANSPOSED && M > 1 {
                    // Over the 64 terms of a panel, this sweeps the next tile's rows of `a`.
                    prefetch::<true>(a.wrapping_add(M * PANEL + term * M));
                }
                let mut vectors = [V::zero(); N];
                for vector in 0..N {
                    // SAFETY: the caller keeps this term and vector inside `b`.
                    vectors[vector] =
                        V::load(unsafe { &*b.add(term * PANEL + vector * LANES).cast() });
                }
                for row in 0..M {
                    // SAFETY: the caller keeps this row and term inside `a`.
                    let value = V::splat(unsafe { *a.add(row * row_step + term * term_step) });
                    for vector in 0..N {
                        sums[row][vector] = value.mul_add(vectors[vector], sums[row][vector]);
                    }
                }
            }
            (a, b) = (a.wrapping_add(self.a_stride), b.wrapping_add(terms * PANEL));
            left -= terms;
        }
        for row in 0..M {
            for vector in 0..N {
                // SAFETY: the caller keeps this row and vector inside the result.
                unsafe { finish.finish(self.at + row * PANEL + vector * LANES, sums[row][vector]) };
            }
        }
        N
    }
}
