//! A vector as two AVX2 registers.

#![allow(unsafe_code, reason = "intrinsics")]

use std::arch::x86_64::*;

use super::vector::{LANES, Lanes, Vector};

const HALF: usize = LANES / 2;

/// Proof that the machine has AVX2 and fused multiply-add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,fma")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists, so the features were detected.
        unsafe { enabled(work) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Avx2([__m256; 2]);

/// Defines a method by the intrinsics on one half of each operand.
macro_rules! by_half {
    ($name:ident, |$first:ident $(, $other:ident)*| $value:expr) => {
        #[inline(always)]
        fn $name(mut self $(, $other: Self)*) -> Self {
            for half in 0..2 {
                let $first = self.0[half];
                $(let $other = $other.0[half];)*
                // SAFETY: this type is used only inside `Detected::enable`.
                self.0[half] = unsafe { $value };
            }
            self
        }
    };
}

impl Vector for Avx2 {
    const MANY_REGISTERS: bool = false;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: this type is used only inside `Detected::enable`.
        Self([unsafe { _mm256_set1_ps(value) }; 2])
    }

    #[inline(always)]
    fn load(from: &Lanes) -> Self {
        let from = from.as_ptr();
        // SAFETY: as in `splat`, and `from` holds 16 values.
        Self(unsafe { [_mm256_loadu_ps(from), _mm256_loadu_ps(from.add(HALF))] })
    }

    #[inline(always)]
    fn store(self, to: &mut Lanes) {
        let to = to.as_mut_ptr();
        // SAFETY: as in `splat`, and `to` holds 16 values.
        unsafe {
            _mm256_storeu_ps(to, self.0[0]);
            _mm256_storeu_ps(to.add(HALF), self.0[1]);
        }
    }

    by_half!(add, |a, b| _mm256_add_ps(a, b));
    by_half!(sub, |a, b| _mm256_sub_ps(a, b));
    by_half!(mul, |a, b| _mm256_mul_ps(a, b));
    by_half!(div, |a, b| _mm256_div_ps(a, b));
    by_half!(sqrt, |a| _mm256_sqrt_ps(a));
    by_half!(mul_add, |a, b, c| _mm256_fmadd_ps(a, b, c));
    by_half!(max, |a, b| _mm256_max_ps(a, b));
    by_half!(min, |a, b| _mm256_min_ps(a, b));
    by_half!(where_positive, |a, test| {
        _mm256_and_ps(_mm256_cmp_ps::<_CMP_GT_OQ>(test, _mm256_setzero_ps()), a)
    });
    by_half!(shift_into_exponent, |a| {
        _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(a)))
    });

    #[inline(always)]
    fn nonzeros(self) -> u16 {
        let mut bits = 0;
        for half in 0..2 {
            // SAFETY: as in `splat`.
            let found = unsafe {
                _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_NEQ_UQ>(
                    self.0[half],
                    _mm256_setzero_ps(),
                ))
            };
            bits |= (found as u16) << (half * HALF);
        }
        bits
    }

    #[inline(always)]
    fn transpose(square: &mut [Self; LANES]) {
        let before = *square;
        for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let mut quarter = [before[0].0[0]; HALF];
            for row in 0..HALF {
                quarter[row] = before[down * HALF + row].0[across];
            }
            let quarter = transposed(quarter);
            for row in 0..HALF {
                square[across * HALF + row].0[down] = quarter[row];
            }
        }
    }
}

/// Two rounds of interleaving transpose each 4 x 4 corner, and then two corners change places.
#[inline(always)]
fn transposed(mut rows: [__m256; HALF]) -> [__m256; HALF] {
    // SAFETY: called only on the halves of `Avx2` values, so inside `Detected::enable`.
    unsafe {
        for _ in 0..2 {
            let before = rows;
            for (from, to) in [(0, 0), (1, 2), (4, 4), (5, 6)] {
                rows[to] = _mm256_unpacklo_ps(before[from], before[from + 2]);
                rows[to + 1] = _mm256_unpackhi_ps(before[from], before[from + 2]);
            }
        }
        for row in 0..HALF / 2 {
            let (upper, lower) = (rows[row], rows[row + HALF / 2]);
            rows[row] = _mm256_permute2f128_ps::<0x20>(upper, lower);
            rows[row + HALF / 2] = _mm256_permute2f128_ps::<0x31>(upper, lower);
        }
    }
    rows
}
