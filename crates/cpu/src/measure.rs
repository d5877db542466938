//! The kernels on their own, for this repository's benchmarks. It may change in any release.

use crate::kernels::{InstructionSet, Lookahead, Panels};

/// Runs `rounds` of multiply-adds that touch no memory, and returns how many there were in all.
pub fn multiply_adds(set: InstructionSet, rounds: u64) -> u64 {
    set.multiply_adds(rounds)
}

/// A matrix product whose operands are already laid out, as they are in a training step.
pub struct Product {
    set: InstructionSet,
    operands: [Panels; 2],
    result: Panels,
}

impl Product {
    /// `rows × terms` values times `terms × columns`.
    pub fn new(set: InstructionSet, [rows, terms, columns]: [usize; 3]) -> Self {
        let filled = |rows, columns| Panels::from_fn(rows, columns, |_, _| 0.5);
        Self {
            set,
            operands: [filled(rows, terms), filled(terms, columns)],
            result: Panels::zeros(rows, columns),
        }
    }

    /// Computes it, and returns its first value.
    pub fn run(&mut self) -> f32 {
        let [a, b] = &self.operands;
        self.set
            .multiply(a, b, &mut self.result, &mut Lookahead::default());
        self.result.get(0, 0)
    }
}
