//! Convolution and pooling in plain ndarray.
//!
//! Images come and go with one row for each pixel, image after image, and a column for each channel.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, s};

use crate::network::Conv;
use crate::shape::Shape;

/// The 3 × 3 convolution of images of the height and width of `shape`.
pub(crate) fn convolve(images: ArrayView2<f32>, shape: Shape, weight: &Array2<f32>) -> Array2<f32> {
    let (height, width, channels) = (shape.height, shape.width, images.ncols());
    let mut output = Array2::zeros((images.nrows(), weight.nrows()));
    // The parts of a patch that lie outside the image are never written, so they stay zero.
    let mut patches = Array2::zeros((shape.pixels(), Conv::TAPS * channels));
    let inputs = images.axis_chunks_iter(Axis(0), shape.pixels());
    for (image, mut result) in inputs.zip(output.axis_chunks_iter_mut(Axis(0), shape.pixels())) {
        for tap in 0..Conv::TAPS {
            let (down, right) = (tap / 3, tap % 3);
            let inside = |offset: usize, length: usize| {
                usize::from(offset == 0)..length - usize::from(offset == 2)
            };
            let columns = inside(right, width);
            for row in inside(down, height) {
                let to = row * width + columns.start;
                let from = (row + down - 1) * width + columns.start + right - 1;
                patches
                    .slice_mut(s![
                        to..to + columns.len(),
                        tap * channels..(tap + 1) * channels
                    ])
                    .assign(&image.slice(s![from..from + columns.len(), ..]));
            }
        }
        general_mat_mul(1.0, &patches, &weight.t(), 0.0, &mut result);
    }
    output
}

pub(crate) fn max_pool(images: ArrayView2<f32>, shape: Shape) -> Array2<f32> {
    pool(
        images,
        shape,
        shape.halved(),
        2,
        f32::NEG_INFINITY,
        |mut cell, pixel| {
            cell.zip_mut_with(&pixel, |largest, &value| *largest = largest.max(value));
        },
    )
}

pub(crate) fn average_pool(images: ArrayView2<f32>, shape: Shape, side: usize) -> Array2<f32> {
    let share = 1.0 / (side * side) as f32;
    pool(
        images,
        shape,
        shape.averaged(side),
        side,
        0.0,
        |mut cell, pixel| cell.scaled_add(share, &pixel),
    )
}

/// Merges each pixel into the cell of `pooled` whose square of `side` covers it, if there is one.
fn pool(
    images: ArrayView2<f32>,
    shape: Shape,
    pooled: Shape,
    side: usize,
    start: f32,
    merge: impl Fn(ArrayViewMut1<f32>, ArrayView1<f32>),
) -> Array2<f32> {
    let count = images.nrows() / shape.pixels();
    let mut output = Array2::from_elem((count * pooled.pixels(), images.ncols()), start);
    for (index, pixel) in images.outer_iter().enumerate() {
        let (image, place) = (index / shape.pixels(), index % shape.pixels());
        let (row, column) = (place / shape.width / side, place % shape.width / side);
        if row < pooled.height && column < pooled.width {
            merge(
                output.row_mut(image * pooled.pixels() + row * pooled.width + column),
                pixel,
            );
        }
    }
    output
}
