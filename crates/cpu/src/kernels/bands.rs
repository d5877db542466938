//! An image after [Winograd's transform](super::winograd) of its columns.

use genboost_boost::Shape;

use super::maps::{Maps, Pixel, ZEROS};
use super::vector::{LANES, Vector};
use super::winograd::{self, BANDS, GROUP, Matrix};

/// A convolution makes this many pixels at a time, or half as many.
pub(super) const RUN: usize = 12;

/// Six bands, in each of which a row stands for four rows of the image.
///
/// A band has a plane for every sixteen channels. A zero pixel lies before and after each row, so
/// that a plane is convolved as one long row.
pub(crate) struct Bands {
    pixels: Vec<Pixel>,
    /// The image's.
    shape: Shape,
    plane_length: usize,
}

impl Default for Bands {
    fn default() -> Self {
        Self {
            pixels: Vec::new(),
            shape: Shape::flat(0),
            plane_length: 0,
        }
    }
}

impl Bands {
    /// Takes another shape, with arbitrary values. It allocates only to grow.
    pub(super) fn reshape(&mut self, shape: Shape) {
        self.shape = shape;
        self.plane_length = self.places().next_multiple_of(RUN) + 2;
        let length = BANDS * self.planes() * self.plane_length;
        self.pixels.resize(self.pixels.len().max(length), ZEROS);
    }

    #[inline(always)]
    pub(super) fn channels(&self) -> usize {
        self.shape.channels
    }

    #[inline(always)]
    pub(super) fn planes(&self) -> usize {
        self.shape.channels.div_ceil(LANES)
    }

    #[inline(always)]
    pub(super) fn plane_length(&self) -> usize {
        self.plane_length
    }

    /// The places from a plane's first pixel to its last. It has room for them in whole runs,
    /// and for a neighbour on either side.
    #[inline(always)]
    pub(super) fn places(&self) -> usize {
        self.shape.height.div_ceil(GROUP) * (self.shape.width + 1) - 1
    }

    /// The place of a row's first pixel.
    #[inline(always)]
    fn start(&self, band: usize, plane: usize, row: usize) -> usize {
        (band * self.planes() + plane) * self.plane_length + row * (self.shape.width + 1) + 1
    }

    /// The first pixel of a band.
    #[inline(always)]
    pub(super) fn band(&self, band: usize) -> *const f32 {
        (self.pixels.as_ptr().wrapping_add(self.start(band, 0, 0))).cast()
    }

    #[inline(always)]
    pub(super) fn band_mut(&mut self, band: usize) -> *mut f32 {
        let start = self.start(band, 0, 0);
        self.pixels.as_mut_ptr().wrapping_add(start).cast()
    }

    /// Becomes `matrix` times the `ROWS` rows of `maps` around each group of four.
    #[inline(always)]
    pub(super) fn split<V: Vector, const ROWS: usize>(
        &mut self,
        matrix: &Matrix<BANDS, ROWS>,
        maps: &Maps,
    ) {
        self.reshape(maps.shape());
        let (Shape { height, width, .. }, above) = (self.shape, (ROWS - GROUP) / 2);
        let band_length = self.planes() * self.plane_length;
        for plane in 0..self.planes() {
            for group in 0..height.div_ceil(GROUP) {
                let rows: [_; ROWS] = std::array::from_fn(|row| {
                    maps.row_or_zeros(plane, (group * GROUP + row).wrapping_sub(above))
                });
                let start = self.start(0, plane, group);
                for band in 0..BANDS {
                    self.pixels[band * band_length + start - 1] = ZEROS;
                    self.pixels[band * band_length + start + width] = ZEROS;
                }
                for column in 0..width {
                    let mut values = [V::zero(); ROWS];
                    for (value, row) in values.iter_mut().zip(rows) {
                        *value = V::load(&row[column].0);
                    }
                    for (band, value) in winograd::times(matrix, values).iter().enumerate() {
                        value.store(&mut self.pixels[band * band_length + start + column].0);
                    }
                }
            }
        }
    }

    /// Writes the image that these bands of products stand for.
    #[inline(always)]
    pub(super) fn join<V: Vector>(&self, maps: &mut Maps) {
        let Shape { height, width, .. } = self.shape;
        for plane in 0..self.planes() {
            for group in 0..height.div_ceil(GROUP) {
                let bands: [_; BANDS] = std::array::from_fn(|band| {
                    &self.pixels[self.start(band, plane, group)..][..width]
                });
                let rows = maps.rows_mut(plane, group * GROUP..height.min((group + 1) * GROUP));
                for column in 0..width {
                    let mut values = [V::zero(); BANDS];
                    for (value, band) in values.iter_mut().zip(bands) {
                        *value = V::load(&band[column].0);
                    }
                    let values = winograd::times(&winograd::OUTPUTS, values);
                    for (row, value) in values.iter().enumerate() {
                        if let Some(pixel) = rows.get_mut(row * width + column) {
                            value.store(&mut pixel.0);
                        }
                    }
                }
            }
        }
    }
}
