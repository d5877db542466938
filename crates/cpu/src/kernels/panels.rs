//! The one layout of every matrix that takes part in a product.

use super::InstructionSet;
use super::vector::{LANES, Lanes, Vector};

/// The vectors in one row of a panel.
pub(super) const VECTORS: usize = 4;
/// The columns in a panel.
pub(super) const PANEL: usize = VECTORS * LANES;

/// One row of one panel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line(pub(super) [Lanes; VECTORS]);

pub(super) const ZEROS: Line = Line([[0.0; LANES]; VECTORS]);

/// A matrix cut into panels of 64 columns, which are stored one after another, each row by row.
///
/// A product then reads all its operands in order, at strides that the compiler knows, and
/// nothing is packed in a step. What lies past the last row or column never enters a product.
#[derive(Clone, Default)]
pub(crate) struct Panels {
    lines: Vec<Line>,
    rows: usize,
    columns: usize,
    /// The lines in a panel: at least `rows`.
    height: usize,
}

impl Panels {
    /// Zeros, with room to transpose whole squares of vectors.
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        let height = rows.next_multiple_of(LANES);
        let lines = vec![ZEROS; height * columns.div_ceil(PANEL)];
        Self {
            lines,
            rows,
            columns,
            height,
        }
    }

    pub(crate) fn from_fn(
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> f32,
    ) -> Self {
        let mut panels = Self::zeros(rows, columns);
        for row in 0..rows {
            for column in 0..columns {
                panels.set(row, column, value(row, column));
            }
        }
        panels
    }

    /// Takes another shape, with arbitrary values. It allocates only to grow.
    pub(crate) fn reshape(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns, self.height) = (rows, columns, rows);
        self.lines
            .resize(self.lines.len().max(rows * self.panels()), ZEROS);
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> f32 {
        self.lanes(row, column / LANES)[column % LANES]
    }

    pub(crate) fn set(&mut self, row: usize, column: usize, value: f32) {
        self.lanes_mut(row, column / LANES)[column % LANES] = value;
    }

    pub(crate) fn clear(&mut self) {
        self.clear_after(0);
    }

    /// Clears all but the first `skipped` panels.
    pub(super) fn clear_after(&mut self, skipped: usize) {
        let used = self.height * self.panels();
        self.lines[self.height * skipped..used].fill(ZEROS);
    }

    pub(super) fn height(&self) -> usize {
        self.height
    }

    pub(super) fn panels(&self) -> usize {
        self.columns.div_ceil(PANEL)
    }

    /// The vectors in a row, the last of which may be partly padding.
    pub(super) fn vectors(&self) -> usize {
        self.columns.div_ceil(LANES)
    }

    /// Those of them that lie in `panel`.
    #[inline(always)]
    pub(super) fn vectors_in(&self, panel: usize) -> usize {
        vectors_in(self.columns, panel)
    }

    /// Where a row of a panel starts, counted in values.
    #[inline(always)]
    pub(super) fn start(&self, row: usize, panel: usize) -> usize {
        (panel * self.height + row) * PANEL
    }

    #[inline(always)]
    pub(super) fn line(&self, row: usize, panel: usize) -> &Line {
        &self.lines[panel * self.height + row]
    }

    #[inline(always)]
    pub(super) fn line_mut(&mut self, row: usize, panel: usize) -> &mut Line {
        &mut self.lines[panel * self.height + row]
    }

    #[inline(always)]
    pub(super) fn lanes(&self, row: usize, vector: usize) -> &Lanes {
        &self.line(row, vector / VECTORS).0[vector % VECTORS]
    }

    #[inline(always)]
    pub(super) fn lanes_mut(&mut self, row: usize, vector: usize) -> &mut Lanes {
        &mut self.line_mut(row, vector / VECTORS).0[vector % VECTORS]
    }

    #[inline(always)]
    pub(super) fn panel(&self, panel: usize) -> &[Line] {
        &self.lines[panel * self.height..][..self.height]
    }

    #[inline(always)]
    pub(super) fn panel_mut(&mut self, panel: usize) -> &mut [Line] {
        &mut self.lines[panel * self.height..][..self.height]
    }

    pub(super) fn as_ptr(&self) -> *const f32 {
        self.lines.as_ptr().cast()
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut f32 {
        self.lines.as_mut_ptr().cast()
    }
}

/// The vectors of a row of `columns` that lie in `panel`.
#[inline(always)]
pub(super) fn vectors_in(columns: usize, panel: usize) -> usize {
    (columns.div_ceil(LANES) - panel * VECTORS).min(VECTORS)
}

impl InstructionSet {
    /// Both must have come from [`Panels::zeros`].
    pub(crate) fn transpose(self, from: &Panels, to: &mut Panels) {
        assert_eq!((from.rows, from.columns), (to.columns, to.rows));
        vectorised!(self, |V| {
            for down in 0..to.vectors() {
                for across in 0..from.vectors() {
                    let mut square = [V::zero(); LANES];
                    let lines = &from.panel(across / VECTORS)[down * LANES..][..LANES];
                    for row in 0..LANES {
                        square[row] = V::load(&lines[row].0[across % VECTORS]);
                    }
                    V::transpose(&mut square);
                    let lines = &mut to.panel_mut(down / VECTORS)[across * LANES..][..LANES];
                    for row in 0..LANES {
                        square[row].store(&mut lines[row].0[down % VECTORS]);
                    }
                }
            }
        });
    }

    /// `sum += term`, value by value.
    pub(crate) fn add(self, sum: &mut Panels, term: &Panels) {
        vectorised!(self, |V| {
            for (sum, term) in sum.lines.iter_mut().zip(&term.lines) {
                for (sum, term) in sum.0.iter_mut().zip(&term.0) {
                    V::load(sum).add(V::load(term)).store(sum);
                }
            }
        });
    }

    /// `values *= mask`, value by value.
    pub(crate) fn mask(self, values: &mut Panels, mask: &Panels) {
        vectorised!(self, |V| {
            for (values, mask) in values.lines.iter_mut().zip(&mask.lines) {
                for (values, mask) in values.0.iter_mut().zip(&mask.0) {
                    V::load(values).mul(V::load(mask)).store(values);
                }
            }
        });
    }
}
