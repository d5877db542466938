//! Awkward and wrong input: an error that names the cause, never a panic.

use std::sync::Arc;

use genboost_boost::{Booster, Examples, Method, Model, Result, Settings, Training};
use genboost_models::{Device, TorchEngine};
use ndarray::{Array2, ShapeBuilder, array};

use crate::common::{Data, assert_fails, small, torch};

fn train(change: impl FnOnce(&mut Settings)) -> Result<Model> {
    let mut settings = small(Method::Cmplx);
    change(&mut settings);
    let data = Data::new(65, 1);
    Booster::new(settings, Arc::new(torch()))?.train(Training::new(data.examples()))
}

#[test]
fn settings_out_of_range_are_named() {
    assert_fails(train(|s| s.rounds = 0), "`rounds` is 0");
    assert_fails(train(|s| s.batch_size = 0), "`batch_size` is 0");
    assert_fails(
        train(|s| s.learning_rate = f64::NAN),
        "`learning_rate` is NaN",
    );
    assert_fails(train(|s| s.dropout = 1.0), "`dropout` is 1");
    assert_fails(train(|s| s.width = usize::MAX), "`width`");
    assert_fails(train(|s| s.growth = Some(-11)), "`width` is 0 in round 3");
    assert_fails("resnet".parse::<Method>(), "end-to-end");
}

#[test]
fn divergence_names_the_round_and_a_remedy() {
    let diverged = train(|s| s.learning_rate = 1e12);
    assert_fails(diverged, "round 1: lower the learning rate");
}

#[test]
fn any_batch_size_trains() {
    for batch_size in [1, 64, 1000, usize::MAX] {
        let model = train(|s| (s.batch_size, s.epochs) = (batch_size, 2)).unwrap();
        assert_eq!(model.reports().len(), 3);
    }
}

#[test]
fn bad_rows_are_named() {
    let (x, y) = (array![[0.0, 1.0], [2.0, f32::INFINITY]], array![0, 1]);
    assert_fails(Examples::new(x.view(), y.view(), 2), "row 1, column 1");
    let x = Array2::zeros((2, 2));
    assert_fails(
        Examples::new(x.view(), array![0].view(), 2),
        "expected 2 labels, got 1",
    );
    assert_fails(
        Examples::new(x.view(), array![0, 2].view(), 2),
        "label in row 1",
    );
    assert_fails(Examples::new(x.view(), y.view(), 1), "`classes` is 1");

    let model = train(|_| ()).unwrap();
    assert_fails(
        model.classify(x.view()),
        "expected 3 feature columns, got 2",
    );
    assert_fails(
        model.classify_at(Array2::zeros((1, 3)).view(), 4),
        "no round 4",
    );
    assert!(
        model
            .classify(Array2::zeros((0, 3)).view())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn the_memory_layout_of_the_rows_does_not_matter() {
    let data = Data::new(100, 1);
    let mut by_column = Data::new(100, 1);
    by_column.x = Array2::zeros((100, 3).f());
    by_column.x.assign(&data.x);
    let [a, b] = [data, by_column].map(|data| data.fit(small(Method::Dense)));
    assert_eq!(a.reports(), b.reports());
}

#[test]
fn a_device_that_is_not_there_is_a_clear_error() {
    assert_fails(TorchEngine::new(Device::Cuda(99), 1), "no GPU cuda:99");
    assert_fails("gpu".parse::<Device>(), "auto, cpu, cuda or cuda:N");
    assert_eq!("cuda:2".parse::<Device>().unwrap().to_string(), "cuda:2");
}
