//! One tree, whose leaves hold a value for every output.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Error, Result};
use ndarray::{Array2, ArrayView2};

use crate::bins::Bins;
use crate::nodes::Node;
use crate::sieve::{BLOCK, RowSet, Sieve};
use crate::threads::share;
use crate::vectors::vectorised;

/// The rows or the trees that walk down together, so that their loads overlap.
const ABREAST: usize = 16;
const FEWEST_ABREAST: usize = 8;
/// The rows to which a thread adds a tree at a time.
const ROWS_AT_ONCE: usize = 16 * BLOCK;
/// Trees grow by recursion.
pub(crate) const MAX_DEPTH: usize = 256;

/// A tree of cuts, each in one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// The root first, and every node before its children.
    pub(crate) nodes: Vec<Node>,
    /// Leaf after leaf.
    pub(crate) values: Vec<f32>,
    pub(crate) depth: usize,
    pub(crate) features: usize,
    pub(crate) outputs: usize,
}

impl Tree {
    /// A root that is still to be made a leaf or split.
    pub(crate) fn new(features: usize, outputs: usize) -> Self {
        Self {
            nodes: vec![Node::default()],
            values: Vec::new(),
            depth: 0,
            features,
            outputs,
        }
    }

    /// Makes `node` the next leaf. Its values are still to be pushed.
    pub(crate) fn make_leaf(&mut self, node: usize, depth: usize) {
        self.nodes[node] = Node {
            feature: 0,
            cut: f32::INFINITY,
            next: node as u32,
            leaf: (self.values.len() / self.outputs) as u32,
        };
        self.depth = self.depth.max(depth);
    }

    /// Gives `node` two children, and returns the first.
    pub(crate) fn split(&mut self, node: usize, feature: usize, cut: f32) -> usize {
        let next = self.nodes.len();
        self.nodes[node] = Node {
            feature: feature as u32,
            cut,
            next: next as u32,
            leaf: 0,
        };
        self.nodes.extend([Node::default(); 2]);
        next
    }

    /// Puts `subtree` in the place of `node`, which is still to be made a leaf or split.
    pub(crate) fn graft(&mut self, node: usize, subtree: Self) {
        let (nodes, leaves) = (self.nodes.len() - 1, self.values.len() / self.outputs);
        let place = |index: usize| if index == 0 { node } else { nodes + index };
        (self.nodes).resize(nodes + subtree.nodes.len(), Node::default());
        for (index, &old) in subtree.nodes.iter().enumerate() {
            let is_leaf = subtree.first_child(index).is_none();
            self.nodes[place(index)] = Node {
                next: place(old.next as usize) as u32,
                leaf: if is_leaf { old.leaf + leaves as u32 } else { 0 },
                ..old
            };
        }
        self.values.extend(subtree.values);
        self.depth = self.depth.max(subtree.depth);
    }

    /// The first child of `node`, unless it is a leaf.
    pub(crate) fn first_child(&self, node: usize) -> Option<usize> {
        Some(self.nodes[node].next as usize).filter(|&next| next != node)
    }

