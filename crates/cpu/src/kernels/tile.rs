//! The inner loop of every product. A tile's sums stay in registers: for each term it loads a row
//! of `B` as vectors, and broadcasts one value of `A` for each of its rows.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use super::panels::{PANEL, VECTORS};
use super::prefetch::prefetch;
use super::vector::{LANES, Lanes, Vector};

/// What becomes of a finished vector of sums. `at` counts values from the start of the result.
pub(super) trait Finish: Copy {
    fn prefetch(self, at: usize);

    /// # Safety
    /// The vector at `at` must lie in the result.
    unsafe fn finish<V: Vector>(self, at: usize, sums: V);
}

/// Stores the sums, or adds them to what is there.
#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) to: *mut f32,
    pub(super) adds: bool,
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

/// How a product's matrices lie in memory.
pub(super) trait Walk {
    /// Whether `a` holds `Aᵀ`.
    const TRANSPOSED: bool;
    /// Whether each value of the operands is a [pair](Vector::pair) of terms.
    const PAIRED: bool = false;
    /// The distance from a row of each matrix to the next, within a panel.
    const A: usize = PANEL;
    const B: usize = PANEL;
    const RESULT: usize = PANEL;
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
    /// Covers `rows` rows and `vectors` vectors of one panel, and calls `between` before each tile.
    ///
    /// # Safety
    /// Those rows and vectors, and the terms, must lie in the operands and the result.
    #[inline(always)]
    pub(super) unsafe fn column<V: Vector, W: Walk>(
        self,
        rows: usize,
        vectors: usize,
        finish: impl Finish,
        mut between: impl FnMut(),
    ) {
        let mut row = 0;
        while row < rows {
            // A tile of `Aᵀ` must not run over the edge of its panel.
            let (left, a_offset) = match W::TRANSPOSED {
                true => (
                    (rows - row).min(PANEL - row % PANEL),
                    row / PANEL * self.a_stride + row % PANEL,
                ),
                false => (rows - row, row * W::A),
            };
            let tile = Self {
                a: self.a.wrapping_add(a_offset),
                at: self.at + row * W::RESULT,
                ..self
            };
            between();
            // SAFETY: each arm takes at most the `left` rows that exist.
            row += unsafe {
                match left {
                    // Narrow tiles need more rows to keep the multipliers busy.
                    8.. if V::MANY_REGISTERS && vectors < VECTORS => {
                        tile.rows::<V, W, 8>(vectors, finish)
                    }
                    // Eight rows go better as four and four than as six and two.
                    6 | 7 | 9.. => tile.rows::<V, W, 6>(vectors, finish),
                    4.. => tile.rows::<V, W, 4>(vectors, finish),
                    2.. => tile.rows::<V, W, 2>(vectors, finish),
                    _ => tile.rows::<V, W, 1>(vectors, finish),
                }
            };
        }
    }

    /// Covers `M` rows and `vectors` vectors with tiles that fit the registers, and returns `M`.
    ///
    /// # Safety
    /// As for [`Self::column`].
    #[inline(always)]
    unsafe fn rows<V: Vector, W: Walk, const M: usize>(
        mut self,
        mut vectors: usize,
        finish: impl Finish,
    ) -> usize {
        while vectors > 0 {
            // SAFETY: each arm takes at most the vectors that are left.
            let done = unsafe {
                match vectors {
                    4.. if M <= 6 && (V::MANY_REGISTERS || M == 1) => {
                        self.sum::<V, W, M, 4>(finish)
                    }
                    2.. if V::MANY_REGISTERS || M == 2 => self.sum::<V, W, M, 2>(finish),
                    _ => self.sum::<V, W, M, 1>(finish),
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
    /// As for [`Self::column`].
    #[inline(always)]
    #[allow(
        clippy::needless_range_loop,
        reason = "fixed ranges unroll into registers"
    )]
    unsafe fn sum<V: Vector, W: Walk, const M: usize, const N: usize>(
        self,
        finish: impl Finish,
    ) -> usize {
        for row in 0..M {
            for vector in 0..N {
                finish.prefetch(self.at + row * W::RESULT + vector * LANES);
            }
        }
        let (row_step, term_step) = if W::TRANSPOSED { (1, W::A) } else { (W::A, 1) };
        let mut sums = [[V::zero(); N]; M];
        let (mut a, mut b, mut left) = (self.a, self.b, self.terms);
        while left > 0 {
            let terms = if W::TRANSPOSED { left } else { left.min(PANEL) };
            for term in 0..terms {
                if !W::TRANSPOSED && !W::PAIRED && W::A == PANEL && M > 1 {
                    // Over the 64 terms of a panel, this sweeps the next tile's rows of `a`.
                    prefetch::<true>(a.wrapping_add(M * PANEL + term * M));
                }
                let mut vectors = [V::zero(); N];
                for vector in 0..N {
                    // SAFETY: the caller keeps this term and vector inside `b`.
                    vectors[vector] =
                        V::load(unsafe { &*b.add(term * W::B + vector * LANES).cast() });
                }
                for row in 0..M {
                    // SAFETY: the caller keeps this row and term inside `a`.
                    let value = V::splat(unsafe { *a.add(row * row_step + term * term_step) });
                    for vector in 0..N {
                        let sum = &mut sums[row][vector];
                        *sum = match W::PAIRED {
                            true => value.mul_add_pairs(vectors[vector], *sum),
                            false => value.mul_add(vectors[vector], *sum),
                        };
                    }
                }
            }
            (a, b) = (a.wrapping_add(self.a_stride), b.wrapping_add(terms * W::B));
            left -= terms;
        }
        for row in 0..M {
            for vector in 0..N {
                // SAFETY: the caller keeps this row and vector inside the result.
                unsafe {
                    finish.finish(
                        self.at + row * W::RESULT + vector * LANES,
                        sums[row][vector],
                    )
                };
            }
        }
        N
    }
}
