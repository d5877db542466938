//! The 3 × 3 convolution of one image, and the gradient of its weights.
//!
//! Weights have a column for each output channel. Their rows run over the kernel's taps and the
//! input channels, the latter fastest.

#![allow(unsafe_code, reason = "the inner loops have no room for bounds checks")]
#![allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]

use std::ops::Range;

use super::InstructionSet;
use super::maps::{Maps, RUN};
use super::panels::{PANEL, Panels, VECTORS};
use super::vector::{LANES, Vector};

const SIDE: usize = 3;
/// The pixels under the kernel.
pub(crate) const TAPS: usize = SIDE * SIDE;

/// The pixels whose values and gradients stay in the first-level cache for a plane's channels.
const PIXELS_AT_ONCE: usize = 96;

impl InstructionSet {
    pub(crate) fn convolve(self, input: &Maps, weights: &Panels, output: &mut Maps) {
        check_shapes(input, weights, output);
        vectorised!(self, |V| {
            let mut plane = 0;
            while plane < output.planes() {
                // SAFETY: the shapes fit, and each arm takes at most the planes that are left.
                plane += unsafe {
                    match (V::MANY_REGISTERS, output.planes() - plane) {
                        (true, 2..) => fill_planes::<V, RUN, 2>(input, weights, plane, output),
                        (true, _) => fill_planes::<V, RUN, 1>(input, weights, plane, output),
                        _ => fill_planes::<V, { RUN / 2 }, 1>(input, weights, plane, output),
                    }
                };
            }
        });
    }

    /// Adds the gradient of the weights to `sum`, given that of the output. The margin of
    /// `gradient` must be zero.
    pub(crate) fn add_weight_gradient(self, input: &Maps, gradient: &Maps, sum: &mut Panels) {
        check_shapes(input, sum, gradient);
        let places = input.shape().height * input.pitch();
        let at_once = places.div_ceil(places.div_ceil(PIXELS_AT_ONCE));
        let maps = [input, gradient];
        vectorised!(self, |V| {
            for first in (0..places).step_by(at_once) {
                let mut plane = 0;
                while plane < gradient.planes() {
                    let places = first..places.min(first + at_once);
                    // SAFETY: as in `convolve`, and the places lie within the span.
                    plane += unsafe {
                        match (V::MANY_REGISTERS, gradient.planes() - plane) {
                            (true, 2..) => correlate::<V, TAPS, 2>(maps, places, plane, sum),
                            (true, _) => correlate::<V, TAPS, 1>(maps, places, plane, sum),
                            _ => correlate::<V, SIDE, 1>(maps, places, plane, sum),
                        }
                    };
                }
            }
        });
    }
}

/// Writes the weights whose convolution takes the output's gradient to the input's.
pub(crate) fn reverse_weights(weights: &Panels, reversed: &mut Panels) {
    let (inputs, outputs) = (reversed.columns(), weights.columns());
    for tap in 0..TAPS {
        for input in 0..inputs {
            for output in 0..outputs {
                let weight = weights.get(tap * inputs + input, output);
                reversed.set((TAPS - 1 - tap) * outputs + output, input, weight);
            }
        }
    }
}

fn check_shapes(input: &Maps, weights: &Panels, output: &Maps) {
    let (from, to) = (input.shape(), output.shape());
    assert_eq!(
        (from.height, from.width, TAPS * from.channels, to.channels),
        (to.height, to.width, weights.rows(), weights.columns())
    );
}

/// Where row 0 of the weights has its vector for an output `plane`.
#[inline(always)]
fn column_start(weights: &Panels, plane: usize) -> usize {
    plane / VECTORS * weights.height() * PANEL + plane % VECTORS * LANES
}

