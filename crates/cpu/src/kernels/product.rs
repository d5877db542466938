//! The matrix product `A · B`, cut into tiles.
//!
//! Every sum runs over its terms in the same order whatever tile it falls in, so a row of the
//! result does not depend on the other rows.

#![allow(unsafe_code, reason = "the inner loop has no room for bounds checks")]

use std::ops::Range;

use super::InstructionSet;
use super::panels::{PANEL, Panels};
use super::prefetch::Lookahead;
use super::sparse;
use super::tile::{Finish, Tile, Walk, Write};
use super::vector::Vector;

/// The terms that are summed in one pass. That many rows of a panel of `B` stay in the
/// first-level cache while the rows of `A` go by.
const DEPTH: usize = 2 * PANEL;

impl InstructionSet {
    /// `result = a · b`.
    pub(crate) fn multiply(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.write::<false>(a, b, 0, result, ahead);
    }

    /// `result = aᵀ · b`.
    pub(crate) fn multiply_transposed(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        self.write::<true>(a, b, 0, result, ahead);
    }

    /// [`Self::multiply`], to the last bit, for an `a` that may be mostly zeros.
    pub(crate) fn multiply_sparse(
        self,
        a: &Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let sparse_panels = self.sparse_panels(a, b);
        self.write::<false>(a, b, sparse_panels, result, ahead);
        self.write_sparse(a, b, sparse_panels, result, ahead);
    }

    /// [`Self::multiply_transposed`] for an `a` that may be mostly zeros. `turned` is room for `aᵀ`.
    pub(crate) fn multiply_sparse_transposed(
        self,
        a: &Panels,
        turned: &mut Panels,
        b: &Panels,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let sparse_panels = self.sparse_panels(a, b);
        self.write::<true>(a, b, sparse_panels, result, ahead);
        if sparse_panels > 0 {
            self.transpose(a, turned);
            self.write_sparse(turned, b, sparse_panels, result, ahead);
        }
    }

    /// Writes the first `panels` of `a · b`.
    fn write_sparse(
        self,
        a: &Panels,
        b: &Panels,
        panels: usize,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let height = Product::<false>::new(a, b, result).result_height;
        let to = result.as_mut_ptr();
        vectorised!(self, |V| {
            for panel in (0..panels).step_by(sparse::span::<V>()) {
                for first in (0..a.panels()).step_by(DEPTH / PANEL) {
                    let terms = first..a.panels().min(first + DEPTH / PANEL);
                    let write = Write {
                        to,
                        adds: first > 0,
                    };
                    // SAFETY: `write` points to the result whose shape `Product` has checked.
                    unsafe { sparse::pass::<V>([a, b], panel, terms, height, write, ahead) };
                }
            }
        });
    }

    fn write<const TRANSPOSED: bool>(
        self,
        a: &Panels,
        b: &Panels,
        first_panel: usize,
        result: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        let product = Product::<TRANSPOSED>::new(a, b, result);
        let to = result.as_mut_ptr();
        vectorised!(self, |V| {
            for panel in first_panel..b.panels() {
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
    unsafe fn panel<V: Vector>(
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
        let (a, b, vectors) = (self.a, self.b, self.b.vectors_in(panel));
        let a_start = match TRANSPOSED {
            true => a.start(terms.start, 0),
            false => a.start(0, terms.start / PANEL),
        };
        let tile = Tile {
            a: a.as_ptr().wrapping_add(a_start),
            a_stride: a.start(0, 1),
            b: b.as_ptr().wrapping_add(b.start(terms.start, panel)),
            terms: terms.len(),
            at: panel * self.result_height * PANEL,
        };
        // SAFETY: `vectors` and `terms` were cut to the shapes that `new` checked.
        unsafe { tile.column::<V, Self>(self.rows, vectors, finish, || ahead.advance()) };
    }
}

impl<const TRANSPOSED: bool> Walk for Product<'_, TRANSPOSED> {
    const TRANSPOSED: bool = TRANSPOSED;
}

impl Product<'_, false> {
    /// Finishes each vector of the result once, skipping the zeros of `A` in the first
    /// `sparse_panels`.
    ///
    /// # Safety
    /// As for [`Self::panel`].
    #[inline(always)]
    pub(super) unsafe fn in_one_pass<V: Vector>(
        &self,
        sparse_panels: usize,
        finish: impl Finish,
        ahead: &mut Lookahead,
    ) {
        let Self {
            a,
            b,
            result_height,
            ..
        } = *self;
        for first in (0..sparse_panels).step_by(sparse::span::<V>()) {
            // SAFETY: the caller's promise.
            unsafe {
                sparse::pass::<V>([a, b], first, 0..a.panels(), result_height, finish, ahead)
            };
        }
        for panel in sparse_panels..b.panels() {
            // SAFETY: the caller's promise.
            unsafe { self.panel::<V>(panel, 0..b.rows(), finish, ahead) };
        }
    }
}
