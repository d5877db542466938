//! What a histogram holds in each slot.

/// Summed derivatives in the `L` outputs that choose the splits. `L` is a power of two.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Sums<const L: usize> {
    pub(crate) slope: [f32; L],
    pub(crate) curvature: [f32; L],
}

impl<const L: usize> Sums<L> {
    pub(crate) const ZERO: Self = Self {
        slope: [0.0; L],
        curvature: [0.0; L],
    };

    #[inline(always)]
    pub(crate) fn combine(&mut self, other: &Self, with: impl Fn(f32, f32) -> f32) {
        for k in 0..L {
            self.slope[k] = with(self.slope[k], other.slope[k]);
            self.curvature[k] = with(self.curvature[k], other.curvature[k]);
        }
    }

    /// In place, as a running sum that is passed by value takes a slow way through other registers.
    #[inline(always)]
    pub(crate) fn add(&mut self, other: &Self) {
        self.combine(other, |own, other| own + other);
    }

    /// Twice the fall in the loss from a Newton step on these rows.
    #[inline(always)]
    pub(crate) fn worth(&self, ridge: f32) -> f32 {
        let mut terms = self.slope;
        for (term, curvature) in terms.iter_mut().zip(&self.curvature) {
            *term = *term * *term / (curvature.max(0.0) + ridge);
        }
        // Halves are added as vectors.
        for half in (0..L.ilog2()).rev().map(|bit| 1 << bit) {
            for k in 0..half {
                terms[k] += terms[k + half];
            }
        }
        terms[0]
    }
}
