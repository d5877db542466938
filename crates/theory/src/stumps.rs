//! The empirical complexity of decision stumps on a given sample.

use ndarray::ArrayView2;

use crate::error::{Result, not_empty, require};
use crate::margin::check_row;
use crate::signs::{self, LANES, Maximise, MonteCarlo, Signs};

/// Keeps twice any sum of signs within an `i32`.
const MOST_ROWS: usize = 500_000_000;

/// One feature's rows in ascending order, and where each run of equal values ends.
#[derive(Debug, Clone)]
struct Column {
    order: Vec<u32>,
    ends: Vec<u32>,
}

/// Every stump with leaves in `[0, 1]`, on one sample.
///
/// Building it sorts each feature once. After that a sign vector costs one pass over the table.
///
/// ```
/// use genboost_theory::Stumps;
/// use ndarray::array;
///
/// let stumps = Stumps::new(array![[0.0], [1.0]].view())?;
/// assert_eq!(stumps.exact()?, 0.5); // Stumps fit both points, whatever their signs.
/// # Ok::<(), genboost_theory::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Stumps {
    columns: Vec<Column>,
    samples: usize,
}

impl Stumps {
    /// Takes the sample as rows by features.
    pub fn new<F: Copy + Into<f64>>(rows: ArrayView2<F>) -> Result<Self> {
        not_empty("rows", rows.len())?;
        let samples = rows.nrows();
        require(samples <= MOST_ROWS, "samples", "at most 5e8", samples)?;
        for (index, row) in rows.outer_iter().enumerate() {
            check_row("rows", index, row)?;
        }
        let sort = |values: ndarray::ArrayView1<F>| {
            let mut sorted: Vec<(f64, u32)> = values.iter().map(|&v| v.into()).zip(0..).collect();
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let ends = (1..samples).filter(|&at| sorted[at - 1].0 < sorted[at].0);
            Column {
                ends: ends.map(|at| at as u32).collect(),
                order: sorted.iter().map(|entry| entry.1).collect(),
            }
        };
        let columns = rows.columns().into_iter().map(sort).collect();
        Ok(Self { columns, samples })
    }

    /// The number of distinct splits of the sample, for [`Trees`](crate::Trees).
    pub fn thresholds(&self) -> u64 {
        let counts = self.columns.iter().map(|column| column.ends.len() as u64);
        counts.sum()
    }

    /// The empirical complexity, over every sign vector of at most 20 rows.
    pub fn exact(&self) -> Result<f64> {
        signs::exact(self)
    }

    /// An estimate of it from `draws` random sign vectors.
    pub fn monte_carlo(&self, draws: u64, seed: u64) -> Result<MonteCarlo> {
        signs::monte_carlo(self, draws, seed)
    }
}

fn add(sums: &mut [i32; LANES], signs: &Signs) {
    for (sum, &sign) in sums.iter_mut().zip(signs) {
        *sum += i32::from(sign);
    }
}

impl Maximise for Stumps {
    fn samples(&self) -> usize {
        self.samples
    }

    fn width(&self) -> f64 {
        1.0
    }

    fn work(&self) -> usize {
        self.samples * self.columns.len()
    }

    /// With `S` the sum of the signs and `P` their sum left of a split, the better way to label
    /// the two sides scores `|P - S/2|`. The constant stumps are the split with `P = 0`.
    fn suprema(&self, signs: &[Signs]) -> [f64; LANES] {
        let mut total = [0; LANES];
        signs.iter().for_each(|signs| add(&mut total, signs));
        let mut best = total.map(i32::abs);
        for column in &self.columns {
            let (mut left, mut start) = ([0; LANES], 0);
            for &end in &column.ends {
                for &row in &column.order[start..end as usize] {
                    add(&mut left, &signs[row as usize]);
                }
                start = end as usize;
                for lane in 0..LANES {
                    best[lane] = best[lane].max((2 * left[lane] - total[lane]).abs());
                }
            }
        }
        best.map(|twice| f64::from(twice) / (2.0 * self.samples as f64))
    }
}
