//! Trees that name one class, as AdaBoost and DeepBoost want them.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Result, best_class};
use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};

use crate::bins::Bins;
use crate::grow::Derivatives;
use crate::grower::Grower;
use crate::tree::Tree;

/// In rows of mean weight. A side lighter than this is mostly the rounding error of a difference.
const RIDGE: f32 = 1e-2;

/// A tree whose leaves each name a class.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassTree(Tree);

impl ClassTree {
    /// Grows one tree, and returns it cut to each depth from 1, up to `depth` or to its own.
    ///
    /// `gains` says what each row gains from each class. A leaf takes the class that gains most,
    /// and a cut fits the gains in least squares under the rows' `weights`. Where a row gains its
    /// weight from its own class, that is Gini's rule. With over 128 classes, a fixed 128 of
    /// them choose the cuts.
    pub fn grow(
        bins: &Bins,
        gains: ArrayView2<f64>,
        weights: &[f64],
        depth: usize,
    ) -> Result<Vec<Self>> {
        expect_count("weights", gains.nrows(), weights.len())?;
        for &weight in weights {
            let is_valid = weight.is_finite() && weight >= 0.0;
            require(is_valid, "weight", weight, "finite and not negative")?;
        }
        let unit = (weights.len() as f64 / weights.iter().sum::<f64>()).min(f64::MAX);
        // Subnormal numbers would slow the sums down a hundredfold.
        let narrow = |value: f64| match value * unit {
            small if small.abs() < 1e-15 => 0.0,
            value => value as f32,
        };
        let derivatives = Derivatives {
            slopes: Array2::from_shape_fn(gains.dim(), |place| -narrow(gains[place])),
            curvatures: Array2::from_shape_fn(gains.dim(), |(row, _)| narrow(weights[row])),
        };
        let grower = Grower {
            depth,
            ridge: RIDGE,
            split_outputs: usize::MAX,
            ..Grower::default()
        };
        let mut rows =
            Vec::from_iter((0..weights.len() as u32).filter(|&row| weights[row as usize] > 0.0));
        let tree = grower.grow(bins, &derivatives, &mut rows, 0)?;

        let mut sums = Array2::<f64>::zeros((tree.nodes.len(), gains.ncols()));
        tree.walk(bins.rows(), tree.goes_right_in(bins)?, |row, node| {
            sums.row_mut(node).scaled_add(1.0, &gains.row(row));
        });
        for node in (0..tree.nodes.len()).rev() {
            if let Some(child) = tree.first_child(node) {
                let both = &sums.row(child) + &sums.row(child + 1);
                sums.row_mut(node).assign(&both);
            }
        }
        let classes = sums.map_axis(Axis(1), best_class).to_vec();
        Ok((1..=tree.depth.max(1))
            .map(|depth| Self::cut(&tree, &classes, depth))
            .collect())
    }

    /// The first `depth` levels of `tree`, less the cuts that have one class on both sides.
    fn cut(tree: &Tree, classes: &[usize], depth: usize) -> Self {
        fn only_class(tree: &Tree, classes: &[usize], node: usize, levels: usize) -> Option<usize> {
            let Some(child) = tree.first_child(node).filter(|_| levels > 0) else {
                return Some(classes[node]);
            };
            let class = only_class(tree, classes, child, levels - 1)?;
            only_class(tree, classes, child + 1, levels - 1).filter(|&other| other == class)
        }
        let (mut kept, mut waiting) = (Tree::new(tree.features, 1), vec![(0, 0, 0)]);
        while let Some((old, new, level)) = waiting.pop() {
            if let Some(class) = only_class(tree, classes, old, depth - level) {
                kept.make_leaf(new, level);
                kept.values.push(class as f32);
                continue;
            }
            let node = tree.nodes[old];
            let (from, to) = (
                node.next as usize,
                kept.split(new, node.feature as usize, node.cut),
            );
            waiting.extend([(from, to, level + 1), (from + 1, to + 1, level + 1)]);
        }
        Self(kept)
    }

    /// The most cuts on the way to a leaf.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// The number of cuts.
    pub fn splits(&self) -> usize {
        self.0.splits()
    }

    /// The class of each row.
    pub fn classify(&self, features: ArrayView2<f32>) -> Result<Array1<usize>> {
        Ok(self
            .0
            .predict(features)?
            .column(0)
            .mapv(|class| class as usize))
    }

    /// The same for the rows of the `bins` that it was grown on.
    pub fn classify_binned(&self, bins: &Bins) -> Result<Array1<usize>> {
        let mut classes = vec![0.0; bins.rows()];
        self.0.add_binned_to(bins, &mut classes)?;
        Ok(aview1(&classes).mapv(|class| class as usize))
    }
}
