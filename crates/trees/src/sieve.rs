//! Sends 512 rows down a tree at once, as sets with a bit for each row.
//!
//! A cut then costs a few vector instructions for all the rows, where a walk costs as many for each.

use std::collections::VecDeque;

use crate::nodes::Node;

/// The rows in a set.
pub(crate) const BLOCK: usize = 8 * BYTES;
const BYTES: usize = 64;
/// The most outputs that are added as one vector.
pub(crate) const WIDEST: usize = 16;
/// With more leaves, walking is as fast.
const MAX_LEAVES: usize = 4096;

/// Bit `j` of byte `i` stands for row `64 j + i`, so that no step moves data across a vector.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct RowSet([u8; BYTES]);

impl RowSet {
    pub(crate) const NONE: Self = Self([0; BYTES]);
    const ALL: Self = Self([u8::MAX; BYTES]);

    /// The rows whose value is above `cut`.
    #[inline(always)]
    pub(crate) fn above<T: Copy + PartialOrd>(values: &[T; BLOCK], cut: T) -> Self {
        let mut set = Self::NONE;
        for (place, byte) in set.0.iter_mut().enumerate() {
            for bit in 0..8 {
                *byte |= u8::from(values[bit * BYTES + place] > cut) << bit;
            }
        }
        set
    }

    #[inline(always)]
    fn zip(mut self, other: Self, with: impl Fn(u8, u8) -> u8) -> Self {
        for place in 0..BYTES {
            self.0[place] = with(self.0[place], other.0[place]);
        }
        self
    }
}

/// A tree as a list of cuts, each of which is a test `T`. All rows start in pile 0, and cut `k`
/// moves those that pass its test from one pile to pile `k + 1`. Each pile ends as a leaf.
#[derive(Clone, Debug)]
pub(crate) struct Sieve<T> {
    /// Each with the pile that it takes from.
    cuts: Vec<(T, u32)>,
    /// Pile after pile, and [`WIDEST`] more, as a vector may reach past the last output.
    pub(crate) values: Vec<f32>,
}

impl<T: Copy> Sieve<T> {
    /// The tree of these `nodes`, whose leaves have so many `outputs` among the `values`. `None`
    /// if it has too many, or if `test` refuses a node.
    pub(crate) fn new(
        nodes: &[Node],
        values: &[f32],
        outputs: usize,
        mut test: impl FnMut(&Node) -> Option<T>,
    ) -> Option<Self> {
        // A file may hold nodes that share children, and so have more paths than leaves.
        let leaves = nodes.len().div_ceil(2);
        (leaves <= MAX_LEAVES).then_some(())?;
        let (mut cuts, mut by_pile) = (
            Vec::with_capacity(leaves),
            vec![0.0; leaves * outputs + WIDEST],
        );
        // Level by level, so that a cut seldom waits for the one before.
        let mut waiting = VecDeque::from([(0, 0)]);
        while let Some((index, pile)) = waiting.pop_front() {
            let node = &nodes[index];
            if node.next as usize == index {
                let leaf = &values[node.leaf as usize * outputs..][..outputs];
                by_pile[pile * outputs..][..outputs].copy_from_slice(leaf);
                continue;
            }
            cuts.push((test(node)?, pile as u32));
            (cuts.len() < leaves).then_some(())?;
            let left = node.next as usize;
            waiting.extend([(left, pile), (left + 1, cuts.len())]);
        }
        let values = by_pile;
        Some(Self { cuts, values })
    }

    /// Writes the pile in which each row ends. `passing` gives the rows that pass a test, and
    /// `piles` is working memory.
    #[inline(always)]
    pub(crate) fn sort(
        &self,
        passing: impl Fn(T) -> RowSet,
        piles: &mut Vec<RowSet>,
        numbers: &mut [u16; BLOCK],
    ) {
        let count = self.cuts.len() + 1;
        piles.resize(piles.len().max(count), RowSet::NONE);
        let mut piles = &mut piles[..count];
        piles[0] = RowSet::ALL;
        for (to, &(test, from)) in (1..).zip(&self.cuts) {
            let (pile, passed) = (piles[from as usize], passing(test));
            piles[from as usize] = pile.zip(passed, |pile, passed| pile & !passed);
            piles[to] = pile.zip(passed, |pile, passed| pile & passed);
        }

        // The odd piles have the lowest bit of their number set. Joining pairs halves the numbers.
        let mut planes = [[RowSet::NONE; 8]; 2];
        for plane in planes.as_flattened_mut() {
            let (pairs, left) = (piles.len() / 2, piles.len().div_ceil(2));
            if pairs == 0 {
                break;
            }
            let mut odd = RowSet::NONE;
            for pair in 0..pairs {
                odd = odd.zip(piles[2 * pair + 1], |a, b| a | b);
                piles[pair] = piles[2 * pair].zip(piles[2 * pair + 1], |a, b| a | b);
            }
            if left > pairs {
                piles[pairs] = piles[2 * pairs];
            }
            (*plane, piles) = (odd, &mut piles[..left]);
        }
        let [low, high] = &mut planes;
        transpose(low);
        if count > 256 {
            transpose(high);
        }
        for (bit, numbers) in numbers.as_chunks_mut::<BYTES>().0.iter_mut().enumerate() {
            for (place, number) in numbers.iter_mut().enumerate() {
                *number = u16::from(low[bit].0[place]) | u16::from(high[bit].0[place]) << 8;
            }
        }
    }
}

/// In each byte's place, swaps bit `j` of set `b` with bit `b` of set `j`.
#[inline(always)]
fn transpose(sets: &mut [RowSet; 8]) {
    swap_corners::<4, 0x0f>(sets);
    swap_corners::<2, 0x33>(sets);
    swap_corners::<1, 0x55>(sets);
}

/// One step of that, for squares of this `SIDE`. `LOW` has the lower half of each square's bits.
#[inline(always)]
fn swap_corners<const SIDE: usize, const LOW: u8>(sets: &mut [RowSet; 8]) {
    for upper in 0..8 {
        if upper & SIDE == 0 {
            let (a, b) = (sets[upper], sets[upper + SIDE]);
            sets[upper] = a.zip(b, |a, b| a & LOW | (b & LOW) << SIDE);
            sets[upper + SIDE] = a.zip(b, |a, b| (a >> SIDE) & LOW | b & !LOW);
        }
    }
}
