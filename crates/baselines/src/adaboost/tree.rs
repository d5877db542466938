//! A decision tree made of linfa's trees of depth 1.
//!
//! Below its root, linfa 0.8 tries a cut after a repeated value only if the last row of the whole
//! data set with that value is in the node. On whole-number features it thereby misses most cuts.
//! Fitting a stump to each node's own rows has it try them all.

use linfa::traits::Fit;
use linfa::{Dataset, ParamGuard};
use linfa_trees::DecisionTree;
use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::Result;

#[derive(Debug)]
pub(super) enum Tree {
    Leaf(usize),
    Cut {
        feature: usize,
        threshold: f32,
        /// For values up to the threshold, and above it.
        branches: Box<[Tree; 2]>,
    },
}

impl Tree {
    pub(super) fn grow(x: ArrayView2<f32>, y: ArrayView1<usize>, depth: usize) -> Result<Self> {
        let leaf = || Ok(Self::Leaf(commonest(y)));
        if depth == 0 || y.iter().all(|&class| class == y[0]) {
            return leaf();
        }
        let params = DecisionTree::params().max_depth(Some(1)).check()?;
        let stump = params.fit(&Dataset::new(x.to_owned(), y.to_owned()))?;
        // A root keeps its split even if linfa prunes it because both sides favour one class.
        let (feature, threshold, impurity_decrease) = stump.root_node().split();
        let (low, high): (Vec<_>, Vec<_>) =
            (0..y.len()).partition(|&row| x[[row, feature]] <= threshold);
        if impurity_decrease <= 0.0 || low.is_empty() || high.is_empty() {
            return leaf();
        }
        let branch = |rows: &[usize]| {
            let (x, y) = (x.select(Axis(0), rows), y.select(Axis(0), rows));
            Self::grow(x.view(), y.view(), depth - 1)
        };
        Ok(Self::Cut {
            feature,
            threshold,
            branches: Box::new([branch(&low)?, branch(&high)?]),
        })
    }

    pub(super) fn classify(&self, row: ArrayView1<f32>) -> usize {
        match self {
            Self::Leaf(class) => *class,
            Self::Cut {
                feature,
                threshold,
                branches,
            } => branches[usize::from(row[*feature] > *threshold)].classify(row),
        }
    }
}

/// The smallest of the most frequent classes.
fn commonest(classes: ArrayView1<usize>) -> usize {
    let mut sorted = classes.to_vec();
    sorted.sort_unstable();
    let runs = sorted.chunk_by(|a, b| a == b).rev();
    runs.max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn cuts_between_repeated_values_below_the_root() {
        // The root cuts the first feature. The last rows with each value of the second go right.
        let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
        let y = array![0, 1, 2, 2];
        let tree = Tree::grow(x.view(), y.view(), 2).unwrap();
        assert_eq!(x.map_axis(Axis(1), |row| tree.classify(row)), y);
    }
}
