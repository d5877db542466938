use genboost_baselines::{AdaBoostParams, Ensemble, Error};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2, array};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{bands, labels_by_round};

#[test]
fn stumps_together_learn_what_one_cannot() {
    let (x, y) = bands(600, 2, 0);
    let (test_x, test_y) = bands(600, 2, 1);
    let model = AdaBoostParams::over_trees(1)
        .train(x.view(), y.view())
        .unwrap();
    let accuracy = model
        .accuracy_by_round(test_x.view(), test_y.view())
        .unwrap();
    // One cut along an axis gets at most 75% of a square that is split along its diagonal.
    assert!(accuracy[0] < 0.8, "{accuracy:?}");
    assert!(accuracy[model.rounds() - 1] > 0.9, "{accuracy:?}");
}

#[test]
fn the_first_weight_follows_the_samme_formula() {
    let (x, y) = bands(400, 3, 0);
    let mut params = AdaBoostParams::over_trees(2);
    params.learning_rate = 0.5;
    let model = params.train(x.view(), y.view()).unwrap();
    let accuracy = model.accuracy_by_round(x.view(), y.view()).unwrap()[0];
    let expected = 0.5 * ((accuracy / (1.0 - accuracy)).ln() + 2.0_f64.ln());
    assert!((model.weights()[0] - expected).abs() < 1e-9);
}

/// linfa's loop, on the same resamples and with its own stumps.
#[test]
fn the_weights_are_those_of_linfas_adaboost() {
    // A few whole numbers, so that both learners cut between the same values.
    let (x, y) = bands(2000, 2, 0);
    let x = x.mapv(|value| (value * 8.0).floor());
    let mut params = AdaBoostParams::over_trees(1);
    (params.rounds, params.learning_rate, params.seed) = (10, 0.7, 3);
    let ours = params.train(x.view(), y.view()).unwrap();

    let stump = linfa_trees::DecisionTree::params().max_depth(Some(1));
    let theirs = linfa_ensemble::AdaBoostParams::new_fixed_rng(stump, ChaCha8Rng::seed_from_u64(3))
        .n_estimators(10)
        .learning_rate(0.7)
        .fit(&Dataset::new(x, y))
        .unwrap();
    assert_eq!((ours.weights().len(), theirs.model_weights.len()), (10, 10));
    for (ours, theirs) in ours.weights().iter().zip(&theirs.model_weights) {
        assert!((ours - theirs).abs() < 1e-9, "{ours} {theirs}");
    }
}

#[test]
fn every_way_to_predict_agrees() {
    let (x, y) = bands(300, 3, 0);
    let mut params = AdaBoostParams::over_trees(2);
    params.rounds = 8;
    let model = params.fit(&Dataset::new(x.clone(), y)).unwrap();
    let by_round = labels_by_round(&model, &x);
    assert_eq!(by_round.len(), 8);
    for (round, labels) in (1..).zip(&by_round) {
        assert_eq!(model.classify_at(x.view(), round).unwrap(), labels);
    }
    assert_eq!(model.predict(&x), by_round[7]);
    assert_eq!(
        model.predict(&array![[0.5_f32]]),
        array![genboost_boost::NO_CLASS]
    );
}

#[test]
fn a_seed_gives_one_result() {
    let (x, y) = bands(200, 3, 0);
    let mut params = AdaBoostParams::over_trees(2);
    let first = params.train(x.view(), y.view()).unwrap();
    assert_eq!(
        params.train(x.view(), y.view()).unwrap().weights(),
        first.weights()
    );
    params.seed = 1;
    assert_ne!(
        params.train(x.view(), y.view()).unwrap().weights(),
        first.weights()
    );
}

#[test]
fn a_perfect_member_ends_training() {
    let y = Array1::from_shape_fn(40, |row| row % 2);
    let x = Array2::from_shape_fn((40, 1), |(row, _)| y[row] as f32);
    let model = AdaBoostParams::over_trees(1)
        .train(x.view(), y.view())
        .unwrap();
    assert_eq!(model.rounds(), 1);
    assert_eq!(model.classify(x.view()).unwrap(), y);
}

#[test]
fn a_first_member_no_better_than_guessing_is_an_error() {
    let (x, y) = (Array2::zeros((4, 1)), array![0, 1, 0, 1]);
    let error = AdaBoostParams::over_trees(1)
        .train(x.view(), y.view())
        .unwrap_err();
    assert!(matches!(error, Error::NoBetterThanGuessing), "{error}");
}
