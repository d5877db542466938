//! Between plain rows, as layers are kept, and panels.

use std::ops::Range;

use super::InstructionSet;
use super::panels::{PANEL, Panels};
use super::vector::{LANES, Lanes, Vector};

/// Chosen rows of a row-major matrix.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    values: &'a [f32],
    stride: usize,
    width: usize,
    picks: &'a [usize],
}

impl<'a> Rows<'a> {
    pub(crate) fn new(values: &'a [f32], width: usize, picks: &'a [usize]) -> Self {
        Self {
            values,
            stride: width,
            width,
            picks,
        }
    }

    /// The dropout masks that start at `offsets` in `table`.
    pub(crate) fn masks(table: &'a [f32], width: usize, offsets: &'a [usize]) -> Self {
        Self {
            stride: 1,
            ..Self::new(table, width, offsets)
        }
    }

    /// Those of `columns` that exist.
    pub(crate) fn columns(self, columns: &Range<usize>) -> Self {
        let (start, end) = (columns.start.min(self.width), columns.end.min(self.width));
        Self {
            values: &self.values[start..],
            width: end - start,
            ..self
        }
    }

    pub(crate) fn width(self) -> usize {
        self.width
    }

    pub(super) fn len(self) -> usize {
        self.picks.len()
    }

    #[inline(always)]
    pub(super) fn row(self, row: usize) -> &'a [f32] {
        &self.values[self.picks[row] * self.stride..][..self.width]
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = &'a [f32]> {
        (0..self.len()).map(move |row| self.row(row))
    }
}

/// What to do with the value that is already there.
#[derive(Clone, Copy)]
pub(crate) enum Combine {
    /// Puts the new value, times this, in its place. Columns that the rows lack become zero.
    Replace(f32),
    /// Adds the new value times this.
    Add(f32),
    Multiply,
}

impl Combine {
    /// The way to take in term `index` of a weighted sum.
    pub(crate) fn term(index: usize, share: f32) -> Self {
        if index == 0 {
            Self::Replace(share)
        } else {
            Self::Add(share)
        }
    }

    #[inline(always)]
    pub(super) fn apply_to<V: Vector>(self, to: &mut Lanes, from: V) {
        match self {
            Self::Replace(share) => from.mul(V::splat(share)),
            Self::Add(share) => from.mul_add(V::splat(share), V::load(to)),
            Self::Multiply => from.mul(V::load(to)),
        }
        .store(to);
    }

    #[inline(always)]
    fn apply<V: Vector>(self, to: &mut [f32], from: &[f32]) {
        let (to_vectors, to_rest) = to.as_chunks_mut::<LANES>();
        let (from_vectors, from_rest) = from.as_chunks::<LANES>();
        for (to, from) in to_vectors.iter_mut().zip(from_vectors) {
            self.apply_to(to, V::load(from));
        }
        for (to, from) in to_rest.iter_mut().zip(from_rest) {
            *to = match self {
                Self::Replace(share) => from * share,
                Self::Add(share) => from * share + *to,
                Self::Multiply => from * *to,
            };
        }
    }
}

impl InstructionSet {
    /// Takes `from` into `to`, cut or padded with zeros to fit.
    pub(crate) fn gather(self, from: Rows, combine: Combine, to: &mut Panels) {
        self.gather_after(0, from, combine, to);
    }

    /// [`Self::gather`], but it leaves the first `skipped` panels as they are.
    pub(super) fn gather_after(
        self,
        skipped: usize,
        from: Rows,
        combine: Combine,
        to: &mut Panels,
    ) {
        if matches!(combine, Combine::Replace(_)) && from.width < to.columns() {
            to.clear_after(skipped);
        }
        let from = from.columns(&(skipped * PANEL..to.columns()));
        vectorised!(self, |V| {
            for (row, values) in from.iter().enumerate() {
                let (whole, rest) = values.as_chunks::<PANEL>();
                for (panel, values) in (skipped..).zip(whole) {
                    combine.apply::<V>(to.line_mut(row, panel).0.as_flattened_mut(), values);
                }
                if !rest.is_empty() {
                    let line = to.line_mut(row, skipped + whole.len()).0.as_flattened_mut();
                    combine.apply::<V>(&mut line[..rest.len()], rest);
                }
            }
        });
    }

    /// Takes `from` into the rows of `to`, which are `width` wide, from column `first` on and as
    /// far as it fits.
    pub(crate) fn scatter(
        self,
        from: &Panels,
        combine: Combine,
        to: &mut [f32],
        width: usize,
        first: usize,
    ) {
        let columns = first.min(width)..width.min(first + from.columns());
        vectorised!(self, |V| {
            for (row, values) in to.chunks_exact_mut(width).enumerate() {
                let (whole, rest) = values[columns.clone()].as_chunks_mut::<PANEL>();
                for (panel, values) in whole.iter_mut().enumerate() {
                    combine.apply::<V>(values, from.line(row, panel).0.as_flattened());
                }
                if !rest.is_empty() {
                    let line = from.line(row, whole.len()).0.as_flattened();
                    combine.apply::<V>(rest, &line[..rest.len()]);
                }
            }
        });
    }

    /// The sum of the products of the values that both have.
    pub(crate) fn dot(self, rows: Rows, panels: &Panels) -> f32 {
        let rows = rows.columns(&(0..panels.columns()));
        vectorised!(self, |V| {
            let (mut sums, mut rest_sum) = ([V::zero(); PANEL / LANES], 0.0);
            for (row, values) in rows.iter().enumerate() {
                let (vectors, rest) = values.as_chunks::<LANES>();
                let (lines, odd_vectors) = vectors.as_chunks::<{ PANEL / LANES }>();
                for (panel, values) in lines.iter().enumerate() {
                    let line = &panels.line(row, panel).0;
                    for (at, sum) in sums.iter_mut().enumerate() {
                        *sum = V::load(&values[at]).mul_add(V::load(&line[at]), *sum);
                    }
                }
                for (at, values) in odd_vectors.iter().enumerate() {
                    let other = &panels.line(row, lines.len()).0[at];
                    sums[0] = V::load(values).mul_add(V::load(other), sums[0]);
                }
                for (at, value) in rest.iter().enumerate() {
                    rest_sum += value * panels.lanes(row, vectors.len())[at];
                }
            }
            sums[0].add(sums[1]).add(sums[2].add(sums[3])).sum() + rest_sum
        })
    }
}