/// Computes `N` planes of the output, `M` pixels at a time, and returns `N`.
///
/// # Safety
/// The shapes must fit, `M` must divide [`RUN`], and the planes must exist and lie in one panel.
#[inline(always)]
unsafe fn fill_planes<V: Vector, const M: usize, const N: usize>(
    input: &Maps,
    weights: &Panels,
    first_plane: usize,
    output: &mut Maps,
) -> usize {
    let (channels, pitch, length) = (input.shape().channels, input.pitch(), input.plane_length());
    let (from, to) = (input.as_ptr(), output.as_mut_ptr());
    let column = (weights.as_ptr()).wrapping_add(column_start(weights, first_plane));
    for first in (0..input.span()).step_by(M) {
        let mut sums = [[V::zero(); N]; M];
        let mut weight_row = column;
        for tap in 0..TAPS {
            let place = first + tap / SIDE * pitch + tap % SIDE;
            for plane in 0..input.planes() {
                let pixels = from.wrapping_add((plane * length + place) * LANES);
                for lane in 0..LANES.min(channels - plane * LANES) {
                    let mut vectors = [V::zero(); N];
                    for vector in 0..N {
                        // SAFETY: there is a row of weights for each tap and channel.
                        vectors[vector] =
                            V::load(unsafe { &*weight_row.add(vector * LANES).cast() });
                    }
                    weight_row = weight_row.wrapping_add(PANEL);
                    for pixel in 0..M {
                        // SAFETY: the margin holds the neighbours of every place in the span.
                        let value = V::splat(unsafe { *pixels.add(pixel * LANES + lane) });
                        for vector in 0..N {
                            sums[pixel][vector] =
                                value.mul_add(vectors[vector], sums[pixel][vector]);
                        }
                    }
                }
            }
        }
        for vector in 0..N {
            let place = (first_plane + vector) * length + input.origin() + first;
            for pixel in 0..M {
                // SAFETY: the output's planes are laid out like the input's.
                sums[pixel][vector].store(unsafe { &mut *to.add((place + pixel) * LANES).cast() });
            }
        }
    }
    N
}

/// Adds the terms of `places` to the weights' gradient for `N` output planes, `T` taps at a
/// time, and returns `N`.
///
/// # Safety
/// The shapes must fit, `T` must be 3 or 9, the places must lie in the span, and the planes must
/// exist and lie in one panel.
#[inline(always)]
unsafe fn correlate<V: Vector, const T: usize, const N: usize>(
    [input, gradient]: [&Maps; 2],
    places: Range<usize>,
    first_plane: usize,
    sum: &mut Panels,
) -> usize {
    let (channels, pitch, length) = (input.shape().channels, input.pitch(), input.plane_length());
    let gradients =
        (gradient.as_ptr()).wrapping_add((first_plane * length + input.origin()) * LANES);
    for channel in 0..channels {
        for first_tap in (0..TAPS).step_by(T) {
            let corner = channel / LANES * length + first_tap / SIDE * pitch;
            let values = (input.as_ptr()).wrapping_add(corner * LANES + channel % LANES);
            let mut sums = [[V::zero(); N]; T];
            for place in places.clone() {
                let mut vectors = [V::zero(); N];
                for vector in 0..N {
                    let at = (vector * length + place) * LANES;
                    // SAFETY: the caller keeps this plane and place inside `gradient`.
                    vectors[vector] = V::load(unsafe { &*gradients.add(at).cast() });
                }
                for tap in 0..T {
                    let at = (place + tap / SIDE * pitch + tap % SIDE) * LANES;
                    // SAFETY: the margin holds the neighbours of every place in the span.
                    // Volatile, so that the compiler cannot carry values to the next place in
                    // registers, which the sums need.
                    let value = V::splat(unsafe { values.add(at).read_volatile() });
                    for vector in 0..N {
                        sums[tap][vector] = value.mul_add(vectors[vector], sums[tap][vector]);
                    }
                }
            }
            for tap in 0..T {
                for vector in 0..N {
                    let row = (first_tap + tap) * channels + channel;
                    let to = sum.lanes_mut(row, first_plane + vector);
                    sums[tap][vector].add(V::load(to)).store(to);
                }
            }
        }
    }
    N
}
