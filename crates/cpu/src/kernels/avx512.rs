//! A vector as one AVX-512 register.

#![allow(unsafe_code, reason = "intrinsics")]

use std::arch::x86_64::*;

use super::vector::{LANES, Lanes, Vector};

/// Proof that the machine has AVX-512.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Detected(());

impl Detected {
    pub(super) fn new() -> Option<Self> {
        is_x86_feature_detected!("avx512f").then_some(Self(()))
    }

    #[inline(always)]
    pub(super) fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists, so the feature was detected.
        unsafe { enabled(work) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Avx512(__m512);

/// Defines a method by the intrinsics on its operands' registers.
macro_rules! by_register {
    ($name:ident, |$first:ident $(, $other:ident)*| $value:expr) => {
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> Self {
            let $first = self.0;
            $(let $other = $other.0;)*
            // SAFETY: this type is used only inside `Detected::enable`.
            Self(unsafe { $value })
        }
    };
}

impl Vector for Avx512 {
    const MANY_REGISTERS: bool = true;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: this type is used only inside `Detected::enable`.
        Self(unsafe { _mm512_set1_ps(value) })
    }

    #[inline(always)]
    fn load(from: &Lanes) -> Self {
        // SAFETY: as in `splat`, and `from` holds 16 values.
        Self(unsafe { _mm512_loadu_ps(from.as_ptr()) })
    }

    #[inline(always)]
    fn store(self, to: &mut Lanes) {
        // SAFETY: as in `splat`, and `to` holds 16 values.
        unsafe { _mm512_storeu_ps(to.as_mut_ptr(), self.0) }
    }

    by_register!(add, |a, b| _mm512_add_ps(a, b));
    by_register!(sub, |a, b| _mm512_sub_ps(a, b));
    by_register!(mul, |a, b| _mm512_mul_ps(a, b));
    by_register!(div, |a, b| _mm512_div_ps(a, b));
    by_register!(sqrt, |a| _mm512_sqrt_ps(a));
    by_register!(mul_add, |a, b, c| _mm512_fmadd_ps(a, b, c));
    by_register!(max, |a, b| _mm512_max_ps(a, b));
    by_register!(min, |a, b| _mm512_min_ps(a, b));
    by_register!(where_positive, |a, test| {
        let positive = _mm512_cmp_ps_mask::<_CMP_GT_OQ>(test, _mm512_setzero_ps());
        _mm512_maskz_mov_ps(positive, a)
    });
    by_register!(shift_into_exponent, |a| {
        _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(a)))
    });

    #[inline(always)]
    fn nonzeros(self) -> u16 {
        // SAFETY: as in `splat`.
        unsafe { _mm512_cmp_ps_mask::<_CMP_NEQ_UQ>(self.0, _mm512_setzero_ps()) }
    }

    /// Interleaving the upper half of the rows with the lower, four times over, transposes.
    #[inline(always)]
    fn transpose(square: &mut [Self; LANES]) {
        interleave(square);
        interleave(square);
        interleave(square);
        interleave(square);
    }
}

#[inline(always)]
fn interleave(square: &mut [Avx512; LANES]) {
    let before = *square;
    // SAFETY: there are `Avx512` values only inside `Detected::enable`.
    unsafe {
        let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
        for row in 0..LANES / 2 {
            let (upper, lower) = (before[row].0, before[row + LANES / 2].0);
            square[2 * row].0 = _mm512_permutex2var_ps(upper, low, lower);
            square[2 * row + 1].0 = _mm512_permutex2var_ps(upper, high, lower);
        }
    }
}
