use genboost_trees::{Bins, Derivatives, Grower, Tree};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const ROWS: usize = 150;

/// Random rows and derivatives. No column has more values than bins, so every cut can be made.
pub struct Case {
    pub features: Array2<f32>,
    pub bins: Bins,
    pub derivatives: Derivatives,
}

impl Case {
    pub fn new(outputs: usize, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // The commonest bin, which histograms leave out, comes anywhere, first, last and between.
        let features = Array2::from_shape_fn((ROWS, 5), |(_, column)| {
            let value = rng.gen_range(-9..=9_i16);
            f32::from([value, 7, value.max(0), value.min(0), value / 4][column])
        });
        let mut draw = |low| Array2::from_shape_fn((ROWS, outputs), |_| rng.gen_range(low..1.0));
        Self {
            bins: Bins::new(features.view(), 256).unwrap(),
            derivatives: Derivatives {
                slopes: draw(-1.0),
                curvatures: draw(0.1),
            },
            features,
        }
    }

    pub fn grow(&self, grower: &Grower, rows: &[usize]) -> Tree {
        let mut rows = Vec::from_iter(rows.iter().map(|&row| row as u32));
        (grower.grow(&self.bins, &self.derivatives, &mut rows, 1)).unwrap()
    }

    /// The leaves of the tree that always takes the cut of most `worth`, found by trying them all.
    pub fn leaves(
        &self,
        rows: Vec<usize>,
        depth: usize,
        worth: &dyn Fn(&[usize]) -> f64,
    ) -> Vec<Vec<usize>> {
        let (mut to_beat, mut best) = (worth(&rows) + 1e-9, None);
        for column in self.features.columns().into_iter().filter(|_| depth > 0) {
            for cut in -9..9_i16 {
                let (left, right): (Vec<_>, Vec<_>) =
                    rows.iter().partition(|&&row| column[row] <= cut.into());
                if worth(&left) + worth(&right) > to_beat {
                    to_beat = worth(&left) + worth(&right);
                    best = Some([left, right]);
                }
            }
        }
        let below = |side| self.leaves(side, depth - 1, worth);
        best.map_or(vec![rows], |sides| sides.map(below).concat())
    }
}

pub fn all_rows() -> Vec<usize> {
    (0..ROWS).collect()
}

pub fn of_depth(depth: usize) -> Grower {
    Grower {
        depth,
        ..Grower::default()
    }
}
