//! The inner loop of every product. A tile's sums stay in registers: for each term it loads a row
//! of `B` as vectors, and broadcasts one value of `A` for each of its rows.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use super::panels::PANEL;
use super::prefetch::prefetch;
use super::vector::{LANES, Vector};

/// What becomes of a finished vector of sums. `at` counts values from the start of the result.
pub(super) trait Finish: Copy {
    fn prefetch(self, at: usize);

    /// # Safety
    /// The vector at `at` must lie in the result.
    unsafe fn finish<V: Vector>(self, at: usize, sums: V);
}

/// Where a tile's operands and result start.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub(super) a: *const f32,
    /// The distance from a panel of `a` to the next.
    pub(super) a_stride: usize,
    pub(super) b: *const f32,
    pub(super) terms: usize,
    pub(super) at: usize,
}

impl Tile {
    /// Covers `M` rows and `vectors` vectors with tiles that fit the registers, and returns `M`.
    ///
    /// # Safety
    /// Those rows and vectors, and the terms, must lie in the operands and the result.
    #[inline(always)]
    pub(super) unsafe fn rows<V: Vector, const TRANSPOSED: bool, const M: usize>(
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
