//! Finds a node's best cut in its histogram.

use rand::Rng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use crate::column::{Column, MAX_BINS};
use crate::grower::Grower;
use crate::histogram::Histogram;
use crate::sums::Sums;
use crate::vectors::vectorised;

/// A split must gain more than rounding can.
const LEAST_GAIN: f32 = 1e-5;

/// A column, and its last bin on the left.
pub(crate) type Split<'a> = (&'a Column, u8);

/// The working memory of a search: for each cut that is tried in a column, the sums on one side of
/// it, and what it is worth.
pub(crate) struct Search<const L: usize> {
    slopes: Vec<[f32; L]>,
    curvatures: Vec<[f32; L]>,
    worths: Vec<f32>,
}

/// Evenly spaced cuts from a random start, which smooths the sum of many trees.
#[derive(Clone, Copy)]
struct Tried {
    start: usize,
    stride: usize,
}

impl<const L: usize> Search<L> {
    pub(crate) fn new() -> Self {
        Self {
            slopes: vec![[0.0; L]; MAX_BINS],
            curvatures: vec![[0.0; L]; MAX_BINS],
            worths: vec![0.0; MAX_BINS],
        }
    }

    /// `None` if no cut gains.
    pub(crate) fn best_split<'a>(
        &mut self,
        settings: &Grower,
        columns: &'a [Column],
        histogram: &Histogram<L>,
        rng: &mut ChaCha8Rng,
    ) -> Option<Split<'a>> {
        let (total, ridge) = (histogram.total, settings.ridge);
        let mut to_beat = total.worth(ridge) * (1.0 + LEAST_GAIN) + LEAST_GAIN;
        let count = (columns.len() as f64 * settings.column_share).ceil() as usize;
        let (mut best, drawn) = (None, index::sample(rng, columns.len(), count));
        vectorised!({
            for column in drawn.iter().map(|index| &columns[index]) {
                let tried = Tried::draw(column, settings.cuts_tried, rng);
                let slots = &histogram.slots[column.slots.clone()];
                let (below, all) = self.sum_sides(slots, column.commonest, tried);
                let worths = &mut self.worths[..all];
                // Numbers that are not negative order as their bits do, which vectorises.
                let mut most = 0;
                let sides = self.slopes.iter().zip(&self.curvatures);
                for (worth, (&slope, &curvature)) in worths.iter_mut().zip(sides) {
                    let (side, mut other) = (Sums { slope, curvature }, total);
                    other.combine(&side, |total, side| total - side);
                    *worth = side.worth(ridge) + other.worth(ridge);
                    most = most.max(worth.to_bits());
                }
                if f32::from_bits(most) > to_beat {
                    to_beat = f32::from_bits(most);
                    // Of equal cuts, the one furthest from the commonest bin.
                    let mut order = (0..below).chain((below..all).rev());
                    let place = order.find(|&place| worths[place] == to_beat);
                    best = place.map(|place| (column, tried.bin(place) as u8));
                }
            }
        });
        best
    }

    /// Sums for each cut the side that lacks the `commonest` bin. Returns the number of cuts below
    /// that bin, and of all.
    #[inline(always)]
    fn sum_sides(&mut self, slots: &[Sums<L>], commonest: usize, tried: Tried) -> (usize, usize) {
        let (below, all) = (tried.below(commonest), tried.below(slots.len() - 1));
        let (slopes, curvatures) = (&mut self.slopes[..all], &mut self.curvatures[..all]);
        let (mut left, mut right) = (Sums::ZERO, Sums::ZERO);
        if tried.stride == 1 {
            let sides = slopes.iter_mut().zip(&mut *curvatures);
            for ((slope, curvature), slot) in sides.zip(&slots[..below]) {
                left.add(slot);
                (*slope, *curvature) = (left.slope, left.curvature);
            }
            let sides = slopes[below..].iter_mut().zip(&mut curvatures[below..]);
            for ((slope, curvature), slot) in sides.zip(&slots[below + 1..]).rev() {
                right.add(slot);
                (*slope, *curvature) = (right.slope, right.curvature);
            }
            return (below, all);
        }
        let mut reached = 0;
        for place in 0..below {
            let end = tried.bin(place) + 1;
            for slot in &slots[reached..end] {
                left.add(slot);
            }
            (slopes[place], curvatures[place], reached) = (left.slope, left.curvature, end);
        }
        reached = slots.len();
        for place in (below..all).rev() {
            let start = tried.bin(place) + 1;
            for slot in &slots[start..reached] {
                right.add(slot);
            }
            (slopes[place], curvatures[place], reached) = (right.slope, right.curvature, start);
        }
        (below, all)
    }
}

impl Tried {
    #[inline(always)]
    fn draw(column: &Column, most: usize, rng: &mut ChaCha8Rng) -> Self {
        let (start, stride) = match column.cuts.len().div_ceil(most) {
            1 => (0, 1),
            stride => (rng.gen_range(0..stride as u32) as usize, stride),
        };
        Self { start, stride }
    }

    /// The last bin on the left of the cut in this place.
    #[inline(always)]
    fn bin(self, place: usize) -> usize {
        self.start + place * self.stride
    }

    /// How many of them lie below `bin`.
    #[inline(always)]
    fn below(self, bin: usize) -> usize {
        bin.saturating_sub(self.start).div_ceil(self.stride)
    }
}
