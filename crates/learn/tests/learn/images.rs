//! Images, which are read as they are.

use genboost_learn::{Dataset, Estimator, Features, ImageSpool, Shape, Task};
use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Noisy stripes that lie or stand.
fn stripes(rows: usize, side: usize, seed: u64) -> Dataset {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let pixels = Array2::from_shape_fn((rows, side * side), |(row, pixel)| {
        let line = [pixel / side, pixel % side][row % 2];
        ((line + row / 2) % 2) as f32 * 0.6 + rng.gen_range(0.0..0.4)
    });
    let images = Features::images(pixels, Shape::new(side, side, 1)).unwrap();
    labelled(images, |row| row % 2 == 0)
}

fn small(epochs: usize) -> Estimator {
    quick(|options| {
        (options.width, options.rounds, options.epochs) = (Some(4), Some(2), Some(epochs));
    })
}

#[test]
fn stripes_are_learnt_however_they_are_validated() {
    let (train, test) = (stripes(100, 6, 1), stripes(40, 6, 2));
    for (estimator, members) in [
        (small(20), 2),
        (holding_out(0.0, small(20)), 1),
        (validating_on(stripes(20, 6, 3), small(20)), 1),
    ] {
        let model = estimator.clone().fit(train.clone()).unwrap();
        let resume = Some(model.checkpoint());
        let resumed = Estimator {
            resume,
            ..estimator
        }
        .fit(train.clone());
        assert!(archive(&resumed.unwrap()) == archive(&model));

        let model = reloaded(&model);
        assert_eq!(model.summary().families[0].members, members);
        assert_eq!(model.evaluate(&test).unwrap().errors, 0);
        assert_eq!(model.embed(test.features(), Some(1)).unwrap().nrows(), 40);
        assert!(model.importance(&test).unwrap().columns.is_empty());
        assert_refused(model.evaluate(&stripes(2, 5, 1)), "shape");
        assert_refused(model.predict(&table(1, [])), "images, not a table");
    }
}

#[test]
fn images_from_a_spool_give_the_model_of_those_in_memory() {
    let held = stripes(100, 6, 1);
    let Features::Images { pixels, shape, .. } = held.features() else {
        unreachable!()
    };
    let mut spool = ImageSpool::new(*shape).unwrap();
    assert_refused(
        spool.push(Array2::zeros((1, 5)).view()),
        "values in an image",
    );
    for some in pixels.to_array().unwrap().axis_chunks_iter(Axis(0), 33) {
        spool.push(some).unwrap();
    }
    let spooled = Dataset::new(spool.finish(), held.target().clone()).unwrap();
    for recipe in RECIPES {
        let mut estimator = small(2);
        estimator.options.recipe = recipe;
        let [first, second] =
            [&held, &spooled].map(|rows| estimator.clone().fit(rows.clone()).unwrap());
        assert!(archive(&first) == archive(&second));
    }
}

#[test]
fn images_are_flipped_only_if_their_classes_survive_a_mirror() {
    // The first class has a bar along the top, and the others along a side.
    let bars = |classes: usize, sides_differ: bool| {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let labels = ndarray::Array1::from_shape_fn(1200, |row| row % classes);
        let pixels = Array2::from_shape_fn((1200, 64), |(row, pixel)| {
            let is_right = if sides_differ {
                labels[row] == 2
            } else {
                row / classes % 2 == 1
            };
            let place =
                [pixel / 8, if is_right { 7 - pixel % 8 } else { pixel % 8 }][labels[row].min(1)];
            f32::from(place < 3) * 0.3 + rng.gen_range(0.0..0.7)
        });
        let images = Features::images(pixels, Shape::new(8, 8, 1)).unwrap();
        Dataset::new(
            images,
            genboost_learn::Target::classes(labels.view(), classes).unwrap(),
        )
        .unwrap()
    };
    for (dataset, flips) in [(bars(2, false), true), (bars(3, true), false)] {
        let model = small(6).fit(dataset.clone()).unwrap();
        assert_eq!(model.network().unwrap().0.settings().flip, flips);
        assert!(model.evaluate(&dataset).unwrap().accuracy > 0.9);

        let mut fitting = small(6).start(dataset.clone()).unwrap();
        fitting.step(&mut ()).unwrap();
        for resume in [fitting.checkpoint(), model.checkpoint()].map(Some) {
            let resumed = Estimator { resume, ..small(6) }.fit(dataset.clone());
            assert!(archive(&resumed.unwrap()) == archive(&model));
        }
    }
}

#[test]
fn few_or_tiny_images_train_with_either_recipe() {
    for recipe in RECIPES {
        for (rows, side) in [(1, 4), (2, 4), (3, 2), (9, 3)] {
            let (mut estimator, dataset) = (small(1), stripes(rows, side, 1));
            (estimator.options.recipe, estimator.options.rounds) = (recipe, None);
            let model = reloaded(&estimator.fit(dataset.clone()).unwrap());
            model.predict(dataset.features()).unwrap();
        }
    }
}

#[test]
fn what_cannot_be_fitted_is_refused_before_it_is_read() {
    let estimator = Estimator {
        memory: 1 << 30,
        ..tuned()
    };
    let check = |rows, side, classes| {
        estimator.check_images(rows, 1, Shape::new(side, side, 3), Task::Classes(classes))
    };
    assert!(check(1000, 32, 10).unwrap());
    assert!(!check(1_000_000, 32, 10).unwrap());
    assert_refused(check(1_000_000_000, 32, 10), "memory");
    assert_refused(check(usize::MAX, 32, 10), "rows");
    assert_refused(check(0, 32, 10), "no rows");
    assert_refused(check(1000, 32, usize::MAX), "classes");
    assert!(check(1000, 0, 10).is_err() && check(1000, usize::MAX, 10).is_err());

    let images = |values, side| Features::images(values, Shape::new(side, side, 1));
    assert_refused(images(Array2::zeros((2, 5)), 2), "values in an image");
    assert_refused(images(Array2::zeros((2, 0)), 0), "no feature columns");
    assert_refused(images(Array2::from_elem((2, 4), f32::NAN), 2), "finite");
}
