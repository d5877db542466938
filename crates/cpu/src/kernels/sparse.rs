//! The product `A · B` for an `A` that is mostly zeros, as a ReLU's output and gradient are.
//!
//! It takes one row of `A` at a time and skips its zeros. Each multiply-add then needs a load of
//! its own, so this wins only while the rows of `B` come from the first-level cache.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use std::mem::MaybeUninit;
use std::ops::Range;

use super::InstructionSet;
use super::panels::{Line, PANEL, Panels, VECTORS};
use super::prefetch::{Lookahead, prefetch};
use super::tile::Finish;
use super::vector::{LANES, Vector};

/// The share of nonzero values below which skipping the others is faster.
const BREAK_EVEN: f32 = 0.6;
/// The same, where the other factor and the result must be transposed to allow it.
const BREAK_EVEN_TURNED: f32 = 0.4;
/// How many rows ahead the result is fetched.
const ROWS_AHEAD: usize = 4;
/// The rows of `A` that go by while one panel of terms stays in the cache.
const BLOCK: usize = 128;

impl InstructionSet {
    /// The number of leading panels of `b` whose product with `a` should skip zeros.
    pub(super) fn sparse_panels(self, a: &Panels, b: &Panels) -> usize {
        let whole = self.whole_spans(b.columns());
        // A lone row needs a load for each multiply-add either way.
        if whole > 0 && (a.rows() == 1 || self.is_sparser(a, BREAK_EVEN)) {
            whole
        } else {
            0
        }
    }

    /// Whether `b · aᵀ` is found sooner by way of `a · bᵀ`, which skips the zeros of `a`.
    pub(crate) fn repays_turning(self, a: &Panels, b: &Panels) -> bool {
        a.rows().min(a.columns()) >= PANEL
            && self.whole_spans(b.rows()) > 0
            && self.is_sparser(a, BREAK_EVEN_TURNED)
    }

    /// The panels of a result this wide that whole passes cover.
    fn whole_spans(self, columns: usize) -> usize {
        vectorised!(self, |V| columns / (PANEL * span::<V>()) * span::<V>())
    }

    /// Whether less than `share` of the values are nonzero.
    pub(crate) fn is_sparser(self, a: &Panels, share: f32) -> bool {
        vectorised!(self, |V| {
            let mut count = 0;
            for panel in 0..a.panels() {
                for line in &a.panel(panel)[..a.rows()] {
                    count += nonzeros::<V>(line).count_ones() as usize;
                }
            }
            (count as f32) < share * (a.rows() * a.columns()) as f32
        })
    }
}

/// The panels of `B` that one pass covers: eight registers of sums hide the adder's latency.
#[inline(always)]
pub(super) fn span<V: Vector>() -> usize {
    if V::MANY_REGISTERS { 2 } else { 1 }
}

/// A bit for each value of `line` that is not zero.
#[inline(always)]
fn nonzeros<V: Vector>(line: &Line) -> u64 {
    let mut bits = 0;
    for (vector, lanes) in line.0.iter().enumerate() {
        bits |= u64::from(V::load(lanes).nonzeros()) << (vector * LANES);
    }
    bits
}

/// Sums over the panels `terms` of `a`, for [`span`] panels of the result from `first` on.
///
/// # Safety
/// `finish` must write to matrices with `a`'s rows and `b`'s columns, in panels of `result_height`.
#[inline(always)]
#[allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]
pub(super) unsafe fn pass<V: Vector>(
    [a, b]: [&Panels; 2],
    first: usize,
    terms: Range<usize>,
    result_height: usize,
    finish: impl Finish,
    ahead: &mut Lookahead,
) {
    assert!(
        first + span::<V>() <= b.panels() && terms.end <= a.panels() && a.columns() == b.rows()
    );
    let vectors = span::<V>() * VECTORS;
    // Where vector `vector` of a row lies in a matrix whose panels are `height` rows high.
    let place = |height: usize, row: usize, vector: usize| {
        ((first + vector / VECTORS) * height + row) * PANEL + vector % VECTORS * LANES
    };
    let (b_start, b_height) = (b.as_ptr(), b.height());
    let mut carried = [MaybeUninit::<[V; 2 * VECTORS]>::uninit(); BLOCK];
    for block in (0..a.rows()).step_by(BLOCK) {
        for panel in terms.clone() {
            let (is_first, is_last) = (panel == terms.start, panel + 1 == terms.end);
            let existing = u64::MAX >> (PANEL - (a.columns() - panel * PANEL).min(PANEL));
            for (row, carried) in (block..a.rows()).zip(&mut carried) {
                ahead.advance();
                if is_last {
                    for vector in 0..vectors {
                        finish.prefetch(place(result_height, row + ROWS_AHEAD, vector));
                    }
                }
                if row - block < PANEL && panel + 1 < a.panels() {
                    // The next panel's rows of `b` are read in no order that could be foreseen.
                    for vector in 0..vectors {
                        let at = place(b_height, (panel + 1) * PANEL + row - block, vector);
                        prefetch::<false>(b_start.wrapping_add(at));
                    }
                }
                let mut sums = [V::zero(); 2 * VECTORS];
                let carried = carried.as_mut_ptr().cast::<V>();
                if !is_first {
                    for vector in 0..vectors {
                        // SAFETY: the panel before this one wrote it.
                        sums[vector] = unsafe { carried.add(vector).read() };
                    }
                }
                let line = a.line(row, panel);
                let factors = b_start.wrapping_add(place(b_height, panel * PANEL, 0));
                let mut left = nonzeros::<V>(line) & existing;
                while left != 0 {
                    let term = left.trailing_zeros() as usize;
                    left &= left - 1;
                    let value = V::splat(line.0.as_flattened()[term]);
                    for vector in 0..vectors {
                        let at = place(b_height, term, vector) - place(b_height, 0, 0);
                        // SAFETY: `existing` keeps the term, and the assertion the panel, inside `b`.
                        let factor = V::load(unsafe { &*factors.add(at).cast() });
                        sums[vector] = value.mul_add(factor, sums[vector]);
                    }
                }
                if is_last {
                    for vector in 0..vectors {
                        // SAFETY: by the caller's promise, the result has this row and these panels.
                        unsafe { finish.finish(place(result_height, row, vector), sums[vector]) };
                    }
                } else {
                    for vector in 0..vectors {
                        // SAFETY: `carried` has room for the most vectors.
                        unsafe { carried.add(vector).write(sums[vector]) };
                    }
                }
            }
        }
    }
}
