//! Awkward tables, and options that are out of range.

use genboost_learn::{Columns, Dataset, Error, Estimator, Features, Shape, Target, Values};
use ndarray::{Array1, Array2, array, s};

use crate::support::*;

/// With each recipe, and each way to validate.
fn every_way(given: &Dataset) -> impl Iterator<Item = Estimator> {
    RECIPES.into_iter().flat_map(|recipe| {
        let plain = || quick(|options| (options.recipe, options.rounds) = (recipe, Some(2)));
        let shares = [0.0, 0.01, 0.99].map(|share| holding_out(share, plain()));
        [plain(), validating_on(given.clone(), plain())]
            .into_iter()
            .chain(shares)
    })
}

#[test]
fn features_that_say_nothing_give_the_class_frequencies() {
    let target = Target::classes(array![0, 0, 0, 0, 0, 1, 1, 2].view(), 3).unwrap();
    for features in [
        table(8, []),
        table(8, [("x", numbers([2.5; 8])), ("c", categories(["a"; 8]))]),
        table(
            8,
            [("x", numbers([f64::NAN; 8])), ("c", categories([""; 8]))],
        ),
        table(
            8,
            [("x", numbers([f64::INFINITY, f64::NEG_INFINITY].repeat(4)))],
        ),
        table(8, [("name", categories(10..18))]),
    ] {
        let dataset = Dataset::new(features, target.clone()).unwrap();
        let warnings = tuned().start(dataset.clone()).unwrap().warnings().concat();
        assert!(warnings.contains("the class frequencies"), "{warnings}");
        let model = reloaded(&tuned().fit(dataset.clone()).unwrap());
        let chances = model.predict(&table(1, [])).unwrap();
        assert_close(chances.view(), array![[0.625, 0.25, 0.125]].view(), 1e-6);
        assert!(model.summary().families.is_empty());
        assert!(model.importance(&dataset).unwrap().columns.is_empty());
        for estimator in every_way(&dataset) {
            reloaded(&estimator.fit(dataset.clone()).unwrap());
        }
    }
}

#[test]
fn tiny_tables_train_with_either_recipe_and_any_validation() {
    for rows in [1, 2, 3, 5, 12] {
        let table = Table {
            values: Array2::from_shape_fn((rows, 2), |(row, _)| (row % 2) as f32 - 0.5),
            labels: Array1::from_shape_fn(rows, |row| row % 2),
            classes: 2,
        };
        assert_eq!(table.accuracy(&table.fit(tuned())), 1.0, "{rows} rows");
        let numbers = Target::numbers(table.values.view()).unwrap();
        let numbers = Dataset::new(table.features(), numbers).unwrap();
        for dataset in [table.dataset(), numbers] {
            for estimator in every_way(&dataset) {
                let model = reloaded(&estimator.fit(dataset.clone()).unwrap());
                model.scores(dataset.features()).unwrap();
            }
        }
        for recipe in RECIPES {
            let model = table.fit(holding_out(0.99, quick(|options| options.recipe = recipe)));
            assert_eq!(model.summary().held_out_rows, rows.saturating_sub(2));
        }
    }
}

#[test]
fn a_class_with_one_row_is_never_held_out() {
    let mut table = Table::rings(60, 1);
    (table.labels[7], table.classes) = (3, 5);
    let model = table.fit(quick(|_| ()));
    assert_eq!(model.summary().held_out_rows, 59);
    assert_eq!(model.names().len(), 5);
}

#[test]
fn a_lone_class_is_always_predicted() {
    for classes in [2, 3] {
        let table = Table {
            classes,
            ..Table::drawn(40, 1, |_, _| 1)
        };
        assert_eq!(table.accuracy(&reloaded(&table.fit(tuned()))), 1.0);
        for estimator in every_way(&table.dataset()) {
            table.accuracy(&reloaded(&table.fit(estimator)));
        }
    }
}

#[test]
fn rows_without_weight_change_nothing() {
    let mut table = Table::rings(200, 1);
    let fit = |table: &Table| {
        let weights = Array1::from_shape_fn(200, |row| f32::from(row >= 100));
        let model = quick(|_| ()).fit(table.weighted(weights)).unwrap();
        let rows = features(table.values.slice(s![100.., ..]));
        model.predict(&rows).unwrap()
    };
    let before = fit(&table);
    table.labels.slice_mut(s![..100]).fill(1);
    table.values.slice_mut(s![..100, ..]).fill(9.0);
    assert_eq!(before, fit(&table));
}

#[test]
fn one_row_may_have_all_the_weight_or_nearly() {
    let table = Table::rings(40, 1);
    for others in [0.0, 1e-30, 1e-44] {
        let weights = Array1::from_shape_fn(40, |row| if row == 7 { 1.0 } else { others });
        let dataset = table.weighted(weights);
        for estimator in every_way(&dataset) {
            let model = reloaded(&estimator.fit(dataset.clone()).unwrap());
            let found = model.classify(&table.features()).unwrap();
            assert!(others > 0.0 || found == [table.labels[7]; 40]);
        }
    }
}

