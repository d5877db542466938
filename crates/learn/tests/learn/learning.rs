//! Classifiers against rules whose best possible answers are known.

use std::sync::Arc;

use genboost_boost::{Booster, Examples, Portable, Settings, Training};
use genboost_cpu::CpuEngine;
use genboost_learn::{Estimator, Method, Recipe, Scaling, Update};
use ndarray::ArrayView1;

use crate::support::*;

#[test]
fn probabilities_come_near_the_true_ones() {
    let chance = |a: f32, b: f32| 1.0 / (1.0 + (-a - a * b).exp());
    let draw =
        |rows, seed| Table::drawn(rows, seed, |x, noise| (noise < chance(x[0], x[1])).into());
    let (train, test) = (draw(2000, 1), draw(2000, 2));
    let model = train.fit(Estimator::default());
    let found = model.predict(&test.features()).unwrap();
    let rows = test.values.outer_iter().zip(found.outer_iter());
    let gaps = rows.map(|(x, found)| (found[1] - chance(x[0], x[1])).abs());
    let gap = gaps.sum::<f32>() / 2000.0;
    assert!(gap < 0.05, "{gap}");
}

#[test]
fn a_rule_of_fine_thresholds_and_a_slanted_one_are_both_learnt() {
    type Rule = fn(ArrayView1<f32>, f32) -> usize;
    let cases: [(Rule, _); 2] = [
        (|x, _| ((x[0] + 2.0) * 5.0) as usize % 2, 0.9),
        (|x, _| usize::from(x.sum() > 0.0), 0.98),
    ];
    for (rule, least) in cases {
        let model = Table::drawn(1000, 1, rule).fit(tuned());
        let accuracy = Table::drawn(1000, 2, rule).accuracy(&model);
        assert!(accuracy > least, "{accuracy}");
    }
}

#[test]
fn trees_tell_apart_more_classes_than_a_histogram_holds() {
    let grid = |x: ArrayView1<f32>, _| (x[0] + 2.0) as usize * 4 + (x[1] + 2.0) as usize;
    let (train, test) = (Table::drawn(800, 1, grid), Table::drawn(800, 2, grid));
    // So small a network cannot help.
    let model = train.fit(quick(|options| options.width = Some(1)));
    assert!(test.accuracy(&model) > 0.9);
}

#[test]
fn weights_shift_the_probabilities() {
    let coin = Table::drawn(1500, 1, |_, noise| usize::from(noise < 0.5));
    let weights = coin.labels.mapv(|label| [1.0, 4.0][label]);
    let model = quick(|_| ()).fit(coin.weighted(weights)).unwrap();
    let chances = model.predict(&coin.features()).unwrap();
    let mean = chances.column(1).mean().unwrap();
    assert!((mean - 0.8).abs() < 0.04, "{mean}");
}

#[test]
fn a_held_out_share_is_trained_on_in_the_end() {
    let model = Table::rings(400, 1).fit(holding_out(0.25, quick(|_| ())));
    assert_eq!(model.summary().held_out_rows, 100);
    assert!(model.curve().iter().any(|point| point.refit));
}

#[test]
fn a_larger_table_holds_out_fewer_folds() {
    let model = Table::rings(9000, 1).fit(quick(|_| ()));
    let summary = model.summary();
    assert_eq!((summary.rows, summary.held_out_rows), (9000, 4500));
    assert!(summary.families.iter().any(|family| family.members > 3));
    assert!(Table::rings(1000, 2).accuracy(&model) > 0.85);
}

#[test]
fn given_rows_report_the_models_own_score() {
    let (train, given) = (Table::rings(300, 1), Table::rings(200, 2));
    for recipe in RECIPES {
        let estimator = quick(|options| options.recipe = recipe);
        let model = train.fit(validating_on(given.dataset(), estimator));
        let summary = model.summary();
        assert_eq!((summary.rows, summary.held_out_rows), (300, 200));
        assert!((summary.validation.unwrap().accuracy - given.accuracy(&model)).abs() < 1e-9);
    }
}

#[test]
fn the_papers_recipe_is_the_booster_with_its_defaults() {
    let table = Table::rings(200, 1);
    let estimator = quick(|options| {
        (options.recipe, options.rounds, options.seed) = (Recipe::Paper, Some(3), 7);
    });
    let model = table.fit(holding_out(0.0, estimator));

    let mut settings = Settings::default();
    (settings.width, settings.epochs) = (16, 4);
    (settings.rounds, settings.seed) = (3, 7);
    let scaler = Scaling::Quartiles.fit(table.values.view()).unwrap();
    let scaled = scaler.transform(table.values.view()).unwrap();
    let examples = Examples::new(scaled.view(), table.labels.view(), 3).unwrap();
    let booster = Booster::new(settings, Arc::new(CpuEngine::new(1))).unwrap();
    let network = booster.train(Training::new(examples)).unwrap();

    let model = model.with_evaluator(Arc::new(Portable));
    assert_eq!(
        model.scores(&table.features()).unwrap(),
        network.scores(scaled.view()).unwrap()
    );
    assert_eq!(
        model.embed(&table.features(), Some(2)).unwrap(),
        network.embed(scaled.view(), 2).unwrap()
    );
    assert_eq!(model.network().unwrap().0.reports(), network.reports());
}

#[test]
fn a_chosen_method_or_update_gives_networks_alone() {
    let table = Table::rings(300, 1);
    for (method, update) in [
        (Some(Method::Cmplx), None),
        (Some(Method::EndToEnd), None),
        (None, Some(Update::Gradient)),
    ] {
        let model = table.fit(quick(|options| {
            (options.method, options.update, options.epochs) = (method, update, Some(30));
        }));
        let mut families = model.curve().iter().map(|point| &point.family);
        assert!(families.all(|family| family.ends_with("network")));
        assert!(table.accuracy(&model) > 0.6, "{method:?}");
    }
}
