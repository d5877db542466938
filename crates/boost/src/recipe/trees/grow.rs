//! Grows one tree from histograms of the loss's first and second derivatives.

use std::array;

use rand::Rng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use super::TreeSettings;
use super::bins::{Bins, Column};
use super::tree::{Node, Tree};

/// A split must gain more than rounding can.
const LEAST_GAIN: f32 = 1e-5;

/// The derivatives of each row's loss, in each output.
pub(super) struct Derivatives {
    pub(super) outputs: usize,
    pub(super) slopes: Vec<f32>,
    pub(super) curvatures: Vec<f32>,
}

/// Summed derivatives in the `L` outputs that choose the splits.
#[derive(Clone, Copy)]
struct Sums<const L: usize> {
    slope: [f32; L],
    curvature: [f32; L],
}

impl<const L: usize> Sums<L> {
    const ZERO: Self = Self {
        slope: [0.0; L],
        curvature: [0.0; L],
    };

    fn plus(&self, other: &Self) -> Self {
        Self {
            slope: array::from_fn(|k| self.slope[k] + other.slope[k]),
            curvature: array::from_fn(|k| self.curvature[k] + other.curvature[k]),
        }
    }

    fn minus(&self, other: &Self) -> Self {
        Self {
            slope: array::from_fn(|k| self.slope[k] - other.slope[k]),
            curvature: array::from_fn(|k| self.curvature[k] - other.curvature[k]),
        }
    }

    /// Twice the fall in the loss from a Newton step on these rows.
    fn worth(&self, ridge: f32) -> f32 {
        let term = |k: usize| self.slope[k].powi(2) / (self.curvature[k].max(0.0) + ridge);
        array::from_fn::<f32, L, _>(term).iter().sum()
    }
}

struct Split {
    column: usize,
    /// The last bin on the left.
    bin: usize,
    worth: f32,
}

struct Grower<'a, const L: usize> {
    bins: &'a Bins,
    settings: &'a TreeSettings,
    derivatives: &'a Derivatives,
    by_row: Vec<Sums<L>>,
    rng: &'a mut ChaCha8Rng,
    spare_histograms: Vec<Vec<Sums<L>>>,
    right_rows: Vec<u32>,
    tree: Tree,
}

/// The tree that best follows the Newton direction on `rows`, which it reorders.
pub(super) fn grow(
    bins: &Bins,
    settings: &TreeSettings,
    derivatives: &Derivatives,
    rows: &mut [u32],
    rng: &mut ChaCha8Rng,
) -> Tree {
    let grow = match super::lanes(derivatives.outputs) {
        1 => Grower::<1>::grow,
        4 => Grower::<4>::grow,
        _ => Grower::<8>::grow,
    };
    grow(bins, settings, derivatives, rows, rng)
}

impl<'a, const L: usize> Grower<'a, L> {
    fn grow(
        bins: &'a Bins,
        settings: &'a TreeSettings,
        derivatives: &'a Derivatives,
        rows: &mut [u32],
        rng: &'a mut ChaCha8Rng,
    ) -> Tree {
        // With many classes, a random few choose the splits. The leaves still serve them all.
        let outputs = derivatives.outputs;
        let chosen = index::sample(rng, outputs, outputs.min(L)).into_vec();
        let mut by_row = vec![Sums::ZERO; derivatives.slopes.len() / outputs];
        for &row in rows.iter() {
            let (sums, first) = (&mut by_row[row as usize], row as usize * outputs);
            for (lane, output) in chosen.iter().enumerate() {
                sums.slope[lane] = derivatives.slopes[first + output];
                sums.curvature[lane] = derivatives.curvatures[first + output];
            }
        }
        let mut grower = Self {
            bins,
            settings,
            derivatives,
            by_row,
            rng,
            spare_histograms: Vec::new(),
            right_rows: vec![0; rows.len()],
            tree: Tree::default(),
        };
        grower.tree.nodes.push(Node::default());
        let histogram = grower.histogram(rows);
        grower.branch(0, 0, rows, histogram);
        grower.tree
    }

