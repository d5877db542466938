//! One image's feature maps, in the layout that the kernels read and write.

use std::ops::Range;

use genboost_boost::Shape;

use super::vector::{LANES, Lanes};

/// Sixteen channels of one pixel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Pixel(pub(super) Lanes);

pub(super) const ZEROS: Pixel = Pixel([0.0; LANES]);

/// Planes of sixteen channels, each stored row by row.
#[derive(Clone)]
pub(crate) struct Maps {
    pixels: Vec<Pixel>,
    shape: Shape,
}

impl Default for Maps {
    fn default() -> Self {
        Self {
            pixels: Vec::new(),
            shape: Shape::flat(0),
        }
    }
}

impl Maps {
    /// Takes another shape, with arbitrary values. It allocates only to grow.
    pub(crate) fn reshape(&mut self, shape: Shape) {
        self.shape = shape;
        let length = self.row_start(self.planes(), 0);
        self.pixels.resize(self.pixels.len().max(length), ZEROS);
    }

    pub(crate) fn clear(&mut self) {
        let length = self.row_start(self.planes(), 0);
        self.pixels[..length].fill(ZEROS);
    }

    #[inline(always)]
    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    #[inline(always)]
    pub(super) fn planes(&self) -> usize {
        self.shape.channels.div_ceil(LANES)
    }

    #[inline(always)]
    pub(super) fn row(&self, plane: usize, row: usize) -> &[Pixel] {
        &self.pixels[self.row_start(plane, row)..][..self.shape.width]
    }

    /// No pixels for a row outside the image.
    #[inline(always)]
    pub(super) fn row_or_none(&self, plane: usize, row: usize) -> &[Pixel] {
        match row < self.shape.height {
            true => self.row(plane, row),
            false => &[],
        }
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, plane: usize, row: usize) -> &mut [Pixel] {
        self.rows_mut(plane, row..row + 1)
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self, plane: usize, rows: Range<usize>) -> &mut [Pixel] {
        let start = self.row_start(plane, rows.start);
        &mut self.pixels[start..][..rows.len() * self.shape.width]
    }

    #[inline(always)]
    pub(super) fn first_planes_mut(&mut self, count: usize) -> &mut [Pixel] {
        self.rows_mut(0, 0..count * self.shape.height)
    }

    #[inline(always)]
    fn row_start(&self, plane: usize, row: usize) -> usize {
        (plane * self.shape.height + row) * self.shape.width
    }
}
