//! Awkward tables, and options that are out of range.

use approx::assert_abs_diff_eq;
use genboost_boost::Error;
use genboost_boost::recipe::{Recipe, Validation};
use ndarray::{Array1, Array2, s};

use crate::support::{Table, job, quick};

#[test]
fn constant_features_give_the_class_frequencies() {
    let table = Table {
        features: Array2::from_elem((8, 3), 2.5),
        labels: Array1::from(vec![0, 0, 0, 0, 0, 1, 1, 2]),
        classes: 3,
    };
    let classifier = table.job().run().unwrap();
    let chances = classifier
        .probabilities(Array2::zeros((1, 3)).view())
        .unwrap();
    assert_abs_diff_eq!(
        chances.as_slice().unwrap(),
        &[0.625, 0.25, 0.125][..],
        epsilon = 1e-6
    );
    assert!(classifier.summary().families.is_empty());
}

#[test]
fn tiny_tables_train_with_either_recipe_and_any_validation() {
    for rows in [2, 3, 5, 12] {
        let table = Table {
            features: Array2::from_shape_fn((rows, 2), |(row, _)| (row % 2) as f32 - 0.5),
            labels: Array1::from_shape_fn(rows, |row| row % 2),
            classes: 2,
        };
        assert_eq!(
            table.accuracy(&table.job().run().unwrap()),
            1.0,
            "{rows} rows"
        );
        for recipe in [Recipe::Tuned, Recipe::Paper] {
            for share in [0.0, 0.01, 0.99] {
                let job = table
                    .job()
                    .options(quick(|options| options.recipe = recipe));
                let classifier = job.validation(Validation::Share(share)).run().unwrap();
                assert!(classifier.summary().held_out_rows <= rows - 2);
            }
        }
    }
}

#[test]
fn a_class_with_one_row_is_never_held_out() {
    let mut table = Table::rings(60, 1);
    (table.labels[7], table.classes) = (3, 5);
    let classifier = table.job().options(quick(|_| ())).run().unwrap();
    assert_eq!(classifier.summary().held_out_rows, 59);
    assert_eq!(classifier.classes(), 5);
}

#[test]
fn rows_without_weight_change_nothing() {
    let mut table = Table::rings(200, 1);
    let weights = Array1::from_shape_fn(200, |row| f32::from(row < 100));
    let fit = |table: &Table| {
        let job = job(table.examples().weighted(weights.view()).unwrap());
        let classifier = job.options(quick(|_| ())).run().unwrap();
        classifier
            .probabilities(table.features.slice(s![..100, ..]))
            .unwrap()
    };
    let before = fit(&table);
    table.labels.slice_mut(s![100..]).fill(1);
    table.features.slice_mut(s![100.., ..]).fill(9.0);
    assert_eq!(before, fit(&table));
}

#[test]
fn columns_of_any_size_are_learnt() {
    let mut table = Table::drawn(300, 1, |x, _| usize::from(x[0] + x[1] > 0.0));
    table.features *= &Array1::from(vec![1e30, 1e-30, 0.0, 1.0]);
    let classifier = table.job().run().unwrap();
    assert!(table.accuracy(&classifier) > 0.95);
    let extreme = Array2::from_elem((1, 4), f32::MAX);
    assert_abs_diff_eq!(
        classifier.probabilities(extreme.view()).unwrap().sum(),
        1.0,
        epsilon = 1e-5
    );
}

#[test]
fn a_row_scores_the_same_alone() {
    let table = Table::rings(200, 1);
    let classifier = table.job().options(quick(|_| ())).run().unwrap();
    let all = classifier.probabilities(table.features.view()).unwrap();
    let one = classifier
        .probabilities(table.features.slice(s![17..18, ..]))
        .unwrap();
    assert_abs_diff_eq!(
        one.as_slice().unwrap(),
        all.row(17).as_slice().unwrap(),
        epsilon = 1e-6
    );
    let none = classifier
        .probabilities(table.features.slice(s![..0, ..]))
        .unwrap();
    assert_eq!(none.dim(), (0, 3));
    let narrow = classifier.classify(table.features.slice(s![.., ..3]));
    assert!(matches!(narrow, Err(Error::Mismatch { .. })));
}

#[test]
fn what_is_out_of_range_is_named() {
    let table = Table::rings(50, 1);
    let refused = [
        (table.job().validation(Validation::Share(1.0)), "validation"),
        (
            table.job().validation(Validation::Share(f64::NAN)),
            "validation",
        ),
        (table.job().threads(0), "threads"),
        (
            table
                .job()
                .options(quick(|options| options.rounds = Some(0))),
            "rounds",
        ),
        (
            table
                .job()
                .options(quick(|options| options.width = Some(usize::MAX))),
            "width",
        ),
        (table.job().memory(3000), "memory"),
    ];
    for (job, name) in refused {
        let message = job.run().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}
