//! The guaranteed mode keeps to Theorem 4.1's assumptions.

use std::sync::Arc;

use genboost_boost::network::{Activation, Block};
use genboost_boost::{Booster, Guarantee, Method, Model, Portable, Settings, StepSize, Training};
use ndarray::{Array1, Array2};

use crate::common::{Data, assert_fails, small, torch};

fn guaranteed(method: Method) -> Settings {
    let mut limits = Guarantee::default();
    (limits.input_norm, limits.row_norm) = (2.0, 6.0);
    let mut settings = Settings::guaranteed(limits);
    (settings.method, settings.rounds) = (method, 3);
    (settings.width, settings.epochs) = (12, 8);
    settings
}

/// Sylvester's criterion, for a symmetric matrix of side 3.
fn is_positive_definite(m: &Array2<f64>) -> bool {
    let minor = |a: usize, b: usize| m[[0, a]] * m[[1, b]] - m[[0, b]] * m[[1, a]];
    let determinant = m[[2, 0]] * minor(1, 2) - m[[2, 1]] * minor(0, 2) + m[[2, 2]] * minor(0, 1);
    m[[0, 0]] > 0.0 && minor(0, 1) > 0.0 && determinant > 0.0
}

#[test]
fn every_round_ends_within_the_limits_and_the_fit_learns() {
    let data = Data::new(6000, 1);
    for method in [Method::Additive, Method::Std] {
        let model = data.fit(guaranteed(method));
        for round in 1..=3 {
            let (stages, head) = model.network(round).unwrap();
            let Block::Dense(dense) = &stages[round - 1].branches[0].block else {
                panic!("not a dense block");
            };
            for (row, bias) in dense.weight.outer_iter().zip(&dense.bias) {
                assert!(row.abs().sum() + bias.abs() <= 6.0);
            }
            assert_eq!(head.bias, Array1::<f32>::zeros(3));
            let weight = head.weight.mapv(f64::from);
            let gram = weight.dot(&weight.t());
            assert!(is_positive_definite(&(&gram - Array2::<f64>::eye(3))));
            assert!(is_positive_definite(
                &(Array2::<f64>::eye(3) * 16.0 - &gram)
            ));
        }
        let accuracy = Data::new(2000, 2).accuracy(&model);
        assert!(accuracy[2] > 0.7, "{accuracy:?}");
    }
}

#[test]
fn each_row_is_in_one_batch_at_most_and_shapes_no_earlier_round() {
    let mut settings = guaranteed(Method::Std);
    settings.epochs = 1;
    let model = Data::new(14, 3).fit(settings.clone());
    let head = |model: &Model, round| model.network(round).unwrap().1.clone();
    // By the first round that a change to the row reaches; last, the rows that reach none.
    let mut counts = [0; 4];
    for row in 0..14 {
        let mut data = Data::new(14, 3);
        data.y[row] = (data.y[row] + 1) % 3;
        data.x[[row, 0]] *= -1.0;
        let changed = data.fit(settings.clone());
        let same = |&round: &usize| head(&model, round) == head(&changed, round);
        counts[(1..=3).take_while(same).count()] += 1;
    }
    assert_eq!(counts, [4, 4, 4, 2]);
}

#[test]
fn the_measured_slack_goes_into_a_bound_that_covers_the_loss() {
    let data = Data::new(3000, 4);
    let mut settings = guaranteed(Method::Additive);
    // Steps this short leave little to curvature, so that a slack is needed.
    settings.step = StepSize::Decaying {
        scale: 0.001,
        power: 0.7,
    };
    let model = data.fit(settings);
    let first = model.reports()[0].batch.unwrap();
    assert_eq!(first.rows, 1000);
    assert!((first.loss_before - 3.0_f64.ln()).abs() < 1e-9);
    assert!((first.gradient_norm - (2.0_f64 / 3.0).sqrt()).abs() < 1e-6);

    let losses = model.evaluate_with(&Portable, Data::new(5000, 5).examples());
    for (round, score) in (1..).zip(losses.unwrap()) {
        let regret = model.regret(round, 0.01, 0.06).unwrap();
        assert!((regret.inputs.delta - 0.02 * round as f64).abs() < 1e-12);
        // Scores of norm 0.01 lose at least this much.
        let comparator = 3.0_f64.ln() - 0.01 * 2.0_f64.sqrt();
        assert!(regret.bound.total() > score.loss - comparator);

        let (step, block) = (0.001, 12.0_f64.sqrt());
        let curvature = 0.25 * (step * 4.0 * block).powi(2);
        let rise = (first.loss_after - first.loss_before - curvature) / step;
        let slack = regret.inputs.edge * block * first.gradient_norm + rise;
        assert!(slack > 0.0);
        assert!((regret.inputs.rounds[0].slack - slack).abs() < 1e-9);
    }
}

#[test]
fn a_saved_model_keeps_its_bound_and_takes_no_more_rounds() {
    let data = Data::new(300, 6);
    let mut settings = guaranteed(Method::Std);
    let model = data.fit(settings.clone());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    model.save(&path).unwrap();
    let regret = |model: &Model| model.regret(3, 5.0, 0.05).unwrap();
    assert_eq!(regret(&Model::load(&path).unwrap()), regret(&model));

    settings.rounds = 4;
    let booster = Booster::new(settings, Arc::new(torch())).unwrap();
    let training = Training::new(data.examples()).resume(model);
    assert_fails(booster.train(training), "other settings");
}

#[test]
fn what_would_void_the_bound_is_refused() {
    let data = Data::new(50, 7);
    let fit = |change: fn(&mut Settings)| {
        let mut settings = guaranteed(Method::Std);
        change(&mut settings);
        Booster::new(settings, Arc::new(torch()))?.train(Training::new(data.examples()))
    };
    assert_fails(fit(|s| s.method = Method::Dense), "method");
    assert_fails(fit(|s| s.activation = Activation::Relu), "sigmoid");
    assert_fails(fit(|s| s.normalize = true), "normalize");
    assert_fails(fit(|s| s.width = 2), "number of classes");
    assert_fails(fit(|s| s.rounds = 51), "number of rows");
    assert_fails(
        fit(|s| s.guarantee = Some(Guarantee::default())),
        "input_norm",
    );

    let booster = Booster::new(guaranteed(Method::Std), Arc::new(torch())).unwrap();
    let rewired = booster.with_composition(Method::Dense);
    assert_fails(rewired.train(Training::new(data.examples())), "composition");
    assert_fails(
        data.fit(small(Method::Std)).regret(1, 1.0, 0.05),
        "guarantee",
    );
}
