//! What the boosting loop promises.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use genboost_boost::{
    Booster, FirstBlock, Loss, Method, Model, Observer, Portable, Progress, Training, Update,
};
use linfa::prelude::{Dataset, Fit, Predict};
use ndarray::{Array2, Axis};

use crate::common::{Data, METHODS, Tapped, largest_difference, small, torch};

#[test]
fn every_method_learns_with_both_updates_and_losses() {
    let (train, test) = (Data::new(1000, 1), Data::new(500, 2));
    for method in METHODS {
        for (update, loss) in [
            (Update::Exact, Loss::CrossEntropy),
            (Update::Exact, Loss::Exponential),
            (Update::Gradient, Loss::CrossEntropy),
            (Update::Gradient, Loss::Exponential),
        ] {
            let mut settings = small(method);
            (settings.update, settings.loss) = (update, loss);
            if settings.check().is_ok() {
                let accuracy = test.accuracy(&train.fit(settings));
                let last = accuracy[accuracy.len() - 1];
                assert!(last > 0.85, "{method} {update:?} {loss:?}: {accuracy:?}");
            }
        }
    }
}

#[test]
fn dense_recovers_from_a_zeroed_first_block_and_std_cannot() {
    let (train, test) = (Data::new(1000, 1), Data::new(500, 2));
    let [std, dense] = [Method::Std, Method::Dense].map(|method| {
        let mut settings = small(method);
        settings.first_block = FirstBlock::Zero;
        test.accuracy(&train.fit(settings))
    });
    assert!(std.iter().all(|&accuracy| accuracy < 0.45), "{std:?}");
    assert!(dense[0] < 0.45 && dense[2] > 0.85, "{dense:?}");
}

/// Proposition 3.1. Huang et al. reweigh the rows by a cost matrix, and add the difference of two
/// scaled heads to a running score. Their objective and the greedy one are the same number.
#[test]
fn huangs_telescoping_objective_is_the_greedy_exponential_risk() {
    let data = Data::new(300, 1);
    let mut settings = small(Method::Std);
    settings.loss = Loss::Exponential;
    let model = data.fit(settings);

    let mut running = Array2::<f64>::zeros((300, 3));
    let mut scaled_before = running.clone();
    for (report, alpha) in model.reports().iter().zip([0.5, 3.0, 7.0]) {
        let scores = model
            .scores_with(&Portable, data.x.view(), report.round)
            .unwrap();
        let output = scores.mapv(f64::from) / alpha;
        let weak = alpha * &output - &scaled_before;
        let mut objective = 0.0;
        for ((row, class), score) in running.indexed_iter() {
            let label = data.y[row];
            let cost = f64::from(class != label) * (score - running[[row, label]]).exp();
            objective += cost * (weak[[row, class]] - weak[[row, label]]).exp() / 300.0;
        }
        assert!((objective / report.train.loss - 1.0).abs() < 1e-4);
        running += &weak;
        scaled_before = alpha * output;
    }
}

#[test]
fn the_fit_stops_at_the_first_round_without_an_edge() {
    let data = Data::new(500, 1);
    let mut settings = small(Method::Std);
    (settings.loss, settings.rounds) = (Loss::Exponential, 6);
    let unstopped = data.fit(settings.clone());
    let weak = unstopped
        .reports()
        .iter()
        .position(|r| r.edge.gain <= 0.05)
        .unwrap();
    assert!((1..5).contains(&weak));

    settings.min_edge = Some(0.05);
    assert_eq!(data.fit(settings).reports(), &unstopped.reports()[..=weak]);
}

#[test]
fn the_model_predicts_with_the_round_that_validated_best() {
    let train = Data::new(500, 1);
    let mut misleading = Data::new(300, 2);
    misleading.y.mapv_inplace(|label| (label + 1) % 3);
    let mut settings = small(Method::Dense);
    settings.first_block = FirstBlock::Zero;
    let booster = Booster::new(settings, Arc::new(torch())).unwrap();
    let training = Training::new(train.examples()).validation(misleading.examples());
    let model = booster.train(training).unwrap();

    let reported = model
        .reports()
        .iter()
        .map(|r| r.validation.unwrap().accuracy);
    assert_eq!(Vec::from_iter(reported), misleading.accuracy(&model));
    assert_eq!(model.best_round(), 1);
    let x = train.x.view();
    assert_eq!(model.classify(x).unwrap(), model.classify_at(x, 1).unwrap());
    assert_ne!(model.classify(x).unwrap(), model.classify_at(x, 3).unwrap());
}

