//! A vector as one AVX-512 register.

#![allow(unsafe_code, reason = "intrinsics")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::vector::{self, LANES, Lanes, Vector};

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

/// Proof that it also has AVX-512 BF16.
#[derive(Clone, Copy)]
pub(super) struct DetectedBf16(());

impl DetectedBf16 {
    pub(super) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("avx512bw"))
            .then_some(Self(()))
    }

    /// AMD's cores multiply a pair in the time of one f32. Intel's take longer than for two.
    pub(super) fn is_fast(self) -> bool {
        let vendor = __cpuid(0);
        [vendor.ebx, vendor.edx, vendor.ecx]
            .map(u32::to_le_bytes)
            .as_flattened()
            == b"AuthenticAMD"
    }

    #[inline(always)]
    pub(super) fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists, so the features were detected.
        unsafe { enabled(work) }
    }
}

/// With `BF16`, it is used only inside [`DetectedBf16::enable`].
#[derive(Clone, Copy)]
pub(super) struct Avx512<const BF16: bool = false>(__m512);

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

impl<const BF16: bool> Vector for Avx512<BF16> {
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

    #[inline(always)]
    fn pair(self, high: Self) -> Self {
        if !BF16 {
            return vector::pair(self, high);
        }
        // SAFETY: this type is used only inside `DetectedBf16::enable`, and any bits are a value
        // of these registers' types.
        unsafe {
            let halves = transmute::<__m512bh, __m512i>(_mm512_cvtne2ps_pbh(high.0, self.0));
            let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let partners = _mm512_slli_epi32::<16>(_mm512_add_epi32(lanes, _mm512_set1_epi32(16)));
            let order = _mm512_or_si512(lanes, partners);
            Self(_mm512_castsi512_ps(_mm512_permutexvar_epi16(order, halves)))
        }
    }

    #[inline(always)]
    fn mul_add_pairs(self, factor: Self, term: Self) -> Self {
        if !BF16 {
            return vector::mul_add_pairs(self, factor, term);
        }
        // SAFETY: as in `pair`.
        unsafe {
            let [a, b] = transmute::<[__m512; 2], [__m512bh; 2]>([self.0, factor.0]);
            Self(_mm512_dpbf16_ps(term.0, a, b))
        }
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
fn interleave<const BF16: bool>(square: &mut [Avx512<BF16>; LANES]) {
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
