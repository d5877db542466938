//! Vectors as arrays, which the compiler maps to the baseline instructions: NEON on Arm.

use super::vector::{LANES, Lanes, Vector};

#[derive(Clone, Copy)]
pub(super) struct Portable(Lanes);

/// Defines a method by what it does to one lane of each operand.
macro_rules! by_lane {
    ($name:ident, |$first:ident $(, $other:ident)*| $value:expr) => {
        #[inline(always)]
        fn $name(mut self $(, $other: Self)*) -> Self {
            for lane in 0..LANES {
                let $first = self.0[lane];
                $(let $other = $other.0[lane];)*
                self.0[lane] = $value;
            }
            self
        }
    };
}

impl Vector for Portable {
    const MANY_REGISTERS: bool = false;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn load(from: &Lanes) -> Self {
        Self(*from)
    }

    #[inline(always)]
    fn store(self, to: &mut Lanes) {
        *to = self.0;
    }

    by_lane!(add, |a, b| a + b);
    by_lane!(sub, |a, b| a - b);
    by_lane!(mul, |a, b| a * b);
    by_lane!(div, |a, b| a / b);
    by_lane!(sqrt, |a| a.sqrt());
    #[cfg(target_arch = "aarch64")]
    by_lane!(mul_add, |a, b, c| a.mul_add(b, c));
    // Without the instruction, `f32::mul_add` is a slow library call.
    #[cfg(not(target_arch = "aarch64"))]
    by_lane!(mul_add, |a, b, c| a * b + c);
    by_lane!(max, |a, b| if a > b { a } else { b });
    by_lane!(min, |a, b| if a < b { a } else { b });
    by_lane!(where_positive, |a, test| if test > 0.0 { a } else { 0.0 });
    by_lane!(shift_into_exponent, |a| f32::from_bits(a.to_bits() << 23));

    #[inline(always)]
    fn nonzeros(self) -> u16 {
        (0..LANES).fold(0, |bits, lane| {
            bits | u16::from(self.0[lane] != 0.0) << lane
        })
    }

    fn transpose(square: &mut [Self; LANES]) {
        let before = *square;
        for (row, values) in square.iter_mut().enumerate() {
            values.0 = before.map(|column| column.0[row]);
        }
    }
}
