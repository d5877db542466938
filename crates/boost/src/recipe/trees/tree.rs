//! One tree, whose leaves hold a value for every output.

use ndarray::ArrayView2;

/// The rows that walk down together, so that their loads overlap.
const ABREAST: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// The root first, and every node before its children.
    pub(super) nodes: Vec<Node>,
    /// Leaf after leaf.
    pub(super) values: Vec<f32>,
    pub(super) depth: usize,
}

/// A row goes on to node `next`, or to the one after if its `feature` is above `cut`. A leaf
/// leads to itself, so that every walk takes the same number of steps, without a branch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub(super) feature: u32,
    pub(super) cut: f32,
    pub(super) next: u32,
    pub(super) leaf: u32,
}

impl Node {
    pub(super) fn leaf(node: usize, leaf: usize) -> Self {
        Self {
            feature: 0,
            cut: f32::MAX,
            next: node as u32,
            leaf: leaf as u32,
        }
    }
}

impl Tree {
    /// Calls `visit` with each row's number and the leaf that it reaches.
    pub(super) fn walk(&self, features: ArrayView2<f32>, mut visit: impl FnMut(usize, usize)) {
        for first in (0..features.nrows()).step_by(ABREAST) {
            let mut places = [0; ABREAST];
            let places = &mut places[..ABREAST.min(features.nrows() - first)];
            for _ in 0..self.depth {
                for (row, place) in (first..).zip(places.iter_mut()) {
                    let node = &self.nodes[*place];
                    let above = features[[row, node.feature as usize]] > node.cut;
                    *place = node.next as usize + usize::from(above);
                }
            }
            for (row, &place) in (first..).zip(places.iter()) {
                visit(row, self.nodes[place].leaf as usize);
            }
        }
    }

    /// Adds each row's leaf to its `outputs` values in `sums`.
    pub(super) fn add_to(&self, features: ArrayView2<f32>, outputs: usize, sums: &mut [f32]) {
        if outputs == 1 {
            return self.walk(features, |row, leaf| sums[row] += self.values[leaf]);
        }
        self.walk(features, |row, leaf| {
            let values = &self.values[leaf * outputs..][..outputs];
            for (sum, value) in sums[row * outputs..].iter_mut().zip(values) {
                *sum += value;
            }
        });
    }
}
