//! Grows one tree from histograms of a loss's first and second derivatives.

use genboost_boost::error::{expect_count, require};
use genboost_boost::{Error, Result};
use ndarray::Array2;
use rand::seq::index;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bins::Bins;
use crate::grower::Grower;
use crate::histogram::{Histogram, Histograms};
use crate::split::Search;
use crate::sums::Sums;
use crate::threads::{join, share};
use crate::tree::Tree;

/// The additions to a node's histogram from which its subtree is worth another thread.
const WORTH_FORKING: f64 = 20_000.0;
/// The rows whose derivatives a thread copies at a time.
const ROWS_AT_ONCE: usize = 16_384;

/// The derivatives of each row's weighted loss, rows by outputs.
#[derive(Clone, Debug)]
pub struct Derivatives {
    /// The first derivatives.
    pub slopes: Array2<f32>,
    /// The second, which are not negative.
    pub curvatures: Array2<f32>,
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
}

/// What all branches of a tree share. Its splits are chosen by up to `L` outputs.
struct Growth<'a, const L: usize> {
    bins: &'a Bins,
    settings: &'a Grower,
    outputs: usize,
    /// Row after row.
    slopes: &'a [f32],
    curvatures: &'a [f32],
    histograms: Histograms<'a, L>,
}

/// A node that is still to be split or made a leaf.
struct Bud<'r> {
    node: usize,
    depth: usize,
    rows: &'r mut [u32],
    /// Working memory, as long as the rows.
    spare: &'r mut [u32],
}

/// A part of a tree that one thread grows.
struct Bough<'g, const L: usize> {
    growth: &'g Growth<'g, L>,
    rng: &'g mut ChaCha8Rng,
    search: Search<L>,
    tree: Tree,
}

impl<'a, const L: usize> Growth<'a, L> {
    fn grow(
        bins: &'a Bins,
        settings: &'a Grower,
        [slopes, curvatures]: [&'a [f32]; 2],
        rows: &mut [u32],
        rng: &mut ChaCha8Rng,
    ) -> Tree {
        let outputs = slopes.len() / bins.rows();
        let chosen =
            index::sample(rng, outputs, outputs.min(L).min(settings.split_outputs)).into_vec();
        let mut by_row = vec![Sums::ZERO; bins.rows()];
        let parts = by_row.chunks_mut(ROWS_AT_ONCE);
        share((0..).step_by(ROWS_AT_ONCE).zip(parts), |(first, part)| {
            for (row, sums) in (first..).zip(part) {
                for (lane, output) in chosen.iter().enumerate().take(L) {
                    sums.slope[lane] = slopes[row * outputs + output];
                    sums.curvature[lane] = curvatures[row * outputs + output];
                }
            }
        });
        let growth = Self {
            bins,
            settings,
            outputs,
            slopes,
            curvatures,
            histograms: Histograms::new(bins, by_row),
        };
        let histogram = growth.histograms.of(rows);
        let root = Bud {
            node: 0,
            depth: 0,
            spare: &mut vec![0; rows.len()],
            rows,
        };
        growth.subtree(root, histogram, rng)
    }

    /// What grows from `bud`, as a tree of its own.
    fn subtree(&self, bud: Bud, histogram: Histogram<L>, rng: &mut ChaCha8Rng) -> Tree {
        let mut bough = Bough {
            growth: self,
            rng,
            search: Search::new(),
            tree: Tree::new(self.bins.features, self.outputs),
        };
        bough.branch(Bud { node: 0, ..bud }, histogram);
        bough.tree
    }
}

impl<const L: usize> Bough<'_, L> {
    fn branch(&mut self, bud: Bud, mut histogram: Histogram<L>) {
        let growth = self.growth;
        let (bins, settings, histograms) = (growth.bins, growth.settings, &growth.histograms);
        let least = settings.least_rows_to_split;
        let split = (bud.rows.len() >= least)
            .then(|| (self.search).best_split(settings, &bins.columns, &histogram, self.rng));
        let Some((column, bin)) = split.flatten() else {
            histograms.give_back(histogram);
            return self.leaf(&bud);
        };
        let next = (self.tree).split(bud.node, column.feature, column.cuts[usize::from(bin)]);
        let mut children = bud.divide(&column.codes, bin, next);
        children.sort_by_key(|child| child.rows.len());
        let [small, large] = children;

        if large.depth == settings.depth || large.rows.len() < least {
            histograms.give_back(histogram);
            self.leaf(&small);
            return self.leaf(&large);
        }
        // The larger child's histogram is what the smaller leaves of its parent's.
        let of_small = histograms.of(small.rows);
        histogram.take_out(&of_small);
        if small.rows.len() as f64 * bins.entries_per_row() < WORTH_FORKING {
            self.branch(small, of_small);
            return self.branch(large, histogram);
        }
        let (node, mut rng) = (small.node, ChaCha8Rng::from_seed(self.rng.r#gen()));
        let (subtree, ()) = join(
            || growth.subtree(small, of_small, &mut rng),
            || self.branch(large, histogram),
        );
        self.tree.graft(node, subtree);
    }

    fn leaf(&mut self, bud: &Bud) {
        let Growth {
            settings,
            outputs,
            slopes,
            curvatures,
            ..
        } = *self.growth;
        self.tree.make_leaf(bud.node, bud.depth);
        let step = |(slope, curvature): (f32, f32)| {
            let (value, largest) = (settings.step * -slope / curvature, settings.largest_value);
            match slope.is_finite() && curvature.is_finite() && curvature > 0.0 {
                true => value.clamp(-largest, largest),
                false => f32::NAN,
            }
        };
        let rows = bud.rows.iter().map(|&row| row as usize);
        if outputs == 1 {
            let sums = rows.fold((0.0, settings.ridge), |(slope, curvature), row| {
                (slope + slopes[row], curvature + curvatures[row])
            });
            return self.tree.values.push(step(sums));
        }
        let (mut slope, mut curvature) = (vec![0.0; outputs], vec![settings.ridge; outputs]);
        for row in rows {
            for (sums, all) in [(&mut slope, slopes), (&mut curvature, curvatures)] {
                for (sum, value) in sums.iter_mut().zip(&all[row * outputs..]) {
                    *sum += value;
                }
            }
        }
        (self.tree.values).extend(slope.into_iter().zip(curvature).map(step));
    }
}

impl Bud<'_> {
    /// Its children, nodes `next` and the one after: the rows up to `bin`, and the rest, in order.
    fn divide(self, codes: &[u8], bin: u8, next: usize) -> [Self; 2] {
        let (rows, spare, mut left) = (self.rows, self.spare, 0);
        let spare = &mut spare[..rows.len()];
        for place in 0..rows.len() {
            let row = rows[place];
            (rows[left], spare[place - left]) = (row, row);
            left += usize::from(codes[row as usize] <= bin);
        }
        let (rows, right_rows) = rows.split_at_mut(left);
        right_rows.copy_from_slice(&spare[..right_rows.len()]);
        let (spare, right_spare) = spare.split_at_mut(left);
        let child = |node, rows, spare| Self {
            node,
            depth: self.depth + 1,
            rows,
            spare,
        };
        [
            child(next, rows, spare),
            child(next + 1, right_rows, right_spare),
        ]
    }
}