#[test]
fn a_frozen_block_is_computed_once() {
    let applied = Arc::new(Mutex::new([0; 4]));
    let counts = applied.clone();
    let engine = Tapped {
        on_apply: Some(Box::new(move |layer, rows| {
            counts.lock().unwrap()[layer] += rows
        })),
        ..Tapped::default()
    };
    Data::new(200, 1).fit_on(small(Method::Dense), engine);
    assert_eq!(*applied.lock().unwrap(), [0, 200, 200, 200]);
}

#[test]
fn the_seed_decides_the_model_also_with_fits_on_other_threads() {
    let data = Data::new(300, 1);
    let scores = |seed| {
        let mut settings = small(Method::Dense);
        (settings.seed, settings.dropout, settings.input_dropout) = (seed, 0.1, 0.1);
        data.fit(settings).scores(data.x.view()).unwrap()
    };
    let alone = [scores(1), scores(2)];
    assert_ne!(alone[0], alone[1]);
    let together = std::thread::scope(|scope| {
        let fits = [1, 2].map(|seed| scope.spawn(move || scores(seed)));
        fits.map(|fit| fit.join().unwrap())
    });
    assert_eq!(together, alone);
}

#[test]
fn the_engine_and_the_portable_pass_agree() {
    let data = Data::new(200, 1);
    for method in METHODS {
        let mut settings = small(method);
        (settings.normalize, settings.carry_head, settings.growth) = (true, true, Some(-3));
        let model = data.fit(settings);
        let on_engine = model.scores_with(&torch(), data.x.view(), model.best_round());
        let portable = model.scores(data.x.view()).unwrap();
        assert!(largest_difference(&on_engine.unwrap(), &portable) < 1e-4);
    }
}

#[test]
fn normalizing_leaves_a_rounds_scores_as_they_were() {
    let data = Data::new(200, 1);
    let [plain, normalized] = [false, true].map(|normalize| {
        let mut settings = small(Method::Std);
        (settings.rounds, settings.normalize) = (1, normalize);
        data.fit(settings).scores(data.x.view()).unwrap()
    });
    assert!(largest_difference(&plain, &normalized) < 1e-4);
}

#[test]
fn an_observer_can_end_the_fit_inside_a_round() {
    struct Impatient;
    impl Observer for Impatient {
        fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
            match progress.round == 2 && progress.share_done >= 0.5 {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        }
    }
    let data = Data::new(200, 1);
    let booster = Booster::new(small(Method::Std), Arc::new(torch())).unwrap();
    let model = booster.train(Training::new(data.examples()).observer(&mut Impatient));
    let cut_short = Vec::from_iter(model.unwrap().reports().iter().map(|r| r.cut_short));
    assert_eq!(cut_short, [false, true]);
}

#[test]
fn linfa_fits_and_predicts_and_honours_weights() {
    let data = Data::new(600, 1);
    let booster = Booster::new(small(Method::Dense), Arc::new(torch())).unwrap();
    let dataset = Dataset::new(data.x.clone(), data.y.clone());
    let model: Model = booster.fit(&dataset).unwrap();
    let direct = data.fit(small(Method::Dense));
    assert_eq!(
        model.predict(&data.x),
        direct.classify(data.x.view()).unwrap()
    );
    let too_narrow = data.x.select(Axis(1), &[0]);
    assert!(
        model
            .predict(&too_narrow)
            .iter()
            .all(|&class| class == genboost_boost::NO_CLASS)
    );

    let without_class_2 = dataset.with_weights(data.y.mapv(|label| f32::from(label != 2)));
    let model = booster.fit(&without_class_2).unwrap();
    assert!(model.predict(&data.x).iter().all(|&class| class != 2));
}
