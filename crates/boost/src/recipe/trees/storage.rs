//! A [`Forest`] in an archive. Reading checks every index, so a forest that opens can predict.

use ndarray::{ArrayView1, Ix1};
use serde::{Deserialize, Serialize};

use super::tree::{Node, Tree};
use super::{Forest, TREES_PER_ROUND};
use crate::archive::{Archive, damaged};
use crate::error::Result;
use crate::loss::Score;

/// Far deeper than any tree that is grown.
const MAX_DEPTH: usize = 64;

#[derive(Serialize, Deserialize)]
struct Layout {
    columns: usize,
    classes: usize,
    start: Vec<f32>,
    reports: Vec<(Score, Option<Score>)>,
}

impl Forest {
    /// `sizes` has each tree's number of nodes. A node's entry in `links` is its feature times
    /// 2³² plus its first child, or 0 for a leaf. `cuts` has a value for each node that is no
    /// leaf, and `leaves` the outputs of each that is.
    pub(in crate::recipe) fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        let (mut links, mut cuts, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let outputs = self.start.len();
        for tree in &self.trees {
            for (index, node) in (0..).zip(&tree.nodes) {
                if node.next == index {
                    links.push(0);
                    leaves.extend(&tree.values[node.leaf as usize * outputs..][..outputs]);
                } else {
                    links.push(u64::from(node.feature) << 32 | u64::from(node.next));
                    cuts.push(node.cut);
                }
            }
        }
        let sizes = Vec::from_iter(self.trees.iter().map(|tree| tree.nodes.len() as u64));
        archive.put_integers(&format!("{name}.sizes"), &sizes);
        archive.put_integers(&format!("{name}.links"), &links);
        archive.put_array(&format!("{name}.cuts"), ArrayView1::from(&cuts));
        archive.put_array(&format!("{name}.leaves"), ArrayView1::from(&leaves));
        let layout = Layout {
            columns: self.columns,
            classes: self.classes,
            start: self.start.clone(),
            reports: self.reports.clone(),
        };
        archive.put(name, &layout)
    }

    pub(in crate::recipe) fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let layout: Layout = archive.get(name)?;
        let sizes = archive.integers(&format!("{name}.sizes"))?;
        let links = archive.integers(&format!("{name}.links"))?;
        let cuts = archive.array::<Ix1>(&format!("{name}.cuts"))?.to_vec();
        let leaves = archive.array::<Ix1>(&format!("{name}.leaves"))?.to_vec();
        let unsound = || damaged(format_args!("the trees of `{name}` do not fit together"));

        let outputs = if layout.classes == 2 {
            1
        } else {
            layout.classes
        };
        let mut values = cuts.iter().chain(&leaves).chain(&layout.start);
        let sound = layout.classes >= 2
            && layout.start.len() == outputs
            && layout.columns >= 1
            && !sizes.is_empty()
            && sizes.len() == layout.reports.len() * TREES_PER_ROUND
            && values.all(|value| value.is_finite());
        if !sound {
            return Err(unsound());
        }
        let mut reader = Reader {
            links: &links,
            cuts: &cuts,
            leaves: &leaves,
            columns: layout.columns,
            outputs,
        };
        let trees = Option::from_iter(sizes.iter().map(|&size| reader.tree(size)));
        Ok(Self {
            columns: layout.columns,
            classes: layout.classes,
            start: layout.start,
            trees: trees.ok_or_else(unsound)?,
            reports: layout.reports,
        })
    }
}

/// What is left of the tensors.
struct Reader<'a> {
    links: &'a [u64],
    cuts: &'a [f32],
    leaves: &'a [f32],
    columns: usize,
    outputs: usize,
}

impl Reader<'_> {
    fn tree(&mut self, size: u64) -> Option<Tree> {
        let size = u32::try_from(size).ok().filter(|&size| size >= 1)? as usize;
        let links = self.links.split_off(..size)?;
        let (mut tree, mut depths) = (Tree::default(), vec![0; size]);
        for (index, &link) in links.iter().enumerate() {
            tree.depth = tree.depth.max(depths[index]);
            if link == 0 {
                let leaf = tree.values.len() / self.outputs;
                tree.nodes.push(Node::leaf(index, leaf));
                tree.values.extend(self.leaves.split_off(..self.outputs)?);
                continue;
            }
            let (feature, next) = ((link >> 32) as u32, link as u32);
            if next as usize <= index || feature as usize >= self.columns {
                return None;
            }
            let below = depths[index] + 1;
            for depth in depths.get_mut(next as usize..)?.get_mut(..2)? {
                *depth = below.max(*depth);
            }
            tree.nodes.push(Node {
                feature,
                cut: *self.cuts.split_off_first()?,
                next,
                leaf: 0,
            });
        }
        (tree.depth <= MAX_DEPTH).then_some(tree)
    }
}
