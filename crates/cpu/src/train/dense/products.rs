//! A block's three matrix products, in f32 or in bf16.

use crate::kernels::{Bf16Products, InstructionSet, Lookahead, Panels, Parameter, Update};
use crate::train::setup::Setup;
use crate::wiring::DenseBranch;

/// The units, and the inputs, from which a block repays rounding its factors to bf16.
pub(crate) const WIDE: usize = 512;

/// The share of nonzero values in a gradient below which skipping the others in f32 is faster
/// than taking them all in bf16.
const BREAK_EVEN: f32 = 0.3;

/// Weights and `linear` have a row for each unit, and the input a row for each example.
pub(super) struct Products {
    set: InstructionSet,
    bf16: Option<Bf16Products>,
    input_turned: Panels,
    linear_turned: Panels,
    /// Only in a block that reads the table, whose columns may be mostly zeros.
    weights_turned: Option<Panels>,
}

impl Products {
    /// For so many `units` of `branch`.
    pub(super) fn new(setup: &Setup, branch: &DenseBranch, units: usize) -> Self {
        let (set, batch) = (setup.set, setup.padded_batch);
        let (all_units, inputs) = branch.block.weight.dim();
        let reads_table = *branch.layers.end() == 0;
        // The table's own values keep all their digits.
        let rounds = setup.bf16 && !reads_table && all_units.min(inputs) >= WIDE;
        Self {
            set,
            bf16: rounds.then(|| Bf16Products::new(set, units, inputs, batch)),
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
        let set = self.set;
        match (&mut self.bf16, &mut self.weights_turned) {
            (Some(bf16), _) => bf16.forward([weights, input], linear, ahead),
            // This way and the next agree to the last bit.
            (_, Some(turned)) if set.repays_turning(input, weights) => {
                set.transpose(weights, turned);
                set.multiply_sparse(input, turned, &mut self.linear_turned, ahead);
                set.transpose(&self.linear_turned, linear);
            }
            _ => {
                set.transpose(input, &mut self.input_turned);
                set.multiply(weights, &self.input_turned, linear, ahead);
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
        if let Some(bf16) = self.bf16_for(gradient) {
            return bf16.backward([gradient, weights], input_gradient, ahead);
        }
        let turned = &mut self.linear_turned;
        (self.set).multiply_sparse_transposed(gradient, turned, weights, input_gradient, ahead);
    }

    /// Updates `weights`, whose gradient is `gradient · input`.
    pub(super) fn descend(
        &mut self,
        weights: &mut Parameter,
        update: Update,
        [gradient, input]: [&Panels; 2],
        ahead: &mut Lookahead,
    ) {
        match self.bf16_for(gradient) {
            Some(bf16) => bf16.descend(weights, update, [gradient, input], ahead),
            None => self.set.descend(weights, update, [gradient, input], ahead),
        }
    }

    fn bf16_for(&mut self, gradient: &Panels) -> Option<&mut Bf16Products> {
        (self.bf16.as_mut()).filter(|_| !self.set.is_sparser(gradient, BREAK_EVEN))
    }
}
