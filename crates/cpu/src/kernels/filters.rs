//! A convolution's weights after [Winograd's transform](super::winograd).
//!
//! Plain weights have a column for each output channel. Their rows run over the kernel's taps and
//! the input channels, the latter fastest.

#![allow(
    clippy::needless_range_loop,
    reason = "fixed ranges unroll into registers"
)]

use super::InstructionSet;
use super::panels::Panels;
use super::vector::Vector;
use super::winograd::{self, POINTS, SIDE, SPAN, on_both_axes};

/// The pixels under the kernel.
pub(crate) const TAPS: usize = SIDE * SIDE;

/// Weights, or their gradient. Each point has a matrix with a row for each input channel and a
/// column for each output channel.
pub(crate) struct Filters {
    /// The matrices, one below another.
    values: Panels,
    inputs: usize,
}

impl Filters {
    pub(crate) fn zeros(inputs: usize, outputs: usize) -> Self {
        let values = Panels::zeros(first_row(POINTS, inputs), outputs);
        Self { values, inputs }
    }

    /// The input and output channels.
    pub(super) fn channels(&self) -> [usize; 2] {
        [self.inputs, self.values.columns()]
    }

    /// Where a panel of a point's matrix starts, counted in values.
    #[inline(always)]
    pub(super) fn start(&self, point: usize, panel: usize) -> usize {
        self.values.start(first_row(point, self.inputs), panel)
    }

    pub(super) fn as_ptr(&self) -> *const f32 {
        self.values.as_ptr()
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut f32 {
        self.values.as_mut_ptr()
    }

    fn check(&self, weights: &Panels) {
        assert_eq!(
            (weights.rows(), weights.columns()),
            (TAPS * self.inputs, self.values.columns())
        );
    }
}

/// An odd distance keeps the points of one weight out of each other's cache sets.
#[inline(always)]
fn first_row(point: usize, inputs: usize) -> usize {
    point * (inputs | 1)
}

impl InstructionSet {
    /// Makes `filters` those of the plain `weights`.
    pub(crate) fn prepare_filters(self, weights: &Panels, filters: &mut Filters) {
        filters.check(weights);
        let inputs = filters.inputs;
        vectorised!(self, |V| {
            for panel in 0..weights.panels() {
                let (from, to) = (weights.panel(panel), filters.values.panel_mut(panel));
                for input in 0..inputs {
                    for at in 0..weights.vectors_in(panel) {
                        on_both_axes!(
                            winograd::filter, SIDE => SPAN,
                            |row, column| V::load(&from[(row * SIDE + column) * inputs + input].0[at]),
                            |value| value.store(&mut to[first_row(row * SPAN + column, inputs) + input].0[at]),
                        );
                    }
                }
            }
        });
    }

    /// Writes the gradient of the plain `weights`, given that of their filters, which it clears.
    pub(crate) fn take_filter_gradient(self, gradient: &mut Filters, weights: &mut Panels) {
        gradient.check(weights);
        let inputs = gradient.inputs;
        vectorised!(self, |V| {
            for panel in 0..weights.panels() {
                let vectors = weights.vectors_in(panel);
                let (from, to) = (gradient.values.panel_mut(panel), weights.panel_mut(panel));
                for input in 0..inputs {
                    for at in 0..vectors {
                        on_both_axes!(
                            winograd::filter_gradient, SPAN => SIDE,
                            |row, column| {
                                let line = &mut from[first_row(row * SPAN + column, inputs) + input];
                                V::load(&std::mem::take(&mut line.0[at]))
                            },
                            |value| value.store(&mut to[(row * SIDE + column) * inputs + input].0[at]),
                        );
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