#[test]
fn columns_of_any_size_are_learnt() {
    let drawn = Table::drawn(300, 1, |x, _| usize::from(x[0] + x[1] > 0.0));
    for units in [[1e30, 1e-30, 0.0, 1.0], [8e307, 1e-300, 1e300, 5e-324]] {
        let values = drawn.values.mapv(f64::from) * Array1::from(units.to_vec());
        let dataset = Dataset::new(Columns::from_array(values.view()), drawn.target()).unwrap();
        let model = reloaded(&tuned().fit(dataset.clone()).unwrap());
        assert!(model.evaluate(&dataset).unwrap().accuracy > 0.95);
        for extreme in [f64::MAX, f64::MIN, f64::INFINITY, f64::NAN] {
            let row = Columns::from_array(Array2::from_elem((1, 4), extreme).view());
            assert!((model.predict(&row.into()).unwrap().sum() - 1.0).abs() < 1e-5);
        }
    }
}

#[test]
fn a_row_scores_the_same_in_any_table_and_any_order_of_columns() {
    let columns = |rows: &[usize]| {
        let each = || rows.iter().copied();
        let size = |row: usize| [(row % 17) as f64, f64::NAN][usize::from(row % 9 == 4)];
        let days = each().map(|row| row as f64 * 1.3).collect();
        vec![
            ("size", numbers(each().map(size))),
            ("day", Values::Times(days)),
            ("colour", categories(each().map(|row| row % 5))),
            ("shop", categories(each().map(|row| row % 70))),
        ]
    };
    let all = table(280, columns(&Vec::from_iter(0..280)));
    let dataset = labelled(all.clone(), |row| row % 70 + row % 17 < 40);
    let model = holding_out(0.2, quick(|_| ())).fit(dataset).unwrap();
    let expected = model.predict(&all).unwrap();
    // The last is longer than the rows that are scored at once.
    for rows in [
        vec![],
        vec![13],
        vec![279, 4, 71],
        [200, 13, 5].repeat(1400),
    ] {
        let mut columns = columns(&rows);
        columns.push(("other", numbers(vec![1.0; rows.len()])));
        columns.reverse();
        let found = model.predict(&table(rows.len(), columns)).unwrap();
        let expected = expected.select(ndarray::Axis(0), &rows);
        assert_close(found.view(), expected.view(), 1e-6);
    }

    let selected = model.predict(&all.select(&[279, 4]).unwrap()).unwrap();
    assert_close(selected.view(), expected.slice(s![4..;-275, ..]), 1e-6);
    assert_refused(all.select(&[280]), "a row");

    let mut other = columns(&[0]);
    other[1].1 = numbers([0.0]);
    assert_refused(model.predict(&table(1, other)), "\"day\" of times");
    assert_refused(model.predict(&table(1, [])), "\"size\" of numbers");
    let image = Features::images(Array2::zeros((1, 4)), Shape::new(2, 2, 1)).unwrap();
    assert_refused(model.predict(&image), "a table, not images");
}

#[test]
fn validation_rows_must_be_like_the_training_rows() {
    let table = Table::rings(50, 1);
    let named = |names: [&str; 3]| {
        let names = names.map(String::from).to_vec();
        table.dataset().named(names).unwrap()
    };
    let start = |given| validating_on(given, tuned()).start(named(["a", "b", "c"]));
    let narrow = features(table.values.slice(s![.., ..3]));
    let numbers = Target::numbers(table.values.view()).unwrap();
    for (given, cause) in [
        (labelled(table.features(), |_| true), "3 classes, got 2"),
        (named(["a", "c", "b"]), "\"b\", got \"c\""),
        (Dataset::new(table.features(), numbers).unwrap(), "numbers"),
        (Dataset::new(narrow, table.target()).unwrap(), "column_4"),
    ] {
        let outcome = start(given);
        assert!(matches!(outcome, Err(Error::Validation(_))));
        assert_refused(outcome, cause);
    }
    start(named(["a", "b", "c"])).unwrap();
    start(table.dataset()).unwrap();
}

#[test]
fn columns_and_targets_must_fit_together() {
    let one = || Columns::new(1).with("x", numbers([1.0])).unwrap();
    assert_refused(one().with("x", numbers([2.0])), "two columns");
    assert_refused(one().with("y", categories([1, 2])), "expected 1");
    assert_refused(Dataset::new(one(), Table::rings(9, 1).target()), "targets");
    assert_refused(Table::rings(9, 1).dataset().named(Vec::new()), "names");
    let none = Target::classes(array![].view(), 2).unwrap();
    assert_refused(Dataset::new(Columns::new(0), none), "no rows");
}

#[test]
fn what_is_out_of_range_is_named() {
    let with = |threads, memory| Estimator {
        threads,
        memory,
        ..tuned()
    };
    for (estimator, name) in [
        (holding_out(1.0, tuned()), "validation"),
        (holding_out(f64::NAN, tuned()), "validation"),
        (with(0, u64::MAX), "threads"),
        (with(1, 3000), "memory"),
        (quick(|options| options.rounds = Some(0)), "rounds"),
        (quick(|options| options.rounds = Some(usize::MAX)), "rounds"),
        (quick(|options| options.width = Some(usize::MAX)), "width"),
        (quick(|options| options.batch_size = Some(0)), "batch_size"),
    ] {
        assert_refused(estimator.fit(Table::rings(50, 1).dataset()), name);
    }
}
