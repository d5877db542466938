//! Trees as flat arrays, for a file. Reading checks every index, so trees that open can predict.

use crate::nodes::Node;
use crate::tree::{MAX_DEPTH, Tree};

/// Some trees with the same columns and outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed {
    /// Each tree's number of nodes.
    pub sizes: Vec<u64>,
    /// For each node, its feature times 2³² plus its first child, or 0 for a leaf.
    pub links: Vec<u64>,
    /// A value for each node that is no leaf.
    pub cuts: Vec<f32>,
    /// The outputs of each leaf.
    pub leaves: Vec<f32>,
}

impl Packed {
    /// Lays the trees end to end.
    pub fn new(trees: &[Tree]) -> Self {
        let mut packed = Self::default();
        for tree in trees {
            packed.sizes.push(tree.nodes.len() as u64);
            for (index, node) in tree.nodes.iter().enumerate() {
                if tree.first_child(index).is_some() {
                    (packed.links).push(u64::from(node.feature) << 32 | u64::from(node.next));
                    packed.cuts.push(node.cut);
                } else {
                    packed.links.push(0);
                    let values = &tree.values[node.leaf as usize * tree.outputs..];
                    packed.leaves.extend(&values[..tree.outputs]);
                }
            }
        }
        packed
    }

    /// The trees, which read so many `features`. `None` if the arrays do not fit together.
    pub fn unpack(&self, features: usize, outputs: usize) -> Option<Vec<Tree>> {
        let is_finite = self
            .cuts
            .iter()
            .chain(&self.leaves)
            .all(|value| value.is_finite());
        (is_finite && features > 0 && outputs > 0).then_some(())?;
        let (mut links, mut cuts, mut leaves) = (&self.links[..], &self.cuts[..], &self.leaves[..]);
        let tree = |&size: &u64| {
            let size = u32::try_from(size).ok().filter(|&size| size >= 1)? as usize;
            let links = links.split_off(..size)?;
            let (mut tree, mut depths) = (Tree::new(features, outputs), vec![0; size]);
            tree.nodes.resize(size, Node::default());
            (tree.values).reserve(size.div_ceil(2).saturating_mul(outputs).min(leaves.len()));
            for (index, &link) in links.iter().enumerate() {
                if link == 0 {
                    tree.make_leaf(index, depths[index]);
                    tree.values.extend(leaves.split_off(..outputs)?);
                    continue;
                }
                let (feature, next) = ((link >> 32) as u32, link as u32);
                (next as usize > index && (feature as usize) < features).then_some(())?;
                let below = depths[index] + 1;
                for depth in depths.get_mut(next as usize..)?.get_mut(..2)? {
                    *depth = below.max(*depth);
                }
                let cut = *cuts.split_off_first()?;
                tree.nodes[index] = Node {
                    feature,
                    cut,
                    next,
                    leaf: 0,
                };
            }
            (tree.depth <= MAX_DEPTH).then_some(tree)
        };
        let trees = self.sizes.iter().map(tree).collect::<Option<_>>()?;
        (links.is_empty() && cuts.is_empty() && leaves.is_empty()).then_some(trees)
    }
}
