//! Patches of images after [Winograd's transform](super::winograd).

#![allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]

use std::ops::Range;

use genboost_boost::Shape;

use super::maps::{Maps, Pixel, ZEROS};
use super::panels::{Line, Panels, VECTORS};
use super::vector::Vector;
use super::winograd::{self, PATCH, POINTS, SPAN, on_both_axes};

/// A patch has a line for each point, and a spare one. With it, each point's product can take
/// the place of the point before, which is no longer needed and still in the cache.
pub(super) const SLOTS: usize = POINTS + 1;

/// The patches that cover an image of `shape`.
pub(super) fn count(shape: Shape) -> usize {
    shape.height.div_ceil(PATCH) * shape.width.div_ceil(PATCH)
}

/// Where a patch starts.
#[derive(Clone, Copy)]
struct Corner {
    image: usize,
    top: usize,
    left: usize,
}

/// Some consecutive patches of a list of images, with a column for each channel. The transform of
/// an image fills the slots from 1 on, and a product those from 0.
#[derive(Default)]
pub(crate) struct Patches {
    corners: Vec<Corner>,
    values: Panels,
}

impl Patches {
    /// Stands for `patches` of images of the size of `shape`, with arbitrary values in `channels`
    /// columns. It allocates only to grow.
    pub(super) fn cover(&mut self, shape: Shape, patches: Range<usize>, channels: usize) {
        let (each, across) = (count(shape), shape.width.div_ceil(PATCH));
        self.values.reshape(patches.len() * SLOTS, channels);
        self.corners.clear();
        self.corners.extend(patches.map(|patch| Corner {
            image: patch / each,
            top: patch % each / across * PATCH,
            left: patch % across * PATCH,
        }));
    }

    /// The distance from a panel to the next.
    #[inline(always)]
    pub(super) fn panel_stride(&self) -> usize {
        self.values.start(0, 1)
    }

    #[inline(always)]
    pub(super) fn as_mut_ptr(&mut self) -> *mut f32 {
        self.values.as_mut_ptr()
    }

    /// Transforms the pixels that each patch reads.
    #[inline(always)]
    pub(super) fn load_inputs<V: Vector>(&mut self, images: &[Maps]) {
        for plane in 0..images[0].planes() {
            let patches = self.values.panel_mut(plane / VECTORS).as_chunks_mut().0;
            for (corner, slots) in self.corners.iter().zip(patches) {
                let slots: &mut [Line; SLOTS] = slots;
                let mut rows: [&[Pixel]; SPAN] = [&[]; SPAN];
                for row in 0..SPAN {
                    let at = (corner.top + row).wrapping_sub(1);
                    rows[row] = images[corner.image].row_or_none(plane, at);
                }
                let left = corner.left.wrapping_sub(1);
                on_both_axes!(
                    winograd::inputs, SPAN => SPAN,
                    |row, column| pixel::<V>(rows[row], left.wrapping_add(column)),
                    |value| value.store(&mut slots[1 + row * SPAN + column].0[plane % VECTORS]),
                );
            }
        }
    }

    /// Transforms the gradient of each patch's outputs.
    #[inline(always)]
    pub(super) fn load_gradients<V: Vector>(&mut self, images: &[Maps]) {
        for plane in 0..images[0].planes() {
            let patches = self.values.panel_mut(plane / VECTORS).as_chunks_mut().0;
            for (corner, slots) in self.corners.iter().zip(patches) {
                let slots: &mut [Line; SLOTS] = slots;
                let mut rows: [&[Pixel]; PATCH] = [&[]; PATCH];
                for row in 0..PATCH {
                    rows[row] = images[corner.image].row_or_none(plane, corner.top + row);
                }
                on_both_axes!(
                    winograd::output_gradients, PATCH => SPAN,
                    |row, column| pixel::<V>(rows[row], corner.left + column),
                    |value| value.store(&mut slots[1 + row * SPAN + column].0[plane % VECTORS]),
                );
            }
        }
    }

    /// Writes the pixels that the products stand for.
    #[inline(always)]
    pub(super) fn store_outputs<V: Vector>(&self, images: &mut [Maps]) {
        let Shape { height, width, .. } = images[0].shape();
        for plane in 0..images[0].planes() {
            let patches = self.values.panel(plane / VECTORS).as_chunks().0;
            for (&Corner { image, top, left }, slots) in self.corners.iter().zip(patches) {
                let slots: &[Line; SLOTS] = slots;
                let (rows, columns) = (PATCH.min(height - top), width - left);
                let pixels = &mut images[image].rows_mut(plane, top..top + rows)[left..];
                on_both_axes!(
                    winograd::outputs, SPAN => PATCH,
                    |row, column| V::load(&slots[row * SPAN + column].0[plane % VECTORS]),
                    |value| if row < rows && column < columns {
                        value.store(&mut pixels[row * width + column].0);
                    },
                );
            }
        }
    }
}

/// Zeros outside the image.
#[inline(always)]
fn pixel<V: Vector>(row: &[Pixel], column: usize) -> V {
    V::load(&row.get(column).unwrap_or(&ZEROS).0)
}
