//! Reasons against Shapley values that are worked out from their definition, and what a report finds.

use genboost_learn::{Categories, Columns, Dataset, Features, Model, Values};
use ndarray::{Array1, Array2, ArrayView1};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-1.0..1.0))
}

fn signal(x: ArrayView1<f32>) -> f32 {
    2.0 * x[0] - x[1] * x[1] + 2.0 * x[2] * x[3] + x[0] * x[1] * x[4]
}

/// Each column's mean gain over all sets of the others, with `score` averaged over the background.
fn shapley(
    model: &Model,
    row: ArrayView1<f32>,
    score: impl Fn(&Features) -> Array1<f64>,
) -> Vec<f64> {
    let background = model.background().unwrap();
    let columns = Vec::from_iter(
        background
            .iter()
            .map(|(_, values)| Vec::from_iter(values.numbers().unwrap().iter())),
    );
    let (width, rows) = (row.len(), background.rows());
    let mixed = Array2::from_shape_fn((rows << width, width), |(mix, column)| {
        match (mix / rows) >> column & 1 {
            1 => row[column],
            _ => columns[column][mix % rows] as f32,
        }
    });
    let worths = Vec::from_iter(
        score(&features(mixed.view()))
            .exact_chunks(rows)
            .into_iter()
            .map(|own| own.sum() / rows as f64),
    );
    let value = |column: usize| {
        let sets = (0_usize..1 << width).filter(|set| set >> column & 1 == 0);
        let of_size = |size: u32| {
            let gains = sets
                .clone()
                .filter(|set| set.count_ones() == size)
                .map(|set| worths[set | 1 << column] - worths[set]);
            Array1::from_iter(gains).mean().unwrap()
        };
        (0..width as u32).map(of_size).sum::<f64>() / width as f64
    };
    (0..width).map(value).collect()
}

/// The largest gap between the model's reasons and the exact values, as a share of the largest value.
fn worst_gap(
    model: &Model,
    width: usize,
    score: impl Fn(&Features, Option<usize>) -> Array1<f64>,
) -> f64 {
    let (rows, mut gap, mut size) = (uniform(6, width, 9), 0.0_f64, 0.0_f64);
    let all = model.explain(&features(rows.view()), width).unwrap();
    for (place, own) in all.iter().enumerate() {
        let exact = shapley(model, rows.row(place), |mixed| score(mixed, own.class));
        for reason in &own.reasons {
            let column: usize = reason.column["column_".len()..].parse().unwrap();
            gap = gap.max((reason.contribution - exact[column - 1]).abs());
            size = size.max(exact[column - 1].abs());
        }
        // The strongest two alone, of this row alone, are the same and still add up.
        let alone = features(rows.view()).select(&[place]).unwrap();
        let short = model.explain(&alone, 2).unwrap().remove(0);
        assert_eq!(short.reasons, own.reasons[..2]);
        assert!(
            own.reasons
                .is_sorted_by(|a, b| a.contribution.abs() >= b.contribution.abs())
        );
        let sum = short.base
            + short.others
            + short
                .reasons
                .iter()
                .map(|reason| reason.contribution)
                .sum::<f64>();
        assert!(
            (sum - short.score).abs() < 1e-9 && (sum - score(&alone, own.class)[0]).abs() < 1e-3
        );
    }
    gap / size
}

#[test]
fn reasons_for_a_number_are_exact_for_few_columns_and_near_for_more() {
    for (width, allowed) in [(5, 1e-9), (10, 0.02)] {
        let x = uniform(1500, width, 0);
        let y = Array2::from_shape_fn((1500, 1), |(row, _)| {
            50.0 + 10.0 * f64::from(signal(x.row(row)))
        });
        let model = quick(|_| ())
            .fit(Dataset::of_numbers(features(x.view()), y).unwrap())
            .unwrap();
        let gap = worst_gap(&reloaded(&model), width, |rows, _| {
            model.predict_numbers(rows).unwrap().column(0).to_owned()
        });
        assert!(gap < allowed, "{gap} for {width}");
    }
}

#[test]
fn reasons_for_a_class_are_of_its_log_odds() {
    let model = Table::rings(900, 0).fit(quick(|_| ()));
    let log_odds = |rows: &Features, class: Option<usize>| {
        let probabilities = model.predict(rows).unwrap();
        probabilities
            .column(class.unwrap())
            .mapv(|p| f64::from(p / (1.0 - p)).ln())
    };
    assert!(worst_gap(&model, 4, log_odds) < 1e-3);
}

#[test]
fn the_background_has_quantiles_that_move_together_and_no_rare_code() {
    let x = uniform(800, 2, 0).mapv(f64::from);
    let codes = Vec::from_iter((0..800).map(|row| {
        if row % 2 == 0 {
            f64::from(7 + row % 4)
        } else {
            1e6 + f64::from(row)
        }
    }));
    let spelled = Vec::from_iter(codes.iter().map(f64::to_string));
    let columns = [
        ("a", numbers(x.column(0).to_vec())),
        (
            "twin",
            numbers(x.rows().into_iter().map(|row| row[0] + 0.1 * row[1])),
        ),
        (
            "code",
            Values::Codes(
                Categories::new(spelled.iter().map(String::as_str)),
                codes.into(),
            ),
        ),
    ];
    let model = quick(|_| ())
        .fit(labelled(table(800, columns), |row| x[[row, 0]] > 0.0))
        .unwrap();
    let background: Columns = model.background().unwrap();
    let [a, twin, code] = ["a", "twin", "code"]
        .map(|name| Array1::from_iter(background.get(name).unwrap().numbers().unwrap().iter()));
    assert!(a.mean().unwrap().abs() < 0.05 && (a.std(0.0) - 0.577).abs() < 0.04);
    assert!((&a - &twin).std(0.0) < 0.25);
    assert_eq!(
        code.iter().filter(|code| !code.is_nan()).sum::<f64>(),
        (7.0 + 9.0) * 4.0
    );
}

#[test]
fn effects_and_slices_find_what_was_planted() {
    let draw = |seed| {
        let x = uniform(3000, 2, seed).mapv(f64::from);
        let shop = |row: usize| ["north", "south", "east"][row % 3];
        let y = Array2::from_shape_fn((3000, 1), |(row, _)| {
            3.0 * x[[row, 0]]
                + f64::from(shop(row) == "south")
                + f64::from(shop(row) == "east") * x[[row, 1]]
        });
        let columns = [
            ("size", numbers(x.column(0).to_vec())),
            ("shop", categories((0..3000).map(shop))),
        ];
        Dataset::of_numbers(table(3000, columns), y).unwrap()
    };
    let (model, test) = (quick(|_| ()).fit(draw(0)).unwrap(), draw(1));
    let points = |column| {
        model
            .effect(test.features(), column)
            .unwrap()
            .unwrap()
            .points
    };
    for point in points("size") {
        assert!(
            (point.means[0] - 3.0 * point.value.unwrap() - 1.0 / 3.0).abs() < 0.2,
            "{point:?}"
        );
    }
    let shops = points("shop");
    let of = |label: &str| {
        shops
            .iter()
            .find(|point| point.label == label)
            .unwrap()
            .means[0]
    };
    assert!((of("south") - of("north") - 1.0).abs() < 0.1);
    let worst = model
        .worst_slices(&test, &["size", "shop"])
        .unwrap()
        .remove(0);
    assert_eq!(
        (&*worst.column, &*worst.values, worst.rows),
        ("shop", "east", 1000)
    );
    assert!((worst.error - 0.5).abs() < 0.05);
}
