//! Targets that are numbers.

use genboost_learn::{Columns, Dataset, Estimator, Recipe, Target, Task};
use ndarray::{Array2, ArrayView2, Axis, array, s};

use crate::support::*;

/// Three outputs in very different units, each with noise that is a few hundredths of its variance.
fn drawn(rows: usize, outputs: usize, seed: u64) -> (Dataset, Array2<f32>) {
    let values = Table::rings(rows, seed).values;
    let numbers = Array2::from_shape_fn((rows, outputs), |(row, output)| {
        let (x, noise) = (values.row(row), 0.2 * values[[row, 3]]);
        [
            5e4 + 1e3 * (x[0] + x[1].abs() + noise),
            1e-6 * (x[0] * x[1] + noise),
            x[2].signum() + noise,
        ][output]
    });
    let dataset = with_numbers(values.slice(s![.., ..3]), numbers.view());
    (dataset, numbers)
}

fn with_numbers(values: ArrayView2<f32>, numbers: ArrayView2<f32>) -> Dataset {
    Dataset::new(features(values), Target::numbers(numbers).unwrap()).unwrap()
}

fn by(recipe: Recipe) -> Estimator {
    quick(|options| (options.recipe, options.rounds) = (recipe, None))
}

#[test]
fn one_output_or_several_beat_the_mean_and_survive_a_file() {
    for (recipe, outputs) in RECIPES
        .into_iter()
        .flat_map(|recipe| [(recipe, 1), (recipe, 3)])
    {
        let ((train, _), (test, truth)) = (drawn(500, outputs, 1), drawn(500, outputs, 2));
        let mut estimator = by(recipe);
        (estimator.options.width, estimator.options.epochs) = (Some(32), Some(20));
        let model = estimator.fit(train).unwrap();
        let found = model.predict_numbers(test.features()).unwrap();
        let truth = truth.mapv(f64::from);
        let errors = (&found - &truth).pow2().mean_axis(Axis(0)).unwrap();
        let unexplained = errors / truth.var_axis(Axis(0), 0.0);
        let most = if recipe == Recipe::Tuned { 0.15 } else { 0.3 };
        assert!(
            unexplained.iter().all(|&share| share < most),
            "{unexplained}"
        );

        let loaded = reloaded(&model);
        assert_eq!(loaded.task(), Task::Numbers(outputs));
        assert_eq!(loaded.predict_numbers(test.features()).unwrap(), found);
        assert_eq!(loaded.summary(), model.summary());
        assert_refused(loaded.classify(test.features()), "needs classes");
        assert_refused(loaded.evaluate(&test), "needs classes");
        assert_refused(loaded.certify(&test, 0.05), "needs classes");
    }
}

#[test]
fn without_features_the_answer_is_the_weighted_mean() {
    let target = Target::numbers(array![[1.0], [5.0], [900.0]].view()).unwrap();
    let target = target.weighted(array![3.0, 1.0, 0.0].view()).unwrap();
    let fitting = tuned().start(Dataset::new(table(3, []), target).unwrap());
    let fitting = fitting.unwrap();
    assert!(fitting.warnings()[0].ends_with("the mean"));
    let found = fitting
        .finish()
        .unwrap()
        .predict_numbers(&table(1, []))
        .unwrap()
        .mapv(|n| n as f32);
    assert_close(found.view(), array![[2.0]].view(), 1e-6);
}

#[test]
fn constant_and_extreme_targets_give_finite_answers() {
    let values = Table::rings(80, 1).values;
    let sign = values.slice(s![.., ..1]).mapv(f32::signum);
    let rounding = sign.mapv(|sign| f32::from_bits(1e30_f32.to_bits() + sign as u32));
    for (numbers, tolerance) in [
        (&sign * 0.0 + 7e-6, 0.0),
        (rounding, 1e24),
        (&sign * 1e-40, 3e-40),
        (&sign * f32::MAX, f32::INFINITY),
    ] {
        for recipe in RECIPES {
            let dataset = with_numbers(values.view(), numbers.view());
            let model = by(recipe).fit(dataset);
            let found = reloaded(&model.unwrap()).predict_numbers(&features(values.view()));
            let found = found.unwrap().mapv(|number| number as f32);
            assert!(found.iter().all(|number| number.is_finite()));
            assert_close(found.view(), numbers.view(), tolerance);
        }
    }
}