    /// The sums in each slot, and last those of all `rows`.
    fn histogram(&mut self, rows: &[u32]) -> Vec<Sums<L>> {
        let mut histogram = self.spare_histograms.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.bins.slots + 1, Sums::ZERO);
        let mut total = Sums::ZERO;
        for &row in rows {
            let sums = self.by_row[row as usize];
            total = total.plus(&sums);
            for &slot in self.bins.entries(row as usize) {
                let slot = &mut histogram[slot as usize];
                *slot = slot.plus(&sums);
            }
        }
        histogram[self.bins.slots] = total;
        histogram
    }

    fn branch(&mut self, node: usize, depth: usize, rows: &mut [u32], mut histogram: Vec<Sums<L>>) {
        let least = self.settings.least_rows_to_split;
        let split = (rows.len() >= least).then(|| self.best_split(&histogram));
        let Some(split) = split.flatten() else {
            self.spare_histograms.push(histogram);
            return self.leaf(node, depth, rows);
        };
        let column = &self.bins.columns[split.column];
        let next = self.tree.nodes.len();
        self.tree.nodes[node] = Node {
            feature: column.feature as u32,
            cut: column.cuts[split.bin],
            next: next as u32,
            leaf: 0,
        };
        self.tree.nodes.extend([Node::default(); 2]);
        let on_left = self.partition(rows, column, split.bin);
        let (left, right) = rows.split_at_mut(on_left);
        let mut children = [(next, left), (next + 1, right)];
        children.sort_by_key(|(_, rows)| rows.len());
        let [(small_node, small), (large_node, large)] = children;

        if depth + 1 == self.settings.depth || large.len() < least {
            self.spare_histograms.push(histogram);
            self.leaf(small_node, depth + 1, small);
            return self.leaf(large_node, depth + 1, large);
        }
        // The larger child's histogram is what the smaller leaves of its parent's.
        let of_small = self.histogram(small);
        for (sums, taken) in histogram.iter_mut().zip(&of_small) {
            *sums = sums.minus(taken);
        }
        self.branch(small_node, depth + 1, small, of_small);
        self.branch(large_node, depth + 1, large, histogram);
    }

    fn best_split(&mut self, histogram: &[Sums<L>]) -> Option<Split> {
        let (settings, columns) = (self.settings, &self.bins.columns);
        let total = histogram[self.bins.slots];
        let mut to_beat = total.worth(settings.ridge) * (1.0 + LEAST_GAIN) + LEAST_GAIN;
        let mut best = None;
        let tried = (columns.len() as f64 * settings.column_share).ceil() as usize;
        for index in index::sample(self.rng, columns.len(), tried) {
            let split = self.best_cut(index, &histogram[columns[index].slots.clone()], &total);
            if split.worth > to_beat {
                to_beat = split.worth;
                best = Some(split);
            }
        }
        best
    }

    /// Tries evenly spaced cuts from a random start, which smooths the sum of many trees.
    fn best_cut(&mut self, index: usize, histogram: &[Sums<L>], total: &Sums<L>) -> Split {
        let (column, ridge) = (&self.bins.columns[index], self.settings.ridge);
        let stride = column.cuts.len().div_ceil(self.settings.cuts_tried);
        let start = if stride > 1 {
            self.rng.gen_range(0..stride as u32) as usize
        } else {
            0
        };
        let mut best = Split {
            column: index,
            bin: 0,
            worth: 0.0,
        };
        let mut consider = |bin: usize, side: &Sums<L>| {
            let worth = side.worth(ridge) + total.minus(side).worth(ridge);
            if worth > best.worth {
                (best.bin, best.worth) = (bin, worth);
            }
        };
        // The commonest bin's slot is empty, so each cut sums the side that lacks it.
        let cuts = (start..column.cuts.len()).step_by(stride);
        let (mut side, mut reached) = (Sums::ZERO, 0);
        for bin in cuts.clone().take_while(|&bin| bin < column.commonest) {
            side = (histogram[reached..=bin].iter()).fold(side, |side, sums| side.plus(sums));
            reached = bin + 1;
            consider(bin, &side);
        }
        (side, reached) = (Sums::ZERO, histogram.len());
        for bin in cuts.rev().take_while(|&bin| bin >= column.commonest) {
            side = (histogram[bin + 1..reached].iter()).fold(side, |side, sums| side.plus(sums));
            reached = bin + 1;
            consider(bin, &side);
        }
        best
    }

    /// Moves the rows up to `bin` to the front, in order, and counts them.
    fn partition(&mut self, rows: &mut [u32], column: &Column, bin: usize) -> usize {
        let (mut left, mut right) = (0, 0);
        for place in 0..rows.len() {
            let row = rows[place];
            let goes_right = usize::from(usize::from(column.codes[row as usize]) > bin);
            (rows[left], self.right_rows[right]) = (row, row);
            left += 1 - goes_right;
            right += goes_right;
        }
        rows[left..].copy_from_slice(&self.right_rows[..right]);
        left
    }

    fn leaf(&mut self, node: usize, depth: usize, rows: &[u32]) {
        let (derivatives, settings) = (self.derivatives, self.settings);
        let outputs = derivatives.outputs;
        self.tree.nodes[node] = Node::leaf(node, self.tree.values.len() / outputs);
        self.tree.depth = self.tree.depth.max(depth);
        for output in 0..outputs {
            let (mut slope, mut curvature) = (0.0, settings.ridge);
            for place in rows.iter().map(|&row| row as usize * outputs + output) {
                slope += derivatives.slopes[place];
                curvature += derivatives.curvatures[place];
            }
            // A class that is rare here has little curvature, and Newton's step overshoots.
            let value = settings.step * -slope / curvature;
            self.tree.values.push(value.clamp(-1.0, 1.0));
        }
    }
}
