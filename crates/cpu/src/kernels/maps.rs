//! One image's feature maps, in the layout that a convolution reads and writes.

use genboost_boost::Shape;

use super::vector::{LANES, Lanes};

/// A convolution makes this many pixels at a time, or half as many.
pub(super) const RUN: usize = 12;

/// Sixteen channels of one pixel.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Pixel(pub(super) Lanes);

const ZEROS: Pixel = Pixel([0.0; LANES]);

/// Planes of sixteen channels, each stored row by row.
///
/// One more pixel lies between a row and the next, and more than a row of them above and below.
/// Every pixel's neighbours are then at the same distances, so a plane is convolved as one long
/// row. That margin stays zero, except in a convolution's output.
#[derive(Clone)]
pub(crate) struct Maps {
    pixels: Vec<Pixel>,
    shape: Shape,
    /// The pixels in a plane, with its margin.
    plane_length: usize,
}

impl Default for Maps {
    fn default() -> Self {
        Self {
            pixels: Vec::new(),
            shape: Shape::flat(0),
            plane_length: 0,
        }
    }
}

impl Maps {
    /// Becomes zeros of `shape`, unless it has that shape. It allocates only to grow.
    pub(crate) fn reshape(&mut self, shape: Shape) {
        if shape != self.shape {
            self.shape = shape;
            self.plane_length = self.span() + 2 * self.origin();
            self.pixels.clear();
            self.pixels.resize(self.planes() * self.plane_length, ZEROS);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.pixels.fill(ZEROS);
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
    pub(super) fn plane_length(&self) -> usize {
        self.plane_length
    }

    /// The distance from a pixel to the one below.
    #[inline(always)]
    pub(super) fn pitch(&self) -> usize {
        self.shape.width + 1
    }

    /// The place of the first pixel in its plane.
    #[inline(always)]
    pub(super) fn origin(&self) -> usize {
        self.pitch() + 1
    }

    /// The places from the origin on that hold every pixel, in whole runs.
    #[inline(always)]
    pub(super) fn span(&self) -> usize {
        (self.shape.height * self.pitch()).next_multiple_of(RUN)
    }

    #[inline(always)]
    pub(super) fn row(&self, plane: usize, row: usize) -> &[Pixel] {
        &self.pixels[self.row_start(plane, row)..][..self.shape.width]
    }

    #[inline(always)]
    pub(super) fn row_mut(&mut self, plane: usize, row: usize) -> &mut [Pixel] {
        let start = self.row_start(plane, row);
        &mut self.pixels[start..][..self.shape.width]
    }

    #[inline(always)]
    fn row_start(&self, plane: usize, row: usize) -> usize {
        plane * self.plane_length + self.origin() + row * self.pitch()
    }

    pub(super) fn as_ptr(&self) -> *const f32 {
        self.pixels.as_ptr().cast()
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut f32 {
        self.pixels.as_mut_ptr().cast()
    }
}
