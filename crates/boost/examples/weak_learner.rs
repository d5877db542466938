//! A weak learner of your own, which has no gradient to follow: Algorithm 3 boosts it all the same.
//!
//! `cargo run -p genboost-boost --example weak_learner`

use std::sync::Arc;

use genboost_boost::ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use genboost_boost::{
    Booster, Examples, Result, Settings, Training, Transformer, Update, WeakLearner, WeakTask,
};
use genboost_cpu::CpuEngine;

/// Cuts the space into the cells around this many of the rows.
#[derive(Debug)]
pub struct Cells(pub usize);

/// Gives a row the mean descent of its cell.
#[derive(Debug)]
struct CellMeans {
    centres: Array2<f32>,
    means: Array2<f32>,
}

fn nearest(centres: &Array2<f32>, row: ArrayView1<f32>) -> usize {
    let distances = (centres - &row).pow2().sum_axis(Axis(1));
    let cells = 0..centres.nrows();
    cells
        .min_by(|&a, &b| distances[a].total_cmp(&distances[b]))
        .unwrap_or(0)
}

impl WeakLearner for Cells {
    fn fit(&self, task: &WeakTask) -> Result<Arc<dyn Transformer>> {
        let rows = task.inputs.nrows();
        let chosen = (0..rows)
            .cycle()
            .skip(task.seed as usize % rows)
            .take(self.0);
        let centres = task.inputs.select(Axis(0), &Vec::from_iter(chosen));
        let mut sums = Array2::<f32>::zeros((self.0, task.descent.ncols()));
        let mut counts = Array2::<f32>::ones((self.0, 1));
        for (row, descent) in task.inputs.outer_iter().zip(task.descent.outer_iter()) {
            let cell = nearest(&centres, row);
            sums.row_mut(cell).scaled_add(1.0, &descent);
            counts[[cell, 0]] += 1.0;
        }
        let means = sums / counts;
        Ok(Arc::new(CellMeans { centres, means }))
    }
}

impl Transformer for CellMeans {
    fn transform(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let cells = Vec::from_iter(inputs.outer_iter().map(|row| nearest(&self.centres, row)));
        self.means.select(Axis(0), &cells)
    }
}

fn main() -> Result<()> {
    // Points of the plane, spread evenly.
    let x = Array2::from_shape_fn((1000, 2), |(row, column)| {
        4.0 * (row as f32 * [0.754_877_7, 0.569_840_3][column]).fract() - 2.0
    });
    let y = x.map_axis(Axis(1), |point| usize::from(point[0] * point[1] > 0.0));

    let settings = Settings {
        update: Update::Gradient,
        rounds: 3,
        width: 16,
        ..Settings::default()
    };
    let booster =
        Booster::new(settings, Arc::new(CpuEngine::new(1)))?.with_weak_learner(Cells(12))?;
    let model = booster.train(Training::new(Examples::new(x.view(), y.view(), 2)?))?;
    for report in model.reports() {
        println!(
            "round {}: accuracy {:.3}",
            report.round, report.train.accuracy
        );
    }
    Ok(())
}
