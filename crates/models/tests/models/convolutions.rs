//! Convolutional blocks. Their exact steps are checked in `pytorch.rs`.

use std::sync::Arc;

use genboost_boost::{Booster, Method, Shape, Training, Update};
use genboost_models::{Device, TorchEngine};
use ndarray::s;

use crate::common::{Data, METHODS, assert_fails, largest_difference, small_conv, torch};

#[test]
fn every_method_finds_a_stroke_anywhere_in_the_hardwares_own_precision() {
    let (train, test) = (Data::strokes(300, 1), Data::strokes(150, 2));
    let exact = METHODS.map(|method| (method, Update::Exact));
    for (method, update) in exact.into_iter().chain([(Method::Dense, Update::Gradient)]) {
        let mut settings = small_conv(method);
        settings.update = update;
        let model = train.fit_on(settings, TorchEngine::new(Device::Cpu, 1).unwrap());
        let accuracy = test.accuracy(&model);
        assert!(
            accuracy[accuracy.len() - 1] > 0.9,
            "{method} {update:?}: {accuracy:?}"
        );
    }
}

#[test]
fn a_pooled_model_predicts_the_same_without_libtorch() {
    let data = Data::strokes(60, 1);
    for method in METHODS {
        let mut settings = small_conv(method);
        (settings.rounds, settings.widths, settings.pool) = (4, vec![3, 5, 5, 6], true);
        (settings.normalize, settings.carry_head, settings.head_pool) = (true, true, 4);
        (settings.dropout, settings.input_dropout, settings.epochs) = (0.1, 0.1, 2);
        let model = data.fit(settings);
        let (stages, _) = model.network(model.best_round()).unwrap();
        let sizes = Vec::from_iter(stages.iter().map(|stage| stage.size));
        assert_eq!(sizes, [[8, 9], [4, 5], [4, 5], [2, 3]]);

        let portable = model.scores(data.x.view()).unwrap();
        let on = |engine| {
            model
                .scores_with(&engine, data.x.view(), model.best_round())
                .unwrap()
        };
        assert!(
            largest_difference(&on(torch()), &portable) < 1e-4,
            "{method}"
        );
        // bf16 keeps eight bits of each value.
        let native = on(TorchEngine::new(Device::Cpu, 1).unwrap());
        assert!(largest_difference(&native, &portable) < 0.1, "{method}");
    }
}

#[test]
fn a_last_batch_of_one_row_trains_even_on_one_pixel() {
    let mut data = Data::strokes(17, 1);
    (data.x, data.image) = (
        data.x.slice(s![.., ..4]).to_owned(),
        Some(Shape::new(2, 2, 1)),
    );
    let mut settings = small_conv(Method::Dense);
    (settings.widths, settings.pool) = (vec![2, 3], true);
    let scores = data.fit(settings).scores(data.x.view()).unwrap();
    assert!(scores.iter().all(|score| score.is_finite()));
}

#[test]
fn convolutions_need_images() {
    let data = Data::new(10, 1);
    assert_fails(
        data.examples().images(Shape::new(2, 2, 1)),
        "expected 4 values",
    );
    let booster = Booster::new(small_conv(Method::Std), Arc::new(torch())).unwrap();
    assert_fails(booster.train(Training::new(data.examples())), "not images");
}
