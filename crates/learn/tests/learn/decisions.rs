//! Thresholds, sets, intervals and abstention of fitted models.

use genboost_learn::{
    Answers, Columns, Dataset, Estimator, Model, Questions, Terms, ThresholdRule, UnknownCategories,
};
use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// About one row in nine is of class 1, with a chance that rises along the first column.
fn rare(rows: usize, seed: u64) -> Table {
    Table::drawn(rows, seed, |x, noise| {
        usize::from(noise < 1.0 / (1.0 + (3.5 - 2.0 * x[0]).exp()))
    })
}

fn ask(model: &Model, rows: &Dataset, questions: Questions) -> Answers {
    (model
        .answerer(&questions)
        .unwrap()
        .answer(rows.features(), &mut UnknownCategories::default()))
    .unwrap()
}

fn covering(coverage: f64, per_class: bool) -> Questions {
    Questions {
        coverage: Some(coverage),
        per_class,
        ..Questions::default()
    }
}

#[test]
fn a_threshold_from_the_validation_rows_holds_on_new_ones() {
    let (train, test) = (rare(3000, 0), rare(20_000, 1).dataset());
    let fit = |rule| {
        reloaded(&train.fit(Estimator {
            threshold: Some(rule),
            ..quick(|_| ())
        }))
    };
    let of_class = |model: &Model| model.evaluate(&test).unwrap().classes.remove(1);
    let model = fit(ThresholdRule::Recall(0.9));
    assert!((of_class(&model).recall.unwrap() - 0.9).abs() < 0.04);
    // It is less accurate than the baseline on purpose.
    assert_eq!(model.doubts(), [""; 0]);
    let (value, probabilities) = (
        model.threshold().unwrap().value,
        model.predict(test.features()).unwrap(),
    );
    let flagged = probabilities
        .column(1)
        .mapv(|probability| usize::from(probability >= value));
    assert_eq!(model.classify(test.features()).unwrap(), flagged.to_vec());
    assert_eq!(
        model.certify(&test, 0.05).unwrap().certificate.errors,
        model.evaluate(&test).unwrap().errors
    );

    assert!(
        (of_class(&fit(ThresholdRule::Precision(0.45)))
            .precision
            .unwrap()
            - 0.45)
            .abs()
            < 0.05
    );
    let costs = ThresholdRule::Costs {
        false_alarm: 1.0,
        miss: 4.0,
    };
    assert!((fit(costs).threshold().unwrap().value - 0.2).abs() < 0.08);
    assert!(
        fit(ThresholdRule::Precision(0.99))
            .doubts()
            .concat()
            .contains("no threshold reaches")
    );
}

#[test]
fn each_rule_gives_the_best_threshold_of_all() {
    let (mut model, rows) = (rare(600, 0).fit(quick(|_| ())), rare(400, 1));
    let probabilities = model.predict(&rows.features()).unwrap().column(1).to_vec();
    // The rows that are found, and the false alarms.
    let outcome = |threshold: f32| {
        let flagged = || (0..400).filter(|&row| probabilities[row] >= threshold);
        [1, 0].map(|label| flagged().filter(|&row| rows.labels[row] == label).count() as f64)
    };
    let (all, [own, _]) = (
        Vec::from_iter(probabilities.iter().map(|&p| outcome(p))),
        outcome(0.0),
    );
    let mut chosen = |rule| {
        model
            .choose_threshold(&rows.dataset(), rule, false)
            .unwrap();
        outcome(model.threshold().unwrap().value)
    };
    let least = |values: Vec<f64>| values.into_iter().fold(f64::MAX, f64::min);

    let [found, alarms] = chosen(ThresholdRule::Recall(0.8));
    assert!(found >= 0.8 * own);
    assert_eq!(
        alarms,
        least(
            all.iter()
                .filter(|any| any[0] >= 0.8 * own)
                .map(|any| any[1])
                .collect()
        )
    );
    let [found, alarms] = chosen(ThresholdRule::Precision(0.4));
    assert!(found / (found + alarms) >= 0.4);
    assert!(
        all.iter()
            .all(|any| any[0] <= found || any[0] / (any[0] + any[1]) < 0.4)
    );
    let cost = |[found, alarms]: [f64; 2]| 2.0 * alarms + 9.0 * (own - found);
    let best = cost(chosen(ThresholdRule::Costs {
        false_alarm: 2.0,
        miss: 9.0,
    }));
    assert_eq!(best, least(all.iter().copied().map(cost).collect()));

    assert_refused(
        model.certify(&rows.dataset(), 0.05),
        "chose the model's threshold",
    );
    model.certify(&rare(400, 2).dataset(), 0.05).unwrap();
    assert_refused(
        model.choose_threshold(&rare(600, 0).dataset(), ThresholdRule::Recall(0.8), false),
        "trained on",
    );
}

