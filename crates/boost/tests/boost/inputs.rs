//! The ways in which blocks read the input: reweighted, whitened, streamed, or with other columns.

use std::sync::Arc;

use genboost_boost::{
    Method, Model, Optimizer, Result, RowSource, Schedule, Settings, Shape, Streamed, Target,
    Training,
};
use genboost_cpu::CpuEngine;
use ndarray::{Array2, Axis, s};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::common::*;

/// The sign of a product of three among 24 columns.
fn hidden_product(rows: usize, seed: u64) -> Data {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let x = Array2::from_shape_simple_fn((rows, 24), || rng.gen_range(-1.7..1.7_f32));
    let labels = x.map_axis(Axis(1), |row| usize::from(row[2] * row[7] * row[20] > 0.0));
    let y = Target::classes(labels.view(), 2).unwrap();
    Data { x, y }
}

fn varied() -> Settings {
    Settings {
        layers: vec![1, 2],
        head_widths: vec![0, 0, 9],
        whiten: true,
        epochs: 2,
        ..small(Method::Reweighted)
    }
}

fn scores(model: &Model, x: &Array2<f32>) -> Array2<f32> {
    (model.scores_with(&CpuEngine::new(1), x.view(), model.reports().len())).unwrap()
}

#[test]
fn reweighting_finds_a_product_that_plain_blocks_only_glimpse() {
    let (train, test) = (hidden_product(6000, 1), hidden_product(2000, 2));
    let [plain, reweighted] = [Method::Additive, Method::Reweighted].map(|method| {
        let settings = Settings {
            width: 48,
            epochs: 20,
            optimizer: Optimizer::AdamW {
                beta1: 0.9,
                beta2: 0.95,
            },
            schedule: Schedule::Cosine { warmup: 0.1 },
            ..small(method)
        };
        let model = booster(settings).train(train.training().validation(test.examples()));
        1.0 - model.unwrap().reports()[2].validation.unwrap().accuracy
    });
    assert!(
        reweighted < 0.09 && reweighted < 0.7 * plain,
        "{reweighted} against {plain}"
    );
}

#[test]
fn the_saved_network_scores_plain_rows_as_training_scored_the_mapped_ones() {
    let data = hidden_product(500, 1);
    let model = reloaded(&data.fit(&booster(varied())));
    let found = scores(&model, &data.x);
    let labels = data.y.labels().unwrap();
    let losses = found
        .outer_iter()
        .zip(labels)
        .map(|(row, &label)| (row[1 - label] - row[label]).exp().ln_1p());
    let loss = f64::from(losses.sum::<f32>()) / 500.0;
    assert!((loss - model.reports()[2].train.loss).abs() < 1e-4);

    let predictor = CpuEngine::new(1).predictor_at(&model, 3).unwrap();
    assert_close(&predictor.scores(data.x.view()).unwrap(), &found, 1e-4);
    assert_close(
        &model
            .scores_with(&genboost_boost::Portable, data.x.view(), 3)
            .unwrap(),
        &found,
        1e-4,
    );
}

#[derive(Debug)]
struct Elsewhere(Array2<f32>);

impl RowSource for Elsewhere {
    fn read(&self, rows: &[usize]) -> Result<Array2<f32>> {
        Ok(self.0.select(Axis(0), rows))
    }
}

#[test]
fn streamed_rows_and_a_resumed_fit_give_the_same_file() {
    let data = hidden_product(500, 1);
    let whole = data.fit(&booster(varied()));
    let rows = Streamed::new(
        Arc::new(Elsewhere(data.x.clone())),
        Shape::flat(24),
        data.y.clone(),
    );
    let streamed = booster(varied()).train(Training::streamed(rows.unwrap()));
    assert!(bytes(&streamed.unwrap()) == bytes(&whole));
    let resumed = booster(varied()).train(data.training().resume(reloaded(&whole).truncated(2)));
    assert!(bytes(&resumed.unwrap()) == bytes(&whole));
}

#[test]
fn a_network_with_other_columns_scores_alike() {
    let data = Data::new(200, 1);
    let model = data.fit(&booster(small(Method::Dense)));
    let mut wider = Array2::from_elem((200, 3), 7.0);
    wider.slice_mut(s![.., ..;-2]).assign(&data.x);
    let moved = model
        .clone()
        .with_columns(&[Some(1), None, Some(0)])
        .unwrap();
    assert_close(
        &scores(&reloaded(&moved), &wider),
        &scores(&model, &data.x),
        1e-5,
    );
    assert_fails(model.with_columns(&[Some(2)]), "column");
    assert_fails(
        data.fit(&booster(small(Method::DenseConcat)))
            .with_columns(&[Some(0)]),
        "other columns",
    );
}
