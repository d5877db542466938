//! What a histogram holds in each slot.

use std::array;

/// Summed derivatives in the `L` outputs that choose the splits.
#[derive(Clone, Copy)]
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
    pub(crate) fn plus(&self, other: &Self) -> Self {
        Self {
            slope: array::from_fn(|k| self.slope[k] + other.slope[k]),
            curvature: array::from_fn(|k| self.curvature[k] + other.curvature[k]),
        }
    }

    #[inline(always)]
    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self {
            slope: array::from_fn(|k| self.slope[k] - other.slope[k]),
            curvature: array::from_fn(|k| self.curvature[k] - other.curvature[k]),
        }
    }

    /// Twice the fall in the loss from a Newton step on these rows.
    #[inline(always)]
    pub(crate) fn worth(&self, ridge: f32) -> f32 {
        let term = |k: usize| self.slope[k].powi(2) / (self.curvature[k].max(0.0) + ridge);
        array::from_fn::<f32, L, _>(term).iter().sum()
    }
}
