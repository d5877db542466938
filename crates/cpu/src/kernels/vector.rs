//! What a kernel may do with a vector.

use std::f32::consts::LOG2_E;

/// The values in a vector, on every instruction set.
pub(crate) const LANES: usize = 16;

/// A vector in memory.
pub(super) type Lanes = [f32; LANES];

/// A vector in registers. Only `vectorised!` may name an implementation, because it has checked
/// that the machine has the instructions.
pub(super) trait Vector: Copy {
    /// Whether there are registers for 24 sums, and not just for 6.
    const MANY_REGISTERS: bool;

    fn splat(value: f32) -> Self;
    fn load(from: &Lanes) -> Self;
    fn store(self, to: &mut Lanes);
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `self · factor + term`.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// Gives `other` where either is NaN, so that a diverged fit is noticed.
    fn max(self, other: Self) -> Self;
    /// Gives `other` where either is NaN.
    fn min(self, other: Self) -> Self;
    /// `self` where `test` is above zero, and zero elsewhere.
    fn where_positive(self, test: Self) -> Self;
    /// Moves each value's lowest bits into its exponent.
    fn shift_into_exponent(self) -> Self;
    /// A bit for each lane that is not zero.
    fn nonzeros(self) -> u16;
    /// Swaps the rows and columns of a square.
    fn transpose(square: &mut [Self; LANES]);

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn to_array(self) -> Lanes {
        let mut lanes = [0.0; LANES];
        self.store(&mut lanes);
        lanes
    }

    /// Above zero in the first `count` lanes.
    #[inline(always)]
    fn first_lanes(count: usize) -> Self {
        const NUMBERS: Lanes = [
            0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.,
        ];
        Self::splat(count as f32).sub(Self::load(&NUMBERS))
    }

    /// Rounds both to bf16, and puts them in the low and the high half of each lane.
    #[inline(always)]
    fn pair(self, high: Self) -> Self {
        pair(self, high)
    }

    /// Adds to `term` the product of the high halves of two pairs, and then that of the low ones.
    #[inline(always)]
    fn mul_add_pairs(self, factor: Self, term: Self) -> Self {
        mul_add_pairs(self, factor, term)
    }

    #[inline(always)]
    fn sum(self) -> f32 {
        let mut lanes = self.to_array();
        for half in [8, 4, 2, 1] {
            for lane in 0..half {
                lanes[lane] += lanes[lane + half];
            }
        }
        lanes[0]
    }

    #[inline(always)]
    fn clamp(self, limit: f32) -> Self {
        Self::splat(-limit).max(Self::splat(limit).min(self))
    }

    /// `e^x = 2^n · e^r` with `n` whole and `|r| ≤ ln 2 / 2`, where seven terms of the series
    /// are as exact as an `f32`. It saturates beyond `|x| = 87`.
    #[inline(always)]
    fn exp(self) -> Self {
        // Adding 1.5 · 2^23 rounds to a whole number, and 127 is the exponent's bias.
        const ROUNDER: f32 = 12_582_912.0 + 127.0;
        // ln 2 in two parts, of which the first times `n` is exact.
        const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
        let x = self.clamp(87.0);
        let rounded = x.mul_add(Self::splat(LOG2_E), Self::splat(ROUNDER));
        let n = rounded.sub(Self::splat(ROUNDER));
        let mut r = x;
        for part in LN_2_PARTS {
            r = n.mul_add(Self::splat(-part), r);
        }
        let mut series = Self::splat(1.0 / 720.0);
        for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
            series = series.mul_add(r, Self::splat(1.0 / factorial));
        }
        series.mul(rounded.shift_into_exponent())
    }
}

/// [`Vector::pair`] without an instruction for it.
#[inline(always)]
pub(super) fn pair<V: Vector>(low: V, high: V) -> V {
    let (mut lanes, high) = (low.to_array(), high.to_array());
    for (lane, high) in lanes.iter_mut().zip(high) {
        *lane = f32::from_bits(to_bf16(*lane) | to_bf16(high) << 16);
    }
    V::load(&lanes)
}

/// [`Vector::mul_add_pairs`] without an instruction for it.
#[inline(always)]
pub(super) fn mul_add_pairs<V: Vector>(pairs: V, factor: V, term: V) -> V {
    let ([low, high], factors) = (halves(pairs), halves(factor));
    low.mul_add(factors[0], high.mul_add(factors[1], term))
}

/// The bits of the nearest bf16, with ties to even, as AVX-512 BF16 rounds: a denormal becomes
/// zero, and NaN stays NaN.
#[inline(always)]
fn to_bf16(value: f32) -> u32 {
    const EXPONENT: u32 = 0x7f80_0000;
    let bits = value.to_bits();
    if value.is_nan() {
        bits >> 16 | 0x40
    } else if bits & EXPONENT == 0 {
        bits >> 16 & 0x8000
    } else {
        (bits + 0x7fff + (bits >> 16 & 1)) >> 16
    }
}

/// The low and the high values of pairs.
#[inline(always)]
fn halves<V: Vector>(pairs: V) -> [V; 2] {
    let [mut low, mut high] = [pairs.to_array(); 2];
    for (low, high) in low.iter_mut().zip(&mut high) {
        *low = f32::from_bits(low.to_bits() << 16);
        *high = f32::from_bits(high.to_bits() & 0xffff_0000);
    }
    [V::load(&low), V::load(&high)]
}
