//! The 3 × 3 convolution of some images, and the gradient of its weights.
//!
//! [Winograd's rule](super::winograd) turns each into a matrix product at each of 36 points, with
//! a row of one operand for each patch.

#![allow(unsafe_code, reason = "the inner loops have no room for bounds checks")]

use std::ops::Range;

use genboost_boost::Shape;

use super::InstructionSet;
use super::filters::Filters;
use super::maps::Maps;
use super::panels::{PANEL, vectors_in};
use super::patches::{self, Patches, SLOTS};
use super::tile::{Tile, Walk, Write};
use super::winograd::POINTS;

/// The most patches in one product. More of them read the filters less often, and fewer stay in
/// the second-level cache.
const PATCHES_AT_ONCE: usize = 64;

/// The images of `shape` to convolve together, so that small ones share the reading of the filters.
pub(crate) fn images_at_once(shape: Shape) -> usize {
    (PATCHES_AT_ONCE / patches::count(shape).max(1)).max(1)
}

/// Patches times filters.
struct Forward;

impl Walk for Forward {
    const TRANSPOSED: bool = false;
    const A: usize = SLOTS * PANEL;
    const RESULT: usize = SLOTS * PANEL;
}

/// Transposed patches times patches.
struct Backward;

impl Walk for Backward {
    const TRANSPOSED: bool = true;
    const A: usize = SLOTS * PANEL;
    const B: usize = SLOTS * PANEL;
}

impl InstructionSet {
    pub(crate) fn convolve(
        self,
        inputs: &[Maps],
        filters: &Filters,
        outputs: &mut [Maps],
        [patches, _]: &mut [Patches; 2],
    ) {
        let [from, to] = check_shapes(inputs, filters, outputs);
        for block in blocks(inputs) {
            let rows = block.len();
            patches.cover(inputs[0].shape(), block, from.max(to));
            vectorised!(self, |V| patches.load_inputs::<V>(inputs));
            let (start, stride) = (patches.as_mut_ptr(), patches.panel_stride());
            let write = Write {
                to: start,
                adds: false,
            };
            vectorised!(self, |V| {
                for point in 0..POINTS {
                    for panel in 0..to.div_ceil(PANEL) {
                        let tile = Tile {
                            a: start.wrapping_add((point + 1) * PANEL),
                            a_stride: stride,
                            b: filters.as_ptr().wrapping_add(filters.start(point, panel)),
                            terms: from,
                            at: panel * stride + point * PANEL,
                        };
                        // SAFETY: `patches` has these rows and the channels of both sides, and
                        // `filters` a matrix of those channels at each point.
                        unsafe {
                            tile.column::<V, Forward>(rows, vectors_in(to, panel), write, || ())
                        };
                    }
                }
            });
            vectorised!(self, |V| patches.store_outputs::<V>(outputs));
        }
    }

    /// Adds the gradient of the filters to `sum`, given the `gradients` of the outputs.
    pub(crate) fn add_filter_gradient(
        self,
        inputs: &[Maps],
        gradients: &[Maps],
        sum: &mut Filters,
        [values, slopes]: &mut [Patches; 2],
    ) {
        let [from, to] = check_shapes(inputs, sum, gradients);
        for block in blocks(inputs) {
            let terms = block.len();
            values.cover(inputs[0].shape(), block.clone(), from);
            slopes.cover(inputs[0].shape(), block, to);
            vectorised!(self, |V| values.load_inputs::<V>(inputs));
            vectorised!(self, |V| slopes.load_gradients::<V>(gradients));
            let (a, b, stride) = (
                values.as_mut_ptr(),
                slopes.as_mut_ptr(),
                values.panel_stride(),
            );
            let add = Write {
                to: sum.as_mut_ptr(),
                adds: true,
            };
            vectorised!(self, |V| {
                for point in 0..POINTS {
                    for panel in 0..to.div_ceil(PANEL) {
                        let tile = Tile {
                            a: a.wrapping_add((point + 1) * PANEL),
                            a_stride: stride,
                            b: b.wrapping_add(panel * stride + (point + 1) * PANEL),
                            terms,
                            at: sum.start(point, panel),
                        };
                        // SAFETY: both operands have these patches and their own channels, and
                        // `sum` a matrix of those channels at each point.
                        unsafe {
                            tile.column::<V, Backward>(from, vectors_in(to, panel), add, || ())
                        };
                    }
                }
            });
        }
    }
}

/// Returns the input and output channels.
fn check_shapes(inputs: &[Maps], filters: &Filters, outputs: &[Maps]) -> [usize; 2] {
    assert_eq!(inputs.len(), outputs.len());
    for (images, channels) in [inputs, outputs].into_iter().zip(filters.channels()) {
        for image in images {
            let Shape { height, width, .. } = inputs[0].shape();
            assert_eq!(image.shape(), Shape::new(height, width, channels));
        }
    }
    filters.channels()
}

