//! As many multiply-adds as the processor can do: the yardstick for the other kernels.

use std::hint::black_box;

use super::InstructionSet;
use super::vector::{LANES, Vector};

impl InstructionSet {
    pub(crate) fn multiply_adds(self, rounds: u64) -> u64 {
        vectorised!(self, |V| match V::MANY_REGISTERS {
            true => chains::<V, 16>(rounds),
            false => chains::<V, 6>(rounds),
        })
    }
}

/// Independent chains hide the instruction's latency.
#[inline(always)]
fn chains<V: Vector, const CHAINS: usize>(rounds: u64) -> u64 {
    let mut sums = [V::zero(); CHAINS];
    for sum in &mut sums {
        *sum = V::splat(black_box(1.0));
    }
    let half = V::splat(black_box(0.5));
    for _ in 0..rounds {
        for sum in &mut sums {
            *sum = sum.mul_add(half, half);
        }
    }
    for sum in sums {
        black_box(sum.sum());
    }
    rounds * (CHAINS * LANES) as u64
}
