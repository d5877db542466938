//! The studies' rows: real or simulated, with features from -1 to 1 or from 0 to 1.

use anyhow::Result;
use genboost_boost::Examples;
use genboost_data::{Benchmark, Rows, Sample, Store};
use genboost_learn::split;
use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// How far a simulated class's centre is from 0 in each feature. Noise takes up the rest of 1.
const CENTRE: f32 = 0.45;
const SIMULATED_TEST_ROWS: usize = 20_000;

pub struct Data {
    pub train: Rows,
    pub test: Rows,
    pub classes: usize,
}

impl Data {
    /// Scales by the features' documented ranges, so that the scaling owes nothing to the rows.
    pub fn load(benchmark: Benchmark, limit: Option<usize>) -> Result<Self> {
        let limit = limit.unwrap_or(usize::MAX);
        let sample = Sample::all().train_rows(limit).test_rows(limit);
        let data = Store::from_env()
            .with_offline(true)
            .load(benchmark, sample)?;
        let scale = |rows: Rows| {
            let (features, labels) = rows.into_parts();
            let features = match benchmark {
                Benchmark::Letter => features / 7.5 - 1.0,
                _ => features / 255.0,
            };
            Rows::new(features, labels)
        };
        Ok(Self {
            train: scale(data.train)?,
            test: scale(data.test)?,
            classes: data.classes,
        })
    }

    pub fn simulate(classes: usize, rows: usize, seed: u64) -> Result<Self> {
        Ok(Self {
            train: draw(classes, rows, seed, 0)?,
            test: draw(classes, rows.min(SIMULATED_TEST_ROWS), seed, 1)?,
            classes,
        })
    }

    pub fn examples<'a>(&self, rows: &'a Rows) -> Result<Examples<'a>> {
        Ok(Examples::new(rows.features(), rows.labels(), self.classes)?)
    }

    /// Three quarters of the training rows, and the rest. The split ignores the labels, as a
    /// stratified one would not leave the rows independent.
    pub fn split(&self, seed: u64) -> Result<(Rows, Rows)> {
        let order = split::shuffled(self.train.len(), seed);
        let (held, kept) = order.split_at(order.len() / 4);
        let select = |rows: &[usize]| {
            let features = self.train.features().select(Axis(0), rows);
            Rows::new(features, self.train.labels().select(Axis(0), rows))
        };
        Ok((select(kept)?, select(held)?))
    }
}

/// Independent rows: a random class's word of the Hadamard code, plus uniform noise.
pub fn draw(classes: usize, rows: usize, seed: u64, stream: u64) -> Result<Rows> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // Training draws from the low streams of the same seed.
    rng.set_stream(u64::MAX - stream);
    let labels = Array1::from_shape_simple_fn(rows, || rng.gen_range(0..classes));
    let shape = (rows, classes.next_power_of_two() - 1);
    let features = Array2::from_shape_fn(shape, |(row, column)| {
        let parity = (labels[row] & (column + 1)).count_ones() % 2;
        CENTRE * (1.0 - 2.0 * parity as f32) + (1.0 - CENTRE) * rng.gen_range(-1.0..1.0_f32)
    });
    Ok(Rows::new(features, labels)?)
}
