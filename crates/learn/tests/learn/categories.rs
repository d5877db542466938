//! Categories in a whole fit. What is fitted to their labels is fitted inside the fold.

use genboost_learn::threads::with_threads;
use genboost_learn::{Archive, Categories, Dataset, Model, Target, split};
use ndarray::{Array2, Ix1, Ix2};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::support::*;

fn shops(rows: usize, levels: usize) -> genboost_learn::Features {
    let shop = categories((0..rows).map(|row| format!("s{}", row % levels)));
    table(rows, [("shop", shop)])
}

fn layout(model: &Model) -> Value {
    archive(model).get("estimator").unwrap()
}

#[test]
fn many_levels_are_learnt_through_statistics_of_the_target() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let classes = Vec::from_iter((0..250).map(|_| rng.gen_bool(0.5)));
    for recipe in RECIPES {
        let dataset = labelled(shops(2000, 250), |row| classes[row % 250]);
        let estimator = holding_out(0.2, quick(|options| options.recipe = recipe));
        let model = reloaded(&estimator.fit(dataset.clone()).unwrap());
        // 64 levels have a column of their own, which would explain 63% of the rows.
        assert_eq!(model.encoder().width(), 67);
        assert!(model.summary().validation.unwrap().accuracy > 0.97);
        assert!(model.evaluate(&dataset).unwrap().accuracy > 0.97);
    }
}

#[test]
fn many_levels_with_random_labels_validate_at_chance() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    // Statistics that had seen a row's label would get 69% right, with four rows to a level.
    let dataset = labelled(shops(2400, 600), |_| rng.gen_bool(0.5));
    let model = quick(|_| ()).fit(dataset).unwrap();
    let score = model.summary().validation.unwrap();
    assert!(score.accuracy < 0.53 && score.loss > 0.688, "{score:?}");
    // Nor does any row read its own label in training, where the first trees would find it.
    let trees = model.curve().iter().find(|point| point.family == "trees");
    assert!(trees.unwrap().train.accuracy < 0.62, "{trees:?}");
}

#[test]
fn held_out_labels_reach_neither_their_folds_statistics_nor_its_members() {
    // The folds keep the shares of 32 bands of the target, so the numbers are moved within those.
    let bands = Vec::from_iter((0..420).map(|row| row * 32 / 420));
    let held_out = &split::folds(&bands, 6, 1.0 / 6.0, 0)[0].held_out;
    // Labels change places, so that their units stay the same.
    let fit = |swapped: bool| {
        let mut numbers = Array2::from_shape_fn((420, 1), |(row, _)| row as f32 - 209.5);
        let in_bands = held_out.chunk_by(|&a, &b| bands[a] == bands[b]);
        for pair in in_bands.filter(|rows| swapped && rows.len() > 1) {
            numbers.swap([pair[0], 0], [pair[1], 0]);
        }
        let dataset = Dataset::new(shops(420, 70), Target::numbers(numbers.view()).unwrap());
        let mut fitting = quick(|_| ()).start(dataset.unwrap()).unwrap();
        fitting.step(&mut ()).unwrap();
        let mut members = Archive::default();
        fitting.checkpoint().store(&mut members, "it").unwrap();
        (members, layout(&fitting.finish().unwrap()))
    };
    let fits = [false, true].map(fit);
    for fold in 0..6 {
        let [before, after] = fits.each_ref().map(|(members, layout)| {
            // Six members to a family, the deep networks first and then the deep trees.
            let leaves = members.array::<Ix1>(&format!("it.member{}.leaves", 6 + fold));
            let head = members.array::<Ix2>(&format!("it.member{fold}.head1.weight"));
            (&layout["statistics"][fold], leaves.unwrap(), head.unwrap())
        });
        let are_same = [
            before.0 == after.0,
            before.1 == after.1,
            before.2 == after.2,
        ];
        assert_eq!(are_same, [fold == 0; 3], "fold {fold}");
    }
}

#[test]
fn a_model_holds_no_rare_category() {
    let city = |row: usize| match row {
        0 | 1 => "Rareville",
        _ => ["Oslo", "Lima"][row % 2],
    };
    let names = categories((0..60).map(|row| format!("Person {row}")));
    let columns = [("city", categories((0..60).map(city))), ("name", names)];
    let dataset = labelled(table(60, columns), |row| row % 2 == 0);
    let warnings = tuned().start(dataset.clone()).unwrap().warnings().concat();
    assert!(warnings.contains("too few rows to be stored: \"name\""));
    let stored = layout(&quick(|_| ()).fit(dataset).unwrap()).to_string();
    assert!(stored.contains("Oslo") && !stored.contains("Rareville") && !stored.contains("Person"));
}

#[test]
fn indices_give_the_column_that_their_levels_do() {
    let indexed = Categories::indexed(&["unused", "b", "a", "b"], [2, 1, 3, 9, 2]);
    assert_eq!(indexed, Categories::new(["a", "b", "b", "", "a"]));
}

#[test]
fn encoding_does_not_depend_on_the_threads() {
    let rows = 9000;
    let shop = categories((0..rows).map(|row| format!("s{}", row * row % 211)));
    let price = numbers((0..rows).map(|row| (row as f64).sin()));
    let count = numbers((0..rows).map(|row| (row % 13) as f64));
    let features = table(rows, [("shop", shop), ("price", price), ("count", count)]);
    let dataset = labelled(features, |row| row % 13 > 5);
    let encoded = |threads| {
        let mut estimator = tuned();
        estimator.threads = threads;
        let encoder = estimator.start(dataset.clone()).unwrap().encoder().clone();
        let hashes = with_threads(threads, || encoder.fingerprints(&dataset).unwrap());
        (encoder, hashes.unwrap())
    };
    assert!(encoded(1) == encoded(3));
}