    /// The most cuts on the way to a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The number of cuts.
    pub fn splits(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The number of cuts and leaf values.
    pub fn parameters(&self) -> usize {
        self.splits() + self.values.len()
    }

    /// The values of the leaf that each row reaches.
    pub fn predict(&self, features: ArrayView2<f32>) -> Result<Array2<f32>> {
        let mut sums = Array2::zeros((features.nrows(), self.outputs));
        self.add_to(features, sums.as_slice_mut().unwrap_or_default())?;
        Ok(sums)
    }

    /// Adds those values to `sums`, which has them row after row.
    pub fn add_to(&self, features: ArrayView2<f32>, sums: &mut [f32]) -> Result<()> {
        expect_count("feature columns", self.features, features.ncols())?;
        expect_count("sums", features.nrows() * self.outputs, sums.len())?;
        self.add_leaves(sums, |row, node| {
            let Node { feature, cut, .. } = self.nodes[node];
            features[[row, feature as usize]] > cut
        });
        Ok(())
    }

    /// The same for each of some `trees` in turn, to the same bits. Where there are too few rows to
    /// walk abreast, the trees do.
    pub fn add_all_to(trees: &[Self], features: ArrayView2<f32>, sums: &mut [f32]) -> Result<()> {
        if features.nrows() >= FEWEST_ABREAST {
            return trees
                .iter()
                .try_for_each(|tree| tree.add_to(features, sums));
        }
        let rows = Vec::from_iter(features.outer_iter().map(|row| row.to_vec()));
        for trees in trees.chunks(ABREAST) {
            for tree in trees {
                expect_count("feature columns", tree.features, features.ncols())?;
                expect_count("sums", rows.len() * tree.outputs, sums.len())?;
            }
            let depth = trees.iter().map(Self::depth).max().unwrap_or(0);
            for (row, sums) in rows.iter().zip(sums.chunks_mut(trees[0].outputs)) {
                // A leaf leads to itself.
                let mut places = [0; ABREAST];
                for _ in 0..depth {
                    for (tree, place) in trees.iter().zip(&mut places) {
                        let node = &tree.nodes[*place];
                        *place =
                            node.next as usize + usize::from(row[node.feature as usize] > node.cut);
                    }
                }
                for (tree, &place) in trees.iter().zip(&places) {
                    let values = &tree.values[tree.nodes[place].leaf as usize * tree.outputs..];
                    (sums.iter_mut().zip(values)).for_each(|(sum, value)| *sum += value);
                }
            }
        }
        Ok(())
    }

    /// The same for the rows of the `bins` that it was grown on.
    pub fn add_binned_to(&self, bins: &Bins, sums: &mut [f32]) -> Result<()> {
        expect_count("sums", bins.rows() * self.outputs, sums.len())?;
        let (goes_right, outputs) = (self.goes_right_in(bins)?, self.outputs);
        let side = |node: &Node| bins.side_of(node.feature as usize, node.cut);
        let sieve = Sieve::new(&self.nodes, &self.values, outputs, side);
        let parts = sums.chunks_mut(ROWS_AT_ONCE * outputs);
        share((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, sums)| {
            let sieved =
                (sieve.as_ref()).map_or(0, |sieve| add_blocks(sieve, outputs, first, sums));
            self.add_leaves(&mut sums[sieved * outputs..], |row, node| {
                goes_right(first + sieved + row, node)
            });
        });
        Ok(())
    }

    /// Whether a row of `bins` goes right at a node.
    pub(crate) fn goes_right_in<'b>(
        &self,
        bins: &'b Bins,
    ) -> Result<impl Fn(usize, usize) -> bool + use<'b>> {
        let is_alike = bins.features == self.features;
        require(is_alike, "bins", "of other columns", "those of the tree")?;
        // No bin is above the last one, so any codes do for a leaf. A lone leaf reads none.
        let any = bins.columns.first().map_or(&[][..], |column| &column.codes);
        let side = |(index, node): (usize, &Node)| match self.first_child(index) {
            Some(_) => bins.side_of(node.feature as usize, node.cut),
            None => Some((any, u8::MAX)),
        };
        let sides: Option<Vec<_>> = self.nodes.iter().enumerate().map(side).collect();
        let sides = sides.ok_or(Error::Resume("other bins"))?;
        Ok(move |row: usize, node: usize| sides[node].0[row] > sides[node].1)
    }

    /// Calls `visit` with each row's number and the node at which it ends.
    pub(crate) fn walk(
        &self,
        rows: usize,
        goes_right: impl Fn(usize, usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        for first in (0..rows).step_by(ABREAST) {
            let mut places = [0; ABREAST];
            let places = &mut places[..ABREAST.min(rows - first)];
            for _ in 0..self.depth {
                for (row, place) in (first..).zip(places.iter_mut()) {
                    let right = usize::from(goes_right(row, *place));
                    *place = self.nodes[*place].next as usize + right;
                }
            }
            for (row, &place) in (first..).zip(places.iter()) {
                visit(row, place);
            }
        }
    }

    fn add_leaves(&self, sums: &mut [f32], goes_right: impl Fn(usize, usize) -> bool) {
        let (outputs, rows) = (self.outputs, sums.len() / self.outputs);
        let leaf = |node: usize| self.nodes[node].leaf as usize;
        if outputs == 1 {
            return self.walk(rows, goes_right, |row, node| {
                sums[row] += self.values[leaf(node)]
            });
        }
        self.walk(rows, goes_right, |row, node| {
            let values = &self.values[leaf(node) * outputs..][..outputs];
            for (sum, value) in sums[row * outputs..].iter_mut().zip(values) {
                *sum += value;
            }
        });
    }
}

/// Adds a tree to the whole blocks of `sums`, which start at row `first`, and counts their rows.
fn add_blocks(sieve: &Sieve<(&[u8], u8)>, outputs: usize, first: usize, sums: &mut [f32]) -> usize {
    let (mut piles, mut numbers) = (Vec::new(), [0; BLOCK]);
    let blocks = sums.chunks_exact_mut(BLOCK * outputs);
    let rows = blocks.len() * BLOCK;
    vectorised!({
        for (block, sums) in (first / BLOCK..).zip(blocks) {
            sieve.sort(
                #[inline(always)]
                |(codes, bin)| RowSet::above(&codes.as_chunks().0[block], bin),
                &mut piles,
                &mut numbers,
            );
            if outputs == 1 {
                for (sum, &pile) in sums.iter_mut().zip(&numbers) {
                    *sum += sieve.values[usize::from(pile)];
                }
                continue;
            }
            for (sums, &pile) in sums.chunks_exact_mut(outputs).zip(&numbers) {
                let values = &sieve.values[usize::from(pile) * outputs..];
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += value;
                }
            }
        }
    });
    rows
}
