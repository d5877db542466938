//! Grows one tree from histograms of a loss's first and second derivatives.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Error, Result};
use ndarray::Array2;
use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bins::{Bins, Column};
use crate::sums::Sums;
use crate::tree::{MAX_DEPTH, Tree};

/// A split must gain more than rounding can.
const LEAST_GAIN: f32 = 1e-5;

/// The derivatives of each row's weighted loss, rows by outputs.
#[derive(Clone, Debug)]
pub struct Derivatives {
    /// The first derivatives.
    pub slopes: Array2<f32>,
    /// The second, which are not negative.
    pub curvatures: Array2<f32>,
}

/// How a tree is grown.
#[derive(Clone, Debug, PartialEq)]
pub struct Grower {
    /// The most cuts on the way to a leaf; 6 by default.
    pub depth: usize,
    /// The factor on each leaf's Newton step; 1 by default.
    pub step: f32,
    /// No leaf's value is larger in size. Where there is little curvature, Newton's step overshoots.
    pub largest_value: f32,
    /// Added to each leaf's curvature; 1 by default.
    pub ridge: f32,
    /// A node with fewer rows is a leaf; 2 by default.
    pub least_rows_to_split: usize,
    /// The share of the columns that a split tries; all by default.
    pub column_share: f64,
    /// The most cuts that a split tries in a column; all by default.
    pub cuts_tried: usize,
    /// With more outputs than this, or than 128, so many are drawn to choose the splits. The
    /// leaves still serve them all. It is 8 by default.
    pub split_outputs: usize,
}

impl Default for Grower {
    fn default() -> Self {
        Self {
            depth: 6,
            step: 1.0,
            largest_value: f32::MAX,
            ridge: 1.0,
            least_rows_to_split: 2,
            column_share: 1.0,
            cuts_tried: usize::MAX,
            split_outputs: 8,
        }
    }
}

impl Grower {
    /// The tree that best follows the Newton direction on `rows`, which it reorders.
    pub fn grow(
        &self,
        bins: &Bins,
        derivatives: &Derivatives,
        rows: &mut [u32],
        seed: u64,
    ) -> Result<Tree> {
        self.grow_with(
            bins,
            derivatives,
            rows,
            &mut ChaCha8Rng::seed_from_u64(seed),
        )
    }

    /// The same, with its random choices drawn from `rng`.
    pub fn grow_with(
        &self,
        bins: &Bins,
        derivatives: &Derivatives,
        rows: &mut [u32],
        rng: &mut ChaCha8Rng,
    ) -> Result<Tree> {
        self.check()?;
        let Derivatives { slopes, curvatures } = derivatives;
        expect_count("rows of slopes", bins.rows(), slopes.nrows())?;
        expect_count("rows of curvatures", bins.rows(), curvatures.nrows())?;
        expect_count("outputs of curvatures", slopes.ncols(), curvatures.ncols())?;
        if slopes.is_empty() || bins.features == 0 {
            return Err(Error::Empty);
        }
        let last = rows.iter().copied().max().unwrap_or(0);
        require(
            (last as usize) < bins.rows(),
            "a row",
            last,
            "among the bins' rows",
        )?;
        let grow = match self.lanes(slopes.ncols()) {
            1 => Growth::<1>::grow,
            4 => Growth::<4>::grow,
            8 => Growth::<8>::grow,
            32 => Growth::<32>::grow,
            _ => Growth::<128>::grow,
        };
        let (slopes, curvatures) = (slopes.as_standard_layout(), curvatures.as_standard_layout());
        let flat = [&slopes, &curvatures].map(|values| values.as_slice().unwrap_or_default());
        let tree = grow(bins, self, flat, rows, rng);
        // Every derivative is summed in some leaf, so this takes no pass over the rows.
        let is_sound = !tree.values.iter().any(|value| value.is_nan());
        let rule = "finite, and a curvature not negative";
        require(is_sound, "a derivative", "out of range", rule).map(|()| tree)
    }

    /// The outputs that a histogram has room for, which a tree's cost follows.
    pub fn lanes(&self, outputs: usize) -> usize {
        let wanted = outputs.min(self.split_outputs);
        [1, 4, 8, 32]
            .into_iter()
            .find(|&lanes| lanes >= wanted)
            .unwrap_or(128)
    }

    fn check(&self) -> Result<()> {
        require(
            (1..=MAX_DEPTH).contains(&self.depth),
            "depth",
            self.depth,
            "from 1 to 256",
        )?;
        for (name, value) in [
            ("step", self.step),
            ("largest_value", self.largest_value),
            ("ridge", self.ridge),
        ] {
            require(
                value > 0.0 && value.is_finite(),
                name,
                value,
                "a positive number",
            )?;
        }
        for (name, count) in [
            ("cuts_tried", self.cuts_tried),
            ("split_outputs", self.split_outputs),
        ] {
            require(count >= 1, name, count, "at least 1")?;
        }
        let share = self.column_share;
        require(
            share > 0.0 && share <= 1.0,
            "column_share",
            share,
            "above 0 and at most 1",
        )
    }
}

struct Split {
    column: usize,
    /// The last bin on the left.
    bin: usize,
    worth: f32,
}

/// A tree under way, whose splits are chosen by up to `L` outputs.
struct Growth<'a, const L: usize> {
    bins: &'a Bins,
    settings: &'a Grower,
    /// Row after row.
    slopes: &'a [f32],
    curvatures: &'a [f32],
    by_row: Vec<Sums<L>>,
    rng: &'a mut ChaCha8Rng,
    spare_histograms: Vec<Vec<Sums<L>>>,
    right_rows: Vec<u32>,
    tree: Tree,
}

impl<'a, const L: usize> Growth<'a, L> {
    fn grow(
        bins: &'a Bins,
        settings: &'a Grower,
        [slopes, curvatures]: [&'a [f32]; 2],
        rows: &mut [u32],
        rng: &'a mut ChaCha8Rng,
    ) -> Tree {
        let outputs = slopes.len() / bins.rows();
        let chosen =
            index::sample(rng, outputs, outputs.min(L).min(settings.split_outputs)).into_vec();
        let mut by_row = vec![Sums::ZERO; bins.rows()];
        for &row in rows.iter() {
            let (sums, first) = (&mut by_row[row as usize], row as usize * outputs);
            for (lane, output) in chosen.iter().enumerate() {
                sums.slope[lane] = slopes[first + output];
                sums.curvature[lane] = curvatures[first + output];
            }
        }
        let mut growth = Self {
            bins,
            settings,
            slopes,
            curvatures,
            by_row,
            rng,
            spare_histograms: Vec::new(),
            right_rows: vec![0; rows.len()],
            tree: Tree::new(bins.features, outputs),
        };
        let histogram = growth.histogram(rows);
        growth.branch(0, 0, rows, histogram);
        growth.tree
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
        let next = self
            .tree
            .split(node, column.feature, column.cuts[split.bin]);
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
        let (settings, outputs) = (self.settings, self.tree.outputs);
        self.tree.make_leaf(node, depth);
        for output in 0..outputs {
            let (mut slope, mut curvature) = (0.0, settings.ridge);
            for place in rows.iter().map(|&row| row as usize * outputs + output) {
                slope += self.slopes[place];
                curvature += self.curvatures[place];
            }
            let (value, largest) = (settings.step * -slope / curvature, settings.largest_value);
            let is_sound = slope.is_finite() && curvature.is_finite() && curvature > 0.0;
            self.tree.values.push(match is_sound {
                true => value.clamp(-largest, largest),
                false => f32::NAN,
            });
        }
    }
}
