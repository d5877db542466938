//! A block's three matrix products, in f32 or in bf16.

use crate::kernels::{Bf16Products, InstructionSet, Lookahead, Panels, Parameter, Update};
use crate::train::setup::Setup;
use crate::wiring::DenseBranch;

/// The units, and the inputs, from which a block repays rounding its factors to bf16.
pub(crate) const WIDE: usize = 256;

/// Weights and `linear` have a row for each unit, and the input a row for each example.
pub(super) enum Products {
    F32 {
        set: InstructionSet,
        input_turned: Panels,
        linear_turned: Panels,
        /// Only in a block that reads the table, whose columns may be mostly zeros.
        weights_turned: Option<Panels>,
    },
    Bf16(Bf16Products),
}

impl Products {
    /// For so many `units` of `branch`.
    pub(super) fn new(setup: &Setup, branch: &DenseBranch, units: usize) -> Self {
        let (set, batch) = (setup.set, setup.padded_batch);
        let (all_units, inputs) = branch.block.weight.dim();
        let reads_table = *branch.layers.end() == 0;
        // The table's own values keep all their digits.
        if setup.bf16 && !reads_table && all_units.min(inputs) >= WIDE {
            return Self::Bf16(Bf16Products::new(set, units, inputs, batch));
        }
        Self::F32 {
            set,
            input_turned: Panels::zeros(inputs, batch),
            linear_turned: Panels::zeros(batch, units),
            weights_turned: reads_table.then(|| Panels::zeros(inputs, units)),
        }
    }

    /// `linear = weights · inputᵀ`.
    pub(super) fn forward(
        &mut self,
        [weights, input]: [&Panels; 2],
        linear: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        match self {
            Self::Bf16(products) => products.forward([weights, input], linear, ahead),
            // This way and the next agree to the last bit.
            Self::F32 {
                set,
                linear_turned,
                weights_turned: Some(turned),
                ..
            } if set.repays_turning(input, weights) => {
                set.transpose(weights, turned);
                set.multiply_sparse(input, turned, linear_turned, ahead);
                set.transpose(linear_turned, linear);
            }
            Self::F32 {
                set, input_turned, ..
            } => {
                set.transpose(input, input_turned);
                set.multiply(weights, input_turned, linear, ahead);
            }
        }
    }

    /// `input_gradient = gradientᵀ · weights`, given the `gradient` of `linear`.
    pub(super) fn backward(
        &mut self,
        [gradient, weights]: [&Panels; 2],
        input_gradient: &mut Panels,
        ahead: &mut Lookahead,
    ) {
        match self {
            Self::Bf16(products) => products.backward([gradient, weights], input_gradient, ahead),
            Self::F32 {
                set, linear_turned, ..
            } => set.multiply_sparse_transposed(
                gradient,
                linear_turned,
                weights,
                input_gradient,
                ahead,
            ),
        }
    }

    /// Updates `weights`, whose gradient is the product of `factors`.
    pub(super) fn descend(
        &mut self,
        weights: &mut Parameter,
        update: Update,
        factors: [&Panels; 2],
        ahead: &mut Lookahead,
    ) {
        match self {
            Self::Bf16(products) => products.descend(weights, update, factors, ahead),
            Self::F32 { set, .. } => set.descend(weights, update, factors, ahead),
        }
    }
}
