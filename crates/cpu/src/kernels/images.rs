//! Between plain images, as layers keep them, and maps: copying and pooling.

use std::ops::Range;

use genboost_boost::Shape;

use super::InstructionSet;
use super::maps::Maps;
use super::prefetch::prefetch;
use super::rows::Combine;
use super::vector::{LANES, Lanes, Vector};

/// How far ahead an image is fetched.
const VALUES_AHEAD: usize = 1024;

/// One row of a layer, with the channels of a pixel next to each other.
#[derive(Clone, Copy)]
pub(crate) struct Image<'a> {
    pub(crate) values: &'a [f32],
    pub(crate) shape: Shape,
}

impl Image<'_> {
    /// The side of the squares whose largest values make maps of the size of `pooled`.
    fn window(self, pooled: Shape) -> usize {
        let down = self.shape.height.div_ceil(pooled.height);
        (down.max(self.shape.width.div_ceil(pooled.width))).next_power_of_two()
    }

    /// The rows and columns of one such square, which the edge may cut.
    #[inline(always)]
    fn square(self, window: usize, row: usize, column: usize) -> [Range<usize>; 2] {
        [
            row * window..self.shape.height.min((row + 1) * window),
            column * window..self.shape.width.min((column + 1) * window),
        ]
    }

    /// The largest values in a square, for a vector of channels from `first` on.
    #[inline(always)]
    fn largest<V: Vector>(self, [rows, columns]: [Range<usize>; 2], first: usize) -> V {
        let mut largest = V::splat(f32::NEG_INFINITY);
        for row in rows {
            for column in columns.clone() {
                largest = largest.max(load(self.values, self.place(row, column) + first));
            }
        }
        largest
    }

    #[inline(always)]
    fn place(self, row: usize, column: usize) -> usize {
        (row * self.shape.width + column) * self.shape.channels
    }
}

/// The vector from `at` on, with zeros past the end.
#[inline(always)]
fn load<V: Vector>(values: &[f32], at: usize) -> V {
    let rest = values.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(lanes) => V::load(lanes),
        None => V::load(&padded(rest)),
    }
}

#[cold]
fn padded(values: &[f32]) -> Lanes {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))
}

/// Writes the first `count` lanes from `at` on.
#[inline(always)]
fn store<V: Vector>(vector: V, count: usize, values: &mut [f32], at: usize) {
    match values[at..].first_chunk_mut() {
        Some(lanes) if count >= LANES => vector.store(lanes),
        _ => values[at..][..count].copy_from_slice(&vector.to_array()[..count]),
    }
}

impl InstructionSet {
    /// Takes `from` into `to`, max-pooled to its size, with channels cut or padded with zeros.
    pub(crate) fn gather_image(self, from: Image, combine: Combine, to: &mut Maps) {
        let shape = to.shape();
        let (window, channels) = (from.window(shape), from.shape.channels.min(shape.channels));
        vectorised!(self, |V| {
            let whole = if window == 1 { channels / LANES } else { 0 };
            if whole > 0 {
                // The usual case reads the image in order, as it mostly comes from main memory.
                let (count, planes) = (shape.pixels(), to.first_planes_mut(whole));
                for (place, values) in from
                    .values
                    .chunks(from.shape.channels)
                    .take(count)
                    .enumerate()
                {
                    for (plane, lanes) in values.as_chunks().0[..whole].iter().enumerate() {
                        prefetch::<true>(lanes.as_ptr().wrapping_add(VALUES_AHEAD));
                        combine.apply_to(&mut planes[plane * count + place].0, V::load(lanes));
                    }
                }
            }
            for row in 0..shape.height {
                for plane in whole..to.planes() {
                    let first = plane * LANES;
                    let existing = V::first_lanes(channels.saturating_sub(first));
                    for (column, pixel) in to.row_mut(plane, row).iter_mut().enumerate() {
                        let value = match window {
                            1 => load::<V>(from.values, from.place(row, column) + first),
                            _ => from.largest(from.square(window, row, column), first),
                        };
                        combine.apply_to(&mut pixel.0, value.where_positive(existing));
                    }
                }
            }
        });
    }

