//! The classifiers against rules whose best possible answers are known.

use genboost_boost::recipe::{Recipe, Validation};
use genboost_boost::{Booster, Method, Settings, Training, Update};
use genboost_cpu::CpuEngine;

use crate::support::{Table, job, quick};

#[test]
fn probabilities_come_near_the_true_ones() {
    let chance = |a: f32, b: f32| 1.0 / (1.0 + (-a - a * b).exp());
    let draw =
        |rows, seed| Table::drawn(rows, seed, |x, noise| (noise < chance(x[0], x[1])).into());
    let (train, test) = (draw(2000, 1), draw(2000, 2));
    let classifier = train.job().threads(2).run().unwrap();
    let found = classifier.probabilities(test.features.view()).unwrap();
    let rows = test.features.outer_iter().zip(found.outer_iter());
    let gaps = rows.map(|(x, found)| (found[1] - chance(x[0], x[1])).abs());
    let gap = gaps.sum::<f32>() / 2000.0;
    assert!(gap < 0.05, "{gap}");
}

#[test]
fn trees_carry_a_rule_of_thresholds_and_networks_a_slanted_one() {
    let stripes = |x: ndarray::ArrayView1<f32>, _| ((x[0] + 2.0) * 5.0) as usize % 2;
    let slant = |x: ndarray::ArrayView1<f32>, _| usize::from(x.sum() > 0.0);
    let cases = [
        (
            Table::drawn(1000, 1, stripes),
            Table::drawn(1000, 2, stripes),
            "trees",
            0.85,
        ),
        (
            Table::drawn(1000, 1, slant),
            Table::drawn(1000, 2, slant),
            "network",
            0.98,
        ),
    ];
    for (train, test, kind, accuracy) in cases {
        let classifier = train.job().run().unwrap();
        let families = classifier.summary().families;
        let of_kind = families.iter().filter(|family| family.name.ends_with(kind));
        assert!(
            of_kind.map(|family| family.share).sum::<f64>() > 0.6,
            "{families:?}"
        );
        assert!(
            test.accuracy(&classifier) > accuracy,
            "{}",
            test.accuracy(&classifier)
        );
    }
}

#[test]
fn trees_tell_apart_more_classes_than_a_histogram_holds() {
    let grid = |x: ndarray::ArrayView1<f32>, _| (x[0] + 2.0) as usize * 4 + (x[1] + 2.0) as usize;
    let (train, test) = (Table::drawn(800, 1, grid), Table::drawn(800, 2, grid));
    // So small a network cannot help.
    let options = quick(|options| options.width = Some(1));
    let classifier = train.job().options(options).run().unwrap();
    assert!(test.accuracy(&classifier) > 0.9);
}

#[test]
fn weights_shift_the_probabilities() {
    let coin = Table::drawn(1500, 1, |_, noise| usize::from(noise < 0.5));
    let weights = coin.labels.mapv(|label| [1.0, 4.0][label]);
    let classifier = job(coin.examples().weighted(weights.view()).unwrap())
        .run()
        .unwrap();
    let chances = classifier.probabilities(coin.features.view()).unwrap();
    let mean = chances.column(1).mean().unwrap();
    assert!((mean - 0.8).abs() < 0.04, "{mean}");
}

#[test]
fn a_held_out_share_is_trained_on_in_the_end() {
    let table = Table::rings(400, 1);
    let job = table.job().options(quick(|_| ()));
    let classifier = job.validation(Validation::Share(0.25)).run().unwrap();
    assert_eq!(classifier.summary().held_out_rows, 100);
    assert!(classifier.curve().iter().any(|point| point.refit));
}

#[test]
fn given_rows_report_the_classifiers_own_score() {
    let (train, given) = (Table::rings(300, 1), Table::rings(200, 2));
    let job = train.job().options(quick(|_| ()));
    let classifier = job
        .validation(Validation::Rows(given.examples()))
        .run()
        .unwrap();
    let reported = classifier.summary().validation.unwrap().accuracy;
    assert!((reported - given.accuracy(&classifier)).abs() < 1e-9);
}

#[test]
fn the_papers_recipe_is_the_booster_with_its_defaults() {
    let table = Table::rings(200, 1);
    let options = quick(|options| {
        (options.recipe, options.rounds, options.seed) = (Recipe::Paper, Some(3), 7);
    });
    let job = table
        .job()
        .options(options)
        .validation(Validation::Share(0.0));
    let classifier = job.run().unwrap();

    let mut settings = Settings::default();
    (
        settings.width,
        settings.epochs,
        settings.rounds,
        settings.seed,
    ) = (16, 4, 3, 7);
    let booster = Booster::new(settings, std::sync::Arc::new(CpuEngine::new(1))).unwrap();
    let model = booster.train(Training::new(table.examples())).unwrap();
    let (rows, portable) = (table.features.view(), &genboost_boost::Portable);
    assert_eq!(
        classifier.scores_with(portable, rows).unwrap(),
        model.scores(rows).unwrap()
    );
    assert_eq!(classifier.network().unwrap().reports().len(), 3);
}

#[test]
fn a_chosen_method_or_update_gives_networks_alone() {
    let table = Table::rings(300, 1);
    for (method, update) in [
        (Some(Method::Cmplx), None),
        (Some(Method::EndToEnd), None),
        (None, Some(Update::Gradient)),
    ] {
        let mut options = quick(|options| (options.method, options.update) = (method, update));
        options.epochs = Some(30);
        let classifier = table.job().options(options).run().unwrap();
        assert!(
            classifier
                .curve()
                .iter()
                .all(|point| point.family.ends_with("network"))
        );
        assert!(table.accuracy(&classifier) > 0.6, "{method:?}");
    }
}
