//! The 3 × 3 convolution of one image, and the gradient of its weights.
//!
//! Down the image it follows [Winograd's rule](super::winograd). What is left for each band is a
//! convolution of three taps across.

#![allow(unsafe_code, reason = "the inner loops have no room for bounds checks")]
#![allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]

use std::ops::Range;

use super::InstructionSet;
use super::bands::{Bands, RUN};
use super::filters::Filters;
use super::maps::Maps;
use super::vector::{LANES, Vector};
use super::winograd::{self, BANDS, SIDE};

/// The pixels whose values and gradients stay in the first-level cache for a plane's channels.
const PIXELS_AT_ONCE: usize = 144;

impl InstructionSet {
    pub(crate) fn convolve(
        self,
        input: &Maps,
        filters: &Filters,
        output: &mut Maps,
        [from, to]: &mut [Bands; 2],
    ) {
        check_shapes(input, filters, output);
        to.reshape(output.shape());
        vectorised!(self, |V| from.split::<V, BANDS>(&winograd::INPUTS, input));
        vectorised!(self, |V| {
            for band in 0..BANDS {
                let mut plane = 0;
                while plane < to.planes() {
                    let part = Part { band, plane };
                    // SAFETY: the shapes fit, and each arm takes at most the planes that are left.
                    plane += unsafe {
                        match V::MANY_REGISTERS && plane + 1 < to.planes() {
                            true => part.fill::<V, 2>(from, filters, to),
                            false => part.fill::<V, 1>(from, filters, to),
                        }
                    };
                }
            }
        });
        vectorised!(self, |V| to.join::<V>(output));
    }

    /// Adds the gradient of the filters to `sum`, given that of the output.
    pub(crate) fn add_filter_gradient(
        self,
        input: &Maps,
        gradient: &Maps,
        sum: &mut Filters,
        [values, gradients]: &mut [Bands; 2],
    ) {
        check_shapes(input, sum, gradient);
        vectorised!(self, |V| {
            values.split::<V, BANDS>(&winograd::INPUTS, input);
            gradients.split::<V, { winograd::GROUP }>(&winograd::OUTPUT_GRADIENTS, gradient);
        });
        let (bands, places) = ([&*values, &*gradients], values.places());
        let at_once = places.div_ceil(places.div_ceil(PIXELS_AT_ONCE));
        vectorised!(self, |V| {
            for band in 0..BANDS {
                for first in (0..places).step_by(at_once) {
                    let mut plane = 0;
                    while plane < gradients.planes() {
                        let part = Part { band, plane };
                        let places = first..places.min(first + at_once);
                        // SAFETY: as in `convolve`, and the places exist.
                        plane += unsafe {
                            match V::MANY_REGISTERS && plane + 1 < gradients.planes() {
                                true => part.correlate::<V, 2>(bands, places, sum),
                                false => part.correlate::<V, 1>(bands, places, sum),
                            }
                        };
                    }
                }
            }
        });
    }
}

fn check_shapes(input: &Maps, filters: &Filters, output: &Maps) {
    let (from, to) = (input.shape(), output.shape());
    assert_eq!(
        (from.height, from.width, [from.channels, to.channels]),
        (to.height, to.width, filters.channels())
    );
}

/// A band, and the first of `N` planes of its output.
///
/// Its methods are sound if the bands have one size, the filters have their channels, and those
/// planes exist.
#[derive(Clone, Copy)]
struct Part {
    band: usize,
    plane: usize,
}

impl Part {
    /// Computes the planes, and returns `N`.
    ///
    /// # Safety
    /// See [`Part`].
    #[inline(always)]
    unsafe fn fill<V: Vector, const N: usize>(
        self,
        input: &Bands,
        filters: &Filters,
        output: &mut Bands,
    ) -> usize {
        let mut first = 0;
        while first < input.places() {
            // SAFETY: a plane has room for its places in whole runs, and a half run comes last
            // or after half runs alone.
            first += unsafe {
                match V::MANY_REGISTERS && input.places() - first > RUN / 2 {
                    true => self.fill_run::<V, RUN, N>(input, filters, first, output),
                    false => self.fill_run::<V, { RUN / 2 }, N>(input, filters, first, output),
                }
            };
        }
        N
    }

