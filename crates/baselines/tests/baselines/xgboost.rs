use std::process::Command;
use std::{env, thread};

use genboost_baselines::{Ensemble, XgBoost, XgBoostParams};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array1, Array2};
use serde_json::{Value, from_value};

use crate::{bands, labels_by_round};

fn version() -> String {
    XgBoost::version().unwrap_or_else(|error| panic!("{error}"))
}

fn rows(value: &Value) -> Array2<f32> {
    from_value::<Vec<[f32; 4]>>(value.clone()).unwrap().into()
}

fn labels(value: &Value) -> Array1<usize> {
    from_value::<Vec<usize>>(value.clone()).unwrap().into()
}

#[test]
#[ignore = "needs XGBoost 3.2.0"]
fn every_round_matches_the_python_package() {
    let reference: Value = serde_json::from_str(include_str!("../fixtures/xgboost.json")).unwrap();
    assert_eq!(reference["version"], version());
    let mut params = XgBoostParams::default();
    params.trees = from_value(reference["trees"].clone()).unwrap();
    params.depth = from_value(reference["depth"].clone()).unwrap();
    params.learning_rate = from_value(reference["learning_rate"].clone()).unwrap();

    for problem in reference["problems"].as_array().unwrap() {
        let model = params
            .fit(&Dataset::new(rows(&problem["x"]), labels(&problem["y"])))
            .unwrap();
        let x = rows(&problem["test_x"]);
        let expected = problem["labels_by_round"].as_array().unwrap();
        let expected: Vec<_> = expected.iter().map(labels).collect();
        assert_ne!(expected.first(), expected.last());
        assert_eq!(labels_by_round(&model, &x), expected);
        assert_eq!(model.classify_at(x.view(), 3).unwrap(), expected[2]);
        assert_eq!(model.predict(&x), expected[params.trees - 1]);
    }
}

#[test]
#[ignore = "needs XGBoost"]
fn fits_that_run_at_once_agree() {
    let (x, y) = bands(500, 3, 0);
    let (test_x, _) = bands(500, 3, 1);
    let mut params = XgBoostParams::default();
    params.trees = 20;
    params.seed = u64::MAX;
    let train = || params.train(x.view(), y.view()).unwrap();
    let (first, second) = thread::scope(|scope| {
        let other = scope.spawn(train);
        (train(), other.join().unwrap())
    });
    assert_eq!(
        labels_by_round(&first, &test_x),
        labels_by_round(&second, &test_x)
    );
}

/// The library is found once a process, so this runs a test that needs it in another.
#[test]
fn a_missing_library_says_what_to_do() {
    let output = Command::new(env::current_exe().unwrap())
        .args(["every_round_matches", "--ignored", "--nocapture"])
        .env("GENBOOST_XGBOOST", "no such folder/libxgboost.so")
        .output()
        .unwrap();
    assert!(!output.status.success());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        message.contains("no such folder/libxgboost.so"),
        "{message}"
    );
    assert!(message.contains("cargo xtask setup"), "{message}");
}
