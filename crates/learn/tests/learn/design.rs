//! Rows in groups and in time: validation that matches the use.

use genboost_learn::{Columns, Dataset, Effort, Estimator, Measure, Model, Terms, Values};
use ndarray::{Array1, Array2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn fast() -> Estimator {
    let mut estimator = tuned();
    estimator.options.effort = Effort::Fast;
    estimator
}

/// Six rows of each customer, who is easy to know again and hard to predict. The ids come apart.
fn visits(customers: std::ops::Range<usize>) -> (Dataset, Vec<usize>) {
    let mut rng = ChaCha8Rng::seed_from_u64(customers.start as u64);
    let traits = Array2::from_shape_simple_fn((customers.len(), 5), || rng.gen_range(-1.0..1.0));
    let x = Array2::from_shape_fn((6 * customers.len(), 4), |(row, column)| {
        traits[[row / 6, column]] + rng.gen_range(-0.01..0.01)
    });
    let leaves = |row: usize| traits[[row / 6, 0]] + traits[[row / 6, 4]] > 0.0;
    let ids = (0..x.nrows()).map(|row| customers.start + row / 6);
    (labelled(features(x.view()), leaves), ids.collect())
}

fn by_customer(customers: std::ops::Range<usize>) -> Dataset {
    let (dataset, ids) = visits(customers);
    grouped(dataset, ids)
}

fn validated(model: &Model) -> f64 {
    model.summary().validation.unwrap().accuracy
}

#[test]
fn groups_keep_the_validation_and_the_certificate_true_of_new_groups() {
    let model = fast().fit(by_customer(0..400)).unwrap();
    let truth = model
        .evaluate(&by_customer(10_000..14_000))
        .unwrap()
        .accuracy;
    assert!((validated(&model) - truth).abs() < 0.07, "{truth}");
    assert!(validated(&fast().fit(visits(0..400).0).unwrap()) > truth + 0.15);

    let certified = model.certify(&by_customer(400..700), 0.05).unwrap();
    assert_eq!(
        (certified.certificate.groups, certified.certificate.rows),
        (Some(300), 1800)
    );
    assert!((1.0 - truth..1.15 - truth).contains(&certified.error_bound));
}

#[test]
fn groups_that_were_trained_on_are_refused_after_a_reload_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    quick(|_| ())
        .fit(by_customer(0..60))
        .unwrap()
        .save(&path)
        .unwrap();
    let mut model = Model::load(&path).unwrap();
    // These are new rows, but one of their customers is not.
    let (mixed, terms) = (by_customer(59..100), Terms::default());
    assert_refused(model.certify(&mixed, 0.05), "1 of these 41 groups");
    assert_refused(model.calibrate(&mixed, &terms), "1 of these 41 groups");
    assert_refused(
        model.certify(&visits(100..140).0, 0.05),
        "need the column \"id\"",
    );
    let figures = model.figures(&mixed).unwrap();
    assert!(
        figures
            .measures()
            .iter()
            .all(|(_, figure)| figure.interval.is_none())
    );
    assert_eq!(
        model
            .calibrate(&by_customer(60..100), &terms)
            .unwrap()
            .summary
            .groups,
        Some(40)
    );

    assert_refused(
        validating_on(mixed, quick(|_| ())).fit(by_customer(0..60)),
        "1 of these 41 groups",
    );
    let model = validating_on(by_customer(60..80), quick(|_| ()))
        .fit(by_customer(0..60))
        .unwrap();
    assert_refused(
        model.certify(&by_customer(79..120), 0.05),
        "1 of these 41 groups",
    );
    assert_refused(tuned().fit(by_customer(0..1)), "all of one group");
}

#[test]
fn a_repeated_id_is_noticed_only_where_groups_score_worse() {
    let with_ids = |dataset: Dataset, ids: Vec<usize>| {
        let columns = Columns::new(ids.len())
            .with("customer", categories(ids))
            .unwrap();
        fast().fit(dataset.with_left_out(columns).unwrap()).unwrap()
    };
    let (dataset, ids) = visits(0..400);
    let model = with_ids(dataset, ids.clone());
    let found = reloaded(&model).summary().repeated_id.unwrap();
    assert!(
        found.on_rows.accuracy.unwrap() > 0.9 && found.on_groups.accuracy.unwrap() < 0.78,
        "{found}"
    );
    assert!(
        model
            .doubts()
            .concat()
            .contains("\"customer\" looks like a repeated id")
    );
    let statement = model
        .certify(&visits(400..500).0, 0.05)
        .unwrap()
        .statement();
    assert!(statement.concat().contains("no bound for those"));
    assert_eq!(
        with_ids(Table::rings(2400, 0).dataset(), ids)
            .summary()
            .repeated_id,
        None
    );
}

