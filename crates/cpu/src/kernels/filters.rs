//! A convolution's weights after [Winograd's transform](super::winograd) of their columns.
//!
//! Plain weights have a column for each output channel. Their rows run over the kernel's taps and
//! the input channels, the latter fastest.

use super::InstructionSet;
use super::maps::{Pixel, ZEROS};
use super::panels::Panels;
use super::vector::{LANES, Vector};
use super::winograd::{self, BANDS, SIDE};

/// The pixels under the kernel.
pub(crate) const TAPS: usize = SIDE * SIDE;

/// Weights, or their gradient. For each band and each sixteen output channels there is a filter:
/// a vector for each of three taps across and each input channel, the latter fastest.
pub(crate) struct Filters {
    vectors: Vec<Pixel>,
    inputs: usize,
    outputs: usize,
}

impl Filters {
    pub(crate) fn zeros(inputs: usize, outputs: usize) -> Self {
        Self {
            vectors: vec![ZEROS; BANDS * outputs.div_ceil(LANES) * SIDE * inputs],
            inputs,
            outputs,
        }
    }

    /// The input and output channels.
    pub(super) fn channels(&self) -> [usize; 2] {
        [self.inputs, self.outputs]
    }

    #[inline(always)]
    fn planes(&self) -> usize {
        self.outputs.div_ceil(LANES)
    }

    /// The vectors in a filter.
    #[inline(always)]
    pub(super) fn length(&self) -> usize {
        SIDE * self.inputs
    }

    #[inline(always)]
    fn start(&self, band: usize, plane: usize) -> usize {
        (band * self.planes() + plane) * self.length()
    }

    /// The filters of a band, from that of an output `plane` on.
    #[inline(always)]
    pub(super) fn starting_at(&self, band: usize, plane: usize) -> &[Pixel] {
        &self.vectors[self.start(band, plane)..]
    }

    #[inline(always)]
    pub(super) fn starting_at_mut(&mut self, band: usize, plane: usize) -> &mut [Pixel] {
        let start = self.start(band, plane);
        &mut self.vectors[start..]
    }

    fn check(&self, weights: &Panels) {
        assert_eq!(
            (weights.rows(), weights.columns()),
            (TAPS * self.inputs, self.outputs)
        );
    }
}

impl InstructionSet {
    /// Makes `filters` those of the plain `weights`.
    pub(crate) fn prepare_filters(self, weights: &Panels, filters: &mut Filters) {
        filters.check(weights);
        let length = filters.length();
        vectorised!(self, |V| {
            for plane in 0..filters.planes() {
                for at in 0..length {
                    let mut taps = [V::zero(); SIDE];
                    for (down, tap) in taps.iter_mut().enumerate() {
                        *tap = V::load(weights.lanes(down * length + at, plane));
                    }
                    let bands = winograd::times(&winograd::FILTER, taps);
                    for (band, value) in bands.iter().enumerate() {
                        value.store(&mut filters.starting_at_mut(band, plane)[at].0);
                    }
                }
            }
        });
    }

    /// Adds to `sum` the gradient of the plain weights, given that of their filters, which it clears.
    pub(crate) fn take_filter_gradient(self, gradient: &mut Filters, sum: &mut Panels) {
        gradient.check(sum);
        let length = gradient.length();
        vectorised!(self, |V| {
            for plane in 0..gradient.planes() {
                for at in 0..length {
                    let mut bands = [V::zero(); BANDS];
                    for (band, value) in bands.iter_mut().enumerate() {
                        let vector = &mut gradient.starting_at_mut(band, plane)[at];
                        *value = V::load(&std::mem::replace(vector, ZEROS).0);
                    }
                    let taps = winograd::times(&winograd::FILTER_GRADIENT, bands);
                    for (down, tap) in taps.iter().enumerate() {
                        let to = sum.lanes_mut(down * length + at, plane);
                        tap.add(V::load(to)).store(to);
                    }
                }
            }
        });
    }
}

/// Writes the plain weights whose convolution takes the output's gradient to the input's.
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
