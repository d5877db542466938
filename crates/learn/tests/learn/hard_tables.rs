//! Tables whose labels are hard to find: among noise, in interactions, in text, and in many levels.

use std::time::Duration;

use genboost_learn::{
    Categories, Columns, Dataset, Effort, Estimator, Kind, Model, Numbers, Target, Values,
};
use ndarray::{Array1, Array2, ArrayView1};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn uniform(rows: usize, columns: usize, seed: u64, label: fn(ArrayView1<f32>) -> bool) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let values = Array2::from_shape_simple_fn((rows, columns), || rng.gen_range(-2.0..2.0_f32));
    labelled(features(values.view()), |row| label(values.row(row)))
}

fn accuracy(model: &Model, test: &Dataset) -> f64 {
    reloaded(model).evaluate(test).unwrap().accuracy
}

fn at(effort: Effort) -> Estimator {
    let mut estimator = tuned();
    estimator.options.effort = effort;
    estimator
}

#[test]
fn columns_of_noise_cost_little_and_a_screened_fit_resumes() {
    let label = |x: ArrayView1<f32>| x[0] + x[1] * x[2] + (2.0 * x[3]).sin() > 0.0;
    let mut estimator = tuned();
    (estimator.options.width, estimator.options.epochs) = (Some(48), Some(25));
    let [(clean, _), (noisy, model)] = [4, 154].map(|columns| {
        let model = estimator
            .clone()
            .fit(uniform(1500, columns, 1, label))
            .unwrap();
        (accuracy(&model, &uniform(2000, columns, 2, label)), model)
    });
    assert!(
        clean > 0.95 && noisy > clean - 0.015,
        "{noisy} against {clean}"
    );

    let mut fitting = estimator
        .clone()
        .start(uniform(1500, 154, 1, label))
        .unwrap();
    fitting.step(&mut ()).unwrap();
    let resume = Some(fitting.checkpoint());
    let resumed = Estimator {
        resume,
        ..estimator
    }
    .fit(uniform(1500, 154, 1, label));
    assert!(archive(&resumed.unwrap()) == archive(&model));
}

#[test]
fn the_sign_of_a_product_of_four_columns_is_learnt() {
    let label = |x: ArrayView1<f32>| x[0] * x[3] * x[6] * x[9] > 0.0;
    let model = holding_out(0.1, tuned())
        .fit(uniform(5000, 10, 1, label))
        .unwrap();
    assert!(accuracy(&model, &uniform(2000, 10, 2, label)) > 0.9);
}

#[test]
fn a_flat_loss_ends_a_network_only_where_rows_are_few() {
    let rounds = |rows| {
        let model = quick(|_| ())
            .fit(uniform(rows, 8, 1, |x| (1e4 * x[0]).sin() > 0.0))
            .unwrap();
        let own = model
            .curve()
            .iter()
            .filter(|point| point.family == "reweighted network");
        own.map(|point| point.round).max().unwrap()
    };
    assert!(rounds(300) < 3);
    assert_eq!(rounds(1000), 3);
}

#[test]
fn five_hundred_levels_decide_thirty_classes() {
    let rows = |count, seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let levels = Array1::from_shape_simple_fn(count, || rng.gen_range(0..500_usize));
        let labels = levels.mapv(|level| level * 7 % 30);
        let features = table(count, [("level", categories(&levels))]);
        Dataset::new(features, Target::classes(labels.view(), 30).unwrap()).unwrap()
    };
    let model = at(Effort::Fast).fit(rows(6000, 1)).unwrap();
    assert!(accuracy(&model, &rows(1000, 2)) > 0.99);
}

#[test]
fn reviews_are_read_and_none_of_their_words_is_stored() {
    let rows = |count, seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let verdicts = [
            ["dreadful", "tedious", "shoddy"],
            ["splendid", "charming", "sturdy"],
        ];
        let review = |row: usize| {
            let mut words =
                Vec::from_iter((0..12).map(|_| format!("filler{}", rng.gen_range(0..300))));
            words.push(verdicts[row % 2].choose(&mut rng).unwrap().to_string());
            words.shuffle(&mut rng);
            words.join(" ")
        };
        let reviews = Vec::from_iter((0..count).map(review));
        let column = Values::Text(Categories::new(reviews.iter().map(String::as_str)));
        labelled(table(count, [("review", column)]), |row| row % 2 == 1)
    };
    let model = quick(|_| ()).fit(rows(400, 1)).unwrap();
    assert_eq!(model.encoder().sources()[0].kind, Kind::Text);
    assert!(accuracy(&model, &rows(400, 2)) > 0.97);
    let file = archive(&model).to_bytes().unwrap();
    let file = String::from_utf8_lossy(&file);
    assert!(!file.contains("splendid") && !file.contains("filler"));
}

#[test]
fn many_sparse_columns_become_a_few_features() {
    let rows = |count: usize, seed| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut entries = vec![Vec::new(); 3000];
        for row in 0..count {
            // Each class favours one half of the first 400 columns.
            let mut filled = Vec::from_iter((0..20).map(|_| rng.gen_range(0..3000)));
            filled.extend((0..5).map(|_| 2 * rng.gen_range(0..200) + row % 2));
            filled.sort_unstable();
            filled.dedup();
            filled
                .into_iter()
                .for_each(|column| entries[column].push((row, 1.0)));
        }
        let add = |table: Columns, (column, entries)| {
            let values = Values::Numbers(Numbers::sparse(count, entries).unwrap());
            table.with(format!("term{column}"), values).unwrap()
        };
        let table = entries
            .into_iter()
            .enumerate()
            .fold(Columns::new(count), add);
        labelled(table.into(), |row| row % 2 == 1)
    };
    let model = quick(|_| ()).fit(rows(1000, 1)).unwrap();
    assert!(model.encoder().width() < 20);
    assert!(accuracy(&model, &rows(500, 2)) > 0.95);
}

#[test]
fn more_effort_trains_more_and_is_part_of_what_a_checkpoint_must_match() {
    let table = Table::rings(200, 1);
    let [fast, normal, best] = [Effort::Fast, Effort::Normal, Effort::Best].map(|effort| {
        let model = table.fit(quick(|options| options.effort = effort));
        assert_eq!(reloaded(&model).summary().options.effort, effort);
        model
    });
    let members = |model: &Model| {
        model
            .summary()
            .families
            .iter()
            .map(|family| family.members)
            .max()
    };
    assert!(members(&fast) < members(&normal) && members(&normal) < members(&best));
    let resume = Some(fast.checkpoint());
    assert_refused(
        Estimator {
            resume,
            ..quick(|_| ())
        }
        .fit(table.dataset()),
        "other options",
    );
}

#[test]
fn a_time_limit_goes_to_the_trees_where_no_network_could_finish() {
    let table = Table::rings(600, 1);
    let limited = |seconds, estimator| Estimator {
        time_limit: Some(Duration::from_secs(seconds)),
        ..estimator
    };
    let model = table.fit(limited(
        600,
        quick(|options| options.epochs = Some(1 << 30)),
    ));
    let summary = model.summary();
    assert!(
        summary.cut_short
            && summary
                .families
                .iter()
                .all(|family| family.name.ends_with("trees"))
    );
    assert!(Table::rings(600, 2).accuracy(&model) > 0.8);

    let ample = table.fit(limited(600, quick(|_| ())));
    assert!(archive(&ample) == archive(&table.fit(quick(|_| ()))));
}