/// Cuts the patches of `images` into even blocks.
fn blocks(images: &[Maps]) -> impl Iterator<Item = Range<usize>> + use<> {
    let patches: usize = (images.iter().map(|image| patches::count(image.shape()))).sum();
    let blocks = patches.div_ceil(PATCHES_AT_ONCE);
    (0..blocks).map(move |block| patches * block / blocks..patches * (block + 1) / blocks)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::kernels::{Combine, Image, Panels, TAPS, reverse_weights};

    /// As a share of the largest value.
    const TOLERANCE: f64 = 5e-6;

    #[track_caller]
    fn assert_close(got: &[f32], expected: &[f64]) {
        let largest = expected
            .iter()
            .fold(0.0, |largest, value| value.abs().max(largest));
        for (&got, expected) in got.iter().zip(expected) {
            let gap = (f64::from(got) - expected).abs() / largest;
            assert!(gap < TOLERANCE, "{gap}");
        }
    }

    /// The pixel that each tap of each pixel reads, where there is one.
    fn neighbours(images: usize, height: usize, width: usize) -> Vec<[usize; 3]> {
        let all = (0..images * height * width * TAPS).map(|at| (at / TAPS, at % TAPS));
        Vec::from_iter(all.filter_map(|(pixel, tap)| {
            let row = (pixel / width % height + tap / 3).wrapping_sub(1);
            let column = (pixel % width + tap % 3).wrapping_sub(1);
            (row < height && column < width)
                .then(|| [pixel, tap, pixel + tap / 3 * width + tap % 3 - width - 1])
        }))
    }

    #[test]
    fn all_three_products_follow_the_definition() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        // Blocks that cut through images, several panels on either side, and a lone pixel.
        for (images, height, width, from, to) in [
            (5, 13, 18, 3, 19),
            (2, 6, 5, 130, 70),
            (1, 33, 32, 64, 80),
            (3, 1, 1, 1, 1),
        ] {
            let mut random =
                |count| Vec::from_iter((0..count).map(|_| rng.gen_range(-1.0..1.0_f32)));
            let pixels = images * height * width;
            let (x, slopes, w) = (
                random(pixels * from),
                random(pixels * to),
                random(TAPS * from * to),
            );
            let [mut y, mut x_slopes, mut w_slopes] =
                [&slopes, &x, &w].map(|like| vec![0.0; like.len()]);
            for [pixel, tap, read] in neighbours(images, height, width) {
                for (i, o) in (0..from * to).map(|at| (at / to, at % to)) {
                    let (at_x, at_y, at_w) =
                        (read * from + i, pixel * to + o, (tap * from + i) * to + o);
                    y[at_y] += f64::from(x[at_x]) * f64::from(w[at_w]);
                    x_slopes[at_x] += f64::from(slopes[at_y]) * f64::from(w[at_w]);
                    w_slopes[at_w] += f64::from(slopes[at_y]) * f64::from(x[at_x]);
                }
            }
            for set in InstructionSet::available() {
                let maps = |values: &[f32], channels| {
                    let shape = Shape::new(height, width, channels);
                    Vec::from_iter(values.chunks(shape.values()).map(|values| {
                        let mut maps = Maps::default();
                        maps.reshape(shape);
                        set.gather_image(Image { values, shape }, Combine::Replace(1.0), &mut maps);
                        maps
                    }))
                };
                let convolved = |inputs: &[Maps], weights: &Panels, like: &[f32]| {
                    let mut filters = Filters::zeros(weights.rows() / TAPS, weights.columns());
                    set.prepare_filters(weights, &mut filters);
                    let (mut outputs, mut plain) = (maps(like, weights.columns()), like.to_vec());
                    set.convolve(inputs, &filters, &mut outputs, &mut Default::default());
                    for (maps, plain) in outputs.iter().zip(plain.chunks_mut(like.len() / images)) {
                        set.average(maps, 1, plain);
                    }
                    plain
                };
                let (inputs, gradients) = (maps(&x, from), maps(&slopes, to));
                let mut weights = Panels::from_fn(TAPS * from, to, |row, o| w[row * to + o]);
                assert_close(&convolved(&inputs, &weights, &slopes), &y);

                let mut reversed = Panels::zeros(TAPS * to, from);
                reverse_weights(&weights, &mut reversed);
                assert_close(&convolved(&gradients, &reversed, &x), &x_slopes);

                let mut sum = Filters::zeros(from, to);
                set.add_filter_gradient(&inputs, &gradients, &mut sum, &mut Default::default());
                set.take_filter_gradient(&mut sum, &mut weights);
                let got = Vec::from_iter((0..w.len()).map(|at| weights.get(at / to, at % to)));
                assert_close(&got, &w_slopes);
            }
        }
    }
}