#[test]
fn a_far_outlier_among_the_validation_rows_leaves_a_model() {
    let values = Table::rings(80, 1).values;
    let mut numbers = &values.slice(s![.., ..1]) * 1e-3;
    let train = with_numbers(values.view(), numbers.view());
    numbers.slice_mut(s![..9, ..]).fill(f32::MAX);
    for recipe in RECIPES {
        let given = with_numbers(values.view(), numbers.view());
        let estimator = validating_on(given, by(recipe));
        let model = reloaded(&estimator.fit(train.clone()).unwrap());
        model.predict_numbers(train.features()).unwrap();
    }
}

/// A model of `number` plus a little noise, and its RMSE on new rows over that of the mean. `spoil`
/// changes the training rows' numbers.
fn relative_rmse(number: fn(f64) -> f64, spoil: fn(usize, f64) -> f64) -> f64 {
    let rows = |seed, spoil: fn(usize, f64) -> f64| {
        let values = Table::rings(600, seed).values.mapv(f64::from);
        let numbers = Array2::from_shape_fn((600, 1), |(row, _)| {
            let x = values.row(row);
            spoil(row, number(x[0] + x[1].abs() + 0.1 * x[3]))
        });
        Dataset::of_numbers(Columns::from_array(values.slice(s![.., ..3])), numbers).unwrap()
    };
    let model = reloaded(&by(Recipe::Tuned).fit(rows(1, spoil)).unwrap());
    let misses = model
        .evaluate_numbers(&rows(2, |_, number| number))
        .unwrap()
        .misses;
    misses.rmse / misses.baseline_rmse
}

#[test]
fn the_size_and_the_skew_of_a_number_need_no_flag() {
    let numbers: [fn(f64) -> f64; 4] = [
        |z| 1e12 + z,
        |z| 1e-12 * z,
        |z| 1e12 * z,
        |z| (1.5 * z).exp(),
    ];
    for (number, most) in numbers.into_iter().zip([0.2, 0.2, 0.2, 0.45]) {
        let found = relative_rmse(number, |_, number| number);
        assert!(found < most, "{found}");
    }
}

#[test]
fn a_few_slips_of_the_decimal_point_do_not_spoil_the_other_rows() {
    let found = relative_rmse(
        |z| z + 10.0,
        |row, number| number * if row % 100 == 7 { 1e4 } else { 1.0 },
    );
    assert!(found < 0.25, "{found}");
}

#[test]
fn a_certificate_of_misses_is_false_no_more_often_than_it_says() {
    let (tolerance, delta, trials) = (300.0, 0.2, 300);
    let model = by(Recipe::Paper).fit(drawn(400, 1, 1).0).unwrap();
    let (many, truth) = drawn(40_000, 1, 2);
    let misses = model.predict_numbers(many.features()).unwrap() - truth.mapv(f64::from);
    let share = misses
        .mapv(|miss| f64::from(miss.abs() > tolerance))
        .mean()
        .unwrap();
    assert!((0.05..0.8).contains(&share), "{share}");

    let bound = |seed| {
        model
            .certify_within(&drawn(150, 1, seed).0, tolerance, delta)
            .unwrap()
            .error_bound
    };
    let bounds = Vec::from_iter((10..10 + trials).map(bound));
    let failures = bounds.iter().filter(|&&bound| bound < share).count() as f64 / trials as f64;
    // Three standard errors above `delta`. A bound that never failed would be too loose.
    assert!((0.05..0.27).contains(&failures), "{failures}");
    assert_refused(model.certify_within(&many, f64::NAN, delta), "tolerance");
}