#[test]
fn a_threshold_among_three_classes_leaves_the_rest_to_the_likeliest_other() {
    let rows = Table::rings(600, 0);
    let mut model = rows.fit(quick(|_| ()));
    assert_refused(model.set_threshold(0.2), "class of interest");
    model.set_positive(1).unwrap();
    model.set_threshold(0.8).unwrap();
    let probabilities = model.predict(&rows.features()).unwrap();
    let expected = probabilities.outer_iter().map(|p| {
        if p[1] >= 0.8 {
            1
        } else {
            2 * usize::from(p[2] > p[0])
        }
    });
    assert_eq!(
        model.classify(&rows.features()).unwrap(),
        Vec::from_iter(expected)
    );
}

#[test]
fn sets_cover_overall_or_each_class_and_abstention_keeps_its_error() {
    let (mut model, test) = (rare(1500, 0).fit(quick(|_| ())), rare(20_000, 2));
    assert_refused(
        model.answerer(&covering(0.9, false)).map(drop),
        "not been calibrated",
    );
    assert_refused(
        model.calibrate(&rare(1500, 0).dataset(), &Terms::default()),
        "trained on",
    );
    model
        .calibrate(&rare(6000, 1).dataset(), &Terms::default())
        .unwrap();
    let (model, rows) = (reloaded(&model), test.dataset());
    let share = |of: &dyn Fn(usize) -> bool, is: &dyn Fn(usize) -> bool| {
        let rows = (0..20_000).filter(|&row| of(row));
        rows.clone().filter(|&row| is(row)).count() as f64 / rows.count() as f64
    };
    for per_class in [false, true] {
        let sets = ask(&model, &rows, covering(0.95, per_class)).sets;
        let covers = |row: usize| sets[row].contains(&test.labels[row]);
        assert!(sets.iter().all(|set| !set.is_empty()));
        // The likeliest class is always in, which covers the common one more than it needs.
        let (overall, most) = (
            share(&|_| true, &covers),
            if per_class { 1.0 } else { 0.96 },
        );
        assert!((0.94..most).contains(&overall), "{overall}");
        assert_eq!(
            share(&|row| test.labels[row] == 1, &covers) > 0.925,
            per_class
        );
    }
    assert_refused(
        model.answerer(&covering(0.9995, true)).map(drop),
        "1999 rows with \"1\"",
    );

    let answers = ask(
        &model,
        &rows,
        Questions {
            max_error: Some(0.02),
            ..Questions::default()
        },
    );
    assert!(
        share(&|row| answers.answered[row], &|row| answers.classes[row]
            != test.labels[row])
            < 0.02
    );
    assert!(share(&|_| true, &|row| answers.answered[row]) > 0.5);
}

#[test]
fn intervals_widen_where_the_noise_is_and_cover_there_too() {
    let draw = |rows: usize, seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let x = Array2::from_shape_simple_fn((rows, 3), || rng.gen_range(-1.0..1.0));
        let noise = |row: usize| if x[[row, 1]] > 0.0 { 40.0 } else { 5.0 };
        let y = Array2::from_shape_fn((rows, 1), |(row, _)| {
            1e3 + 100.0 * x[[row, 0]] + noise(row) * rng.gen_range(-1.0..1.0)
        });
        (
            Dataset::of_numbers(Columns::from_array(x.view()), y.clone()).unwrap(),
            x,
            y,
        )
    };
    let (test, x, y) = draw(10_000, 2);
    for recipe in RECIPES {
        let mut model = quick(|options| (options.recipe, options.epochs) = (recipe, Some(20)))
            .fit(draw(3000, 0).0)
            .unwrap();
        let terms = Terms {
            tolerance: Some(15.0),
            ..Terms::default()
        };
        model.calibrate(&draw(2000, 1).0, &terms).unwrap();
        let answers = ask(
            &reloaded(&model),
            &test,
            Questions {
                max_error: Some(0.05),
                ..covering(0.9, false)
            },
        );
        let [calm, noisy] = [false, true].map(|is_noisy| {
            let rows = Vec::from_iter((0..10_000).filter(|&row| (x[[row, 1]] > 0.0) == is_noisy));
            let mean = |of: &dyn Fn([f64; 2], usize) -> f64| {
                rows.iter()
                    .map(|&row| of(answers.intervals[row], row))
                    .sum::<f64>()
                    / rows.len() as f64
            };
            let coverage = mean(&|[low, high], row| (low..=high).contains(&y[[row, 0]]).into());
            assert!((0.83..0.97).contains(&coverage), "{recipe}: {coverage}");
            (
                mean(&|[low, high], _| high - low),
                mean(&|_, row| answers.answered[row].into()),
            )
        });
        assert!(
            noisy.0 > 3.0 * calm.0 && calm.1 > 0.9 && noisy.1 < 0.1,
            "{recipe}: {calm:?}, {noisy:?}"
        );
    }
}