/// The border between the classes turns steadily. Its columns do not tell the time.
fn drifting(days: std::ops::Range<usize>) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(days.start as u64);
    let x = Array2::from_shape_simple_fn((40 * days.len(), 2), || rng.gen_range(-1.0..1.0));
    let day = Array1::from_shape_fn(x.nrows(), |row| (days.start + row % days.len()) as f64);
    let label = |row: usize| {
        let (sine, cosine) = (day[row] as f32 / 70.0).sin_cos();
        cosine * x[[row, 0]] + sine * x[[row, 1]] > 0.0
    };
    (labelled(features(x.view()), label)
        .timed("day", &Values::Times(day.iter().copied().collect())))
    .unwrap()
}

#[test]
fn times_keep_the_validation_near_the_next_period() {
    let model = fast().fit(drifting(0..100)).unwrap();
    let next = model.evaluate(&drifting(100..120)).unwrap();
    // Random folds would say about 0.89.
    assert!(validated(&model) < 0.8 && (validated(&model) - next.accuracy).abs() < 0.07);
    assert_eq!(model.summary().last_time.unwrap().text, "1970-04-10");
    assert!(next.warnings.is_empty(), "{:?}", next.warnings);

    let periods = model.evaluate(&drifting(120..212)).unwrap().periods;
    let months = Vec::from_iter(periods.iter().map(|period| (&*period.values, period.rows)));
    assert_eq!(
        months,
        [("1970-05", 1240), ("1970-06", 1200), ("1970-07", 1240)]
    );
    assert!(periods.is_sorted_by(|a, b| a.error < b.error));

    let certified = model.certify(&drifting(90..120), 0.05).unwrap();
    assert!(certified.statement()[0].starts_with("Independence fails"));
    assert!(
        certified
            .warnings
            .concat()
            .contains("400 of the 1200 rows are no later")
    );
}

#[test]
fn a_fit_in_time_goes_on_from_its_model_to_the_same_model() {
    let model = quick(|_| ()).fit(drifting(0..20)).unwrap();
    let again = Estimator {
        resume: Some(model.checkpoint()),
        ..quick(|_| ())
    };
    assert_eq!(
        archive(&again.fit(drifting(0..20)).unwrap()),
        archive(&model)
    );
}

#[test]
fn cross_validation_scores_each_row_by_a_model_that_never_saw_it() {
    let (dataset, ids) = visits(0..150);
    let all = fast()
        .cross_validate(&grouped(dataset.clone(), ids.clone()), 3, &mut ())
        .unwrap();
    let (answers, labels) = (&all.out_of_fold, dataset.target().labels().unwrap());
    assert!((0..900).all(|row| answers.folds[row] == answers.folds[6 * ids[row]]));
    let accuracy = |fold: usize| {
        let rows = (0..900).filter(|&row| answers.folds[row] == Some(fold));
        rows.clone()
            .filter(|&row| answers.classes[row] == labels[row])
            .count() as f64
            / rows.count() as f64
    };
    let (main, folds) = (&all.measures[0], Array1::from_shape_fn(3, accuracy));
    assert_eq!(
        (main.measure, &main.folds),
        (Measure::Accuracy, &folds.map(|&own| Some(own)).to_vec())
    );
    assert!(
        (main.mean - folds.mean().unwrap()).abs()
            + (main.deviation.unwrap() - folds.std(1.0)).abs()
            < 1e-12
    );
    assert!((0.6..0.85).contains(&main.mean), "{}", main.mean);

    let all = quick(|_| ())
        .cross_validate(&drifting(0..8), 3, &mut ())
        .unwrap();
    assert_eq!(
        all.out_of_fold.folds[..8],
        [
            None,
            None,
            Some(0),
            Some(0),
            Some(1),
            Some(1),
            Some(2),
            Some(2)
        ]
    );
    assert_eq!(
        Vec::from_iter(all.folds.iter().map(|fold| fold.training_rows)),
        [80, 160, 240]
    );
    assert_refused(
        tuned().cross_validate(&drifting(0..3), 5, &mut ()),
        "only 2 of the 5 folds",
    );
}