    /// Computes `M` pixels from place `first` on, and returns `M`.
    ///
    /// # Safety
    /// See [`Part`]. A plane must have room for the pixels.
    #[inline(always)]
    unsafe fn fill_run<V: Vector, const M: usize, const N: usize>(
        self,
        input: &Bands,
        filters: &Filters,
        first: usize,
        output: &mut Bands,
    ) -> usize {
        let (channels, length) = (input.channels(), input.plane_length());
        let left_neighbours = input.band(self.band).wrapping_sub(LANES);
        let mut weights = filters.starting_at(self.band, self.plane).as_ptr();
        let mut sums = [[V::zero(); N]; M];
        for tap in 0..SIDE {
            for plane in 0..input.planes() {
                let pixels = left_neighbours.wrapping_add((plane * length + first + tap) * LANES);
                for lane in 0..LANES.min(channels - plane * LANES) {
                    let mut vectors = [V::zero(); N];
                    for vector in 0..N {
                        // SAFETY: a filter has a vector for each tap and channel.
                        vectors[vector] =
                            V::load(unsafe { &(*weights.add(vector * filters.length())).0 });
                    }
                    weights = weights.wrapping_add(1);
                    for pixel in 0..M {
                        // SAFETY: a plane has room for the neighbours of these pixels.
                        let value = V::splat(unsafe { *pixels.add(pixel * LANES + lane) });
                        for vector in 0..N {
                            sums[pixel][vector] =
                                value.mul_add(vectors[vector], sums[pixel][vector]);
                        }
                    }
                }
            }
        }
        let to = output.band_mut(self.band);
        for vector in 0..N {
            let place = (self.plane + vector) * length + first;
            for pixel in 0..M {
                // SAFETY: the output's planes are laid out like the input's.
                sums[pixel][vector].store(unsafe { &mut *to.add((place + pixel) * LANES).cast() });
            }
        }
        M
    }

    /// Adds the terms of `places` to the gradient of the planes' filters, and returns `N`.
    ///
    /// # Safety
    /// See [`Part`]. The places must exist.
    #[inline(always)]
    unsafe fn correlate<V: Vector, const N: usize>(
        self,
        bands: [&Bands; 2],
        places: Range<usize>,
        sum: &mut Filters,
    ) -> usize {
        let (mut first, channels) = (0, bands[0].channels());
        while first < channels {
            let places = places.clone();
            // SAFETY: each arm takes at most the channels that are left, and the counts only fall.
            first += unsafe {
                match channels - first {
                    4.. if V::MANY_REGISTERS => {
                        self.of_channels::<V, 4, N>(bands, places, first, sum)
                    }
                    2.. => self.of_channels::<V, 2, N>(bands, places, first, sum),
                    _ => self.of_channels::<V, 1, N>(bands, places, first, sum),
                }
            };
        }
        N
    }

    /// [`Self::correlate`] for `C` input channels from `first` on. It returns `C`.
    ///
    /// # Safety
    /// As there, and those channels must exist in one plane.
    #[inline(always)]
    unsafe fn of_channels<V: Vector, const C: usize, const N: usize>(
        self,
        [input, gradient]: [&Bands; 2],
        places: Range<usize>,
        first: usize,
        sum: &mut Filters,
    ) -> usize {
        let (channels, length) = (input.channels(), input.plane_length());
        let gradients = (gradient.band(self.band)).wrapping_add(self.plane * length * LANES);
        let left_neighbours = (input.band(self.band).wrapping_sub(LANES))
            .wrapping_add(first / LANES * length * LANES + first % LANES);
        let mut sums = [[[V::zero(); N]; C]; SIDE];
        for place in places {
            let mut vectors = [V::zero(); N];
            for vector in 0..N {
                let at = (vector * length + place) * LANES;
                // SAFETY: the caller keeps this plane and place inside `gradient`.
                vectors[vector] = V::load(unsafe { &*gradients.add(at).cast() });
            }
            for tap in 0..SIDE {
                for channel in 0..C {
                    let at = (place + tap) * LANES + channel;
                    // SAFETY: a plane has room for every place's neighbours. Volatile, so that
                    // the compiler cannot carry values to the next place in registers, which the
                    // sums need.
                    let value = V::splat(unsafe { left_neighbours.add(at).read_volatile() });
                    let sums = &mut sums[tap][channel];
                    for vector in 0..N {
                        sums[vector] = value.mul_add(vectors[vector], sums[vector]);
                    }
                }
            }
        }
        let filters = sum.starting_at_mut(self.band, self.plane);
        for vector in 0..N {
            for tap in 0..SIDE {
                let to = &mut filters[(vector * SIDE + tap) * channels + first..][..C];
                for channel in 0..C {
                    let to = &mut to[channel].0;
                    sums[tap][channel][vector].add(V::load(to)).store(to);
                }
            }
        }
        C
    }
}