    /// Adds `share` times `gradient` to `sum`, at the places that [`Self::gather_image`] took
    /// from `image`. Of equal values in a square, it is the first.
    pub(crate) fn add_image_gradient(
        self,
        gradient: &Maps,
        share: f32,
        image: Image,
        sum: &mut [f32],
    ) {
        let shape = gradient.shape();
        let window = image.window(shape);
        let channels = image.shape.channels.min(shape.channels);
        vectorised!(self, |V| {
            for row in 0..shape.height {
                for first in (0..channels).step_by(LANES) {
                    for (column, pixel) in gradient.row(first / LANES, row).iter().enumerate() {
                        let square = image.square(window, row, column);
                        let largest = image.largest::<V>(square.clone(), first);
                        let [rows, columns] = square;
                        let mut left = V::load(&pixel.0).mul(V::splat(share));
                        for row in rows {
                            for column in columns.clone() {
                                let at = image.place(row, column) + first;
                                let passed =
                                    left.where_positive(largest.sub(load(image.values, at)));
                                let total = load::<V>(sum, at).add(left.sub(passed));
                                store(total, channels - first, sum, at);
                                left = passed;
                            }
                        }
                    }
                }
            }
        });
    }

    /// Writes the averages of `from` over squares of `side` as a plain image. The rows and
    /// columns that are left over are dropped, and a side of 1 copies.
    pub(crate) fn average(self, from: &Maps, side: usize, to: &mut [f32]) {
        let shape = from.shape();
        let (across, share) = (shape.width / side, 1.0 / (side * side) as f32);
        vectorised!(self, |V| {
            for down in 0..shape.height / side {
                for first in (0..shape.channels).step_by(LANES) {
                    if side == 1 {
                        for (cell, pixel) in from.row(first / LANES, down).iter().enumerate() {
                            let at = (down * across + cell) * shape.channels + first;
                            store(V::load(&pixel.0), shape.channels - first, to, at);
                        }
                        continue;
                    }
                    for cell in 0..across {
                        let mut sum = V::zero();
                        for row in down * side..(down + 1) * side {
                            for pixel in &from.row(first / LANES, row)[cell * side..][..side] {
                                sum = sum.add(V::load(&pixel.0));
                            }
                        }
                        let at = (down * across + cell) * shape.channels + first;
                        store(sum.mul(V::splat(share)), shape.channels - first, to, at);
                    }
                }
            }
        });
    }

    /// Writes the gradient of what [`Self::average`] read, given that of the averages.
    pub(crate) fn spread(self, from: &[f32], side: usize, to: &mut Maps) {
        let shape = to.shape();
        let (across, share) = (shape.width / side, 1.0 / (side * side) as f32);
        vectorised!(self, |V| {
            for first in (0..shape.channels).step_by(LANES) {
                let shares = V::splat(share).where_positive(V::first_lanes(shape.channels - first));
                for row in 0..shape.height {
                    let down = row / side;
                    let cells = to.row_mut(first / LANES, row).chunks_mut(side);
                    for (cell, pixels) in cells.enumerate() {
                        let at = (down * across + cell) * shape.channels + first;
                        let value = match cell < across && down < shape.height / side {
                            true => load::<V>(from, at).mul(shares),
                            false => V::zero(),
                        };
                        for pixel in pixels {
                            value.store(&mut pixel.0);
                        }
                    }
                }
            }
        });
    }

    /// The sum of the products of their values.
    pub(crate) fn dot_maps(self, a: &Maps, b: &Maps) -> f32 {
        vectorised!(self, |V| {
            let mut total = V::zero();
            for plane in 0..a.planes() {
                for row in 0..a.shape().height {
                    let mut sum = V::zero();
                    for (a, b) in a.row(plane, row).iter().zip(b.row(plane, row)) {
                        sum = V::load(&a.0).mul_add(V::load(&b.0), sum);
                    }
                    total = total.add(sum);
                }
            }
            total.sum()
        })
    }
}
