//! Numeric targets, and a loss of one's own. `genboost-models` holds libtorch to the same steps.

use genboost_boost::{
    Booster, Evidence, FirstBlock, Loss, Method, Optimizer, Portable, Schedule, Settings, Target,
    Update,
};
use ndarray::{Array2, Axis, s};

use crate::common::{Data, assert_close, assert_fails, booster, reloaded, small};
use crate::examples::own_loss::Pinball;

const LOSSES: [Loss; 3] = [Loss::Squared, Loss::Huber { delta: 0.5 }, Loss::Custom];

/// [`Loss::Custom`] is the pinball loss at 0.75.
fn with(loss: Loss, settings: Settings) -> Booster {
    let booster = booster(Settings { loss, ..settings });
    match loss {
        Loss::Custom => booster.with_loss(Pinball(0.75)).unwrap(),
        _ => booster,
    }
}

fn numbers(x: Array2<f32>, y: &Array2<f32>) -> Data {
    Data {
        x,
        y: Target::numbers(y.view()).unwrap(),
    }
}

/// Rows, and so many smooth functions of them.
fn waves(rows: usize, outputs: usize) -> (Data, Array2<f32>) {
    let x = Data::new(rows, 1).x;
    let y = Array2::from_shape_fn((rows, outputs), |(row, output)| {
        (x[[row, 0]] + output as f32).cos() * x[[row, 1]]
    });
    (numbers(x, &y), y)
}

#[test]
fn without_features_each_loss_finds_its_closed_form() {
    // Six rows of 0, three of 1 and one of 12, each output shifted by its index.
    let column = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 12.0];
    // The mean; the c at which 6c = 4δ; the 0.75 quantile.
    for (loss, expected) in LOSSES.into_iter().zip([1.5, 1.0 / 3.0, 1.0]) {
        for (update, outputs) in [Update::Exact, Update::Gradient]
            .into_iter()
            .flat_map(|u| [(u, 1), (u, 3)])
        {
            let y = Array2::from_shape_fn((10, outputs), |(row, k)| column[row] + k as f32);
            let data = numbers(Array2::zeros((10, 1)), &y);
            let schedule = Schedule::Cosine { warmup: 0.0 };
            let settings = Settings {
                update,
                schedule,
                epochs: 1000,
                weight_decay: 0.0,
                ..small(Method::Dense)
            };
            let scores = data
                .fit(&with(loss, settings))
                .scores(data.x.view())
                .unwrap();
            let expected = Array2::from_shape_fn(y.dim(), |(_, k)| expected + k as f32);
            assert_close(&scores, &expected, 5e-3);
        }
    }
}

#[test]
fn a_head_on_one_frozen_feature_is_the_line_of_least_squares() {
    let (data, y) = waves(200, 2);
    let settings = Settings {
        first_block: FirstBlock::Random,
        rounds: 1,
        width: 1,
        epochs: 300,
        batch_size: 200,
        optimizer: Optimizer::Sgd { momentum: 0.5 },
        learning_rate: 0.2,
        weight_decay: 0.0,
        ..small(Method::Std)
    };
    let model = data.fit(&with(Loss::Squared, settings));
    let feature = model.embed(data.x.view(), 1).unwrap();
    let centred = &feature - feature.mean().unwrap();
    let slopes = centred.t().dot(&y) / centred.pow2().sum();
    assert!(slopes.abs().sum() > 0.1, "{slopes}");
    let line = centred.dot(&slopes) + y.mean_axis(Axis(0)).unwrap();
    assert_close(&model.scores(data.x.view()).unwrap(), &line, 1e-3);
}

#[test]
fn every_loss_learns_with_both_updates() {
    for outputs in [1, 3] {
        let (data, y) = waves(1000, outputs);
        for (loss, update) in LOSSES
            .into_iter()
            .flat_map(|l| [(l, Update::Exact), (l, Update::Gradient)])
        {
            let settings = Settings {
                update,
                epochs: 60,
                learning_rate: 0.03,
                schedule: Schedule::Cosine { warmup: 0.0 },
                ..small(Method::Dense)
            };
            let scores = data
                .fit(&with(loss, settings))
                .scores(data.x.view())
                .unwrap();
            // A quantile lies off centre by design.
            let unexplained = (scores - &y).var(0.0) / y.var(0.0);
            assert!(
                unexplained < 0.1,
                "{loss:?} {update:?} {outputs}: {unexplained}"
            );
        }
    }
}

#[test]
fn a_loaded_model_predicts_without_its_loss_and_is_evaluated_with_it() {
    let (data, _) = waves(100, 2);
    let model = data.fit(&with(Loss::Custom, small(Method::Std)));
    let (loaded, x) = (reloaded(&model), data.x.view());
    assert_eq!(
        (loaded.task(), loaded.reports()),
        (model.task(), model.reports())
    );
    assert_eq!(loaded.scores(x).unwrap(), model.scores(x).unwrap());
    assert_fails(
        loaded.evaluate_with(&Portable, data.examples()),
        "with_loss",
    );
    let loaded = loaded.with_loss(Pinball(0.75)).unwrap();
    let scores = loaded.evaluate_with(&Portable, data.examples()).unwrap();
    assert!((scores[2].loss - model.reports()[2].train.loss).abs() < 1e-5);
}

#[test]
fn what_needs_classes_refuses_numbers_and_the_reverse() {
    let ((data, y), classes) = (waves(20, 2), Data::new(20, 1));
    let squared = with(Loss::Squared, small(Method::Std));
    assert_fails(squared.train(classes.training()), "for classes");
    assert_fails(
        booster(small(Method::Std)).train(data.training()),
        "for numbers",
    );
    let fewer = numbers(data.x.clone(), &y.slice(s![.., ..1]).to_owned());
    assert_fails(
        squared.train(data.training().validation(fewer.examples())),
        "expected 2 outputs",
    );

    let model = data.fit(&squared);
    assert_fails(model.classify(data.x.view()), "needs classes");
    assert_fails(model.diagnose(&Portable, data.examples()), "needs classes");
    assert_fails(
        Evidence::of_model(&model, &Portable, data.examples()),
        "needs classes",
    );
}
