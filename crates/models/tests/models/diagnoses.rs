//! Each round's edge and margins.

use genboost_boost::network::{Block, Dense, Stage};
use genboost_boost::{Method, Portable};
use ndarray::{Array2, s};

use crate::common::{Data, METHODS, small, small_conv};

#[test]
fn margins_agree_with_each_rounds_accuracy() {
    let (points, images) = (Data::new(400, 1), Data::strokes(60, 1));
    let dense = METHODS.map(|method| (&points, small(method)));
    for (data, settings) in dense
        .into_iter()
        .chain([(&images, small_conv(Method::Std))])
    {
        let model = data.fit(settings);
        let diagnoses = model.diagnose(&Portable, data.examples()).unwrap();
        assert_eq!(diagnoses.len(), model.reports().len());
        for (diagnosis, accuracy) in diagnoses.iter().zip(data.accuracy(&model)) {
            assert!((diagnosis.margins.error() + accuracy - 1.0).abs() < 1e-9);
            assert_eq!(diagnosis.edge.is_some(), diagnosis.round > 1);
        }
    }
}

fn block(stage: &Stage, input: &Array2<f32>) -> Array2<f32> {
    let Block::Dense(Dense { weight, bias, .. }) = &stage.branches[0].block else {
        panic!("not a dense block");
    };
    (input.dot(&weight.t()) + bias).mapv(|z| z.max(0.0))
}

#[test]
fn the_edge_is_the_cosine_of_the_block_and_the_negative_gradient() {
    // More rows than one window holds, and a round that widens and rescales.
    let data = Data::new(17_000, 2);
    let mut settings = small(Method::Cmplx);
    (settings.rounds, settings.epochs) = (2, 1);
    (settings.normalize, settings.carry_head) = (true, true);
    let model = data.fit(settings);
    let (stages, _) = model.network(2).unwrap();
    let (_, head) = model.network(1).unwrap();

    let rescale = stages[0].rescale.as_ref().unwrap();
    let features = (block(&stages[0], &data.x) - &rescale.centre) * rescale.factor;
    let mut slope = (features.dot(&head.weight.t()) + &head.bias).exp();
    for (mut row, &label) in slope.outer_iter_mut().zip(&data.y) {
        row /= row.sum();
        row[label] -= 1.0;
    }
    let descent = -slope.dot(&head.weight).mapv(f64::from);
    let output = block(&stages[1], &features).mapv(f64::from);
    let inner = (&output.slice(s![.., ..descent.ncols()]) * &descent).sum();
    let expected = inner / (output.pow2().sum() * descent.pow2().sum()).sqrt();

    let diagnoses = model.diagnose(&Portable, data.examples()).unwrap();
    assert!(expected > 0.01, "{expected}");
    assert!((diagnoses[1].edge.unwrap() - expected).abs() < 1e-4);
}
