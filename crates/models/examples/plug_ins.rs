//! A way of composing and a weak learner of your own, on two interleaved spirals.
//!
//! `cargo run --example plug_ins`

use std::sync::Arc;

use genboost_boost::{
    Booster, Composition, Examples, Method, Reads, Settings, Training, Transformer, Update,
    WeakLearner, WeakTask, Wiring,
};
use genboost_models::{Device, TorchEngine};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Each round has one block on each of the two layers before it.
#[derive(Debug)]
pub struct LastTwo;

impl Composition for LastTwo {
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring {
        let layer = |layer| {
            if layer == 0 {
                Reads::Input
            } else {
                Reads::Round(layer)
            }
        };
        let reads = Vec::from_iter((round.saturating_sub(2)..round).map(layer));
        Wiring::new(settings.width, reads)
    }
}

/// Cuts the space into the cells around this many random rows. It has no gradient to follow,
/// which is what Algorithm 3 is for.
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
    let closer = |best: usize, cell| {
        if distances[cell] < distances[best] {
            cell
        } else {
            best
        }
    };
    (0..centres.nrows()).fold(0, closer)
}

impl WeakLearner for Cells {
    fn fit(&self, task: &WeakTask) -> genboost_boost::Result<Arc<dyn Transformer>> {
        let mut rng = ChaCha8Rng::seed_from_u64(task.seed);
        let chosen = Vec::from_iter((0..self.0).map(|_| rng.gen_range(0..task.inputs.nrows())));
        let centres = task.inputs.select(Axis(0), &chosen);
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

fn spirals(rows: usize, rng: &mut impl Rng) -> (Array2<f32>, Array1<usize>) {
    let labels = Array1::from_shape_fn(rows, |row| row % 2);
    let points = labels.iter().map(|&label| {
        let radius: f32 = rng.gen_range(0.2..3.0);
        let angle = 3.0 * radius + label as f32 * std::f32::consts::PI + rng.gen_range(-0.5..0.5);
        [radius * angle.cos(), radius * angle.sin()]
    });
    (Vec::from_iter(points).into(), labels)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let (x, y) = spirals(2000, &mut rng);
    let (held_out_x, held_out_y) = spirals(1000, &mut rng);
    let train = Examples::new(x.view(), y.view(), 2)?;
    let held_out = Examples::new(held_out_x.view(), held_out_y.view(), 2)?;
    let engine = Arc::new(TorchEngine::new(Device::Cpu, 1)?);

    let mut settings = Settings::default();
    (settings.rounds, settings.width, settings.epochs) = (5, 32, 20);
    let composed = Booster::new(settings.clone(), engine.clone())?.with_composition(LastTwo);
    (settings.method, settings.update) = (Method::Additive, Update::Gradient);
    let cells = Booster::new(settings, engine)?.with_weak_learner(Cells(24))?;

    for (name, booster) in [("last two layers", composed), ("cells", cells)] {
        let model = booster.train(Training::new(train).validation(held_out))?;
        let scores = model
            .reports()
            .iter()
            .filter_map(|report| report.validation);
        let accuracy = Vec::from_iter(scores.map(|score| score.accuracy));
        println!("{name}: held-out accuracy by round {accuracy:.3?}");
    }
    Ok(())
}
