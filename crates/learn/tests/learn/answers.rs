//! What is asked of a fitted model.

use std::sync::Arc;

use genboost_cpu::CpuEngine;
use genboost_learn::{Error, LeakCheck, Method, Recipe};
use ndarray::{ArrayView1, s};

use crate::support::*;

#[test]
fn the_head_on_the_embedding_gives_the_scores() {
    let table = Table::rings(100, 1);
    let estimator =
        quick(|options| (options.method, options.rounds) = (Some(Method::Std), Some(3)));
    let model = reloaded(&table.fit(holding_out(0.0, estimator)));
    let (network, round) = model.network().unwrap();
    let (head, rows) = (network.network(round).unwrap().1, table.features());
    let embedded = model.embed(&rows, None).unwrap();
    let scores = embedded.dot(&head.weight.t()) + &head.bias;
    assert_close(scores.view(), model.scores(&rows).unwrap().view(), 1e-4);

    assert_eq!(model.embed(&rows, Some(3)).unwrap(), embedded);
    assert_ne!(model.embed(&rows, Some(1)).unwrap(), embedded);
    assert_refused(model.embed(&rows, Some(0)), "no round 0");
    assert_refused(model.embed(&rows, Some(4)), "no round 4");
    let none = features(table.values.slice(s![..0, ..]));
    assert_eq!(model.embed(&none, None).unwrap().dim(), (0, 16));
}

#[test]
fn a_row_has_the_same_scores_in_any_company_on_any_threads_and_by_the_engine() {
    // Networks learn the slanted border, and trees the upright one. Noise keeps the blend even.
    let label = |x: ArrayView1<f32>, noise| {
        (usize::from(x[0] + x[1] > 0.0) + usize::from(x[2] > 0.5)) * usize::from(noise > 0.2)
    };
    let model = Table::drawn(300, 1, label).fit(quick(|options| options.epochs = Some(30)));
    let widths = Vec::from_iter(model.summary().families.iter().map(|family| family.width));
    assert!(widths.contains(&None) && widths.iter().any(Option::is_some));

    let new = Table::drawn(2500, 2, label);
    let (rows, few) = (new.features(), features(new.values.slice(s![..40, ..])));
    let before = model.scores(&few).unwrap();
    let all = model.scores(&rows).unwrap();
    assert_eq!(before, all.slice(s![..40, ..]));
    assert_eq!(model.scores(&few).unwrap(), before);
    assert_eq!(reloaded(&model).on_cpu(3).scores(&rows).unwrap(), all);
    let by_engine = model.with_evaluator(Arc::new(CpuEngine::new(1)));
    assert_close(by_engine.scores(&rows).unwrap().view(), all.view(), 1e-4);
}

#[test]
fn a_blend_embeds_with_its_leading_family_of_networks() {
    let table = Table::rings(200, 1);
    let model = table.fit(quick(|options| options.update = Some(Default::default())));
    let families = model.summary().families.into_iter();
    let leading = families.max_by(|a, b| a.share.total_cmp(&b.share)).unwrap();
    let embedded = model.embed(&table.features(), None).unwrap();
    assert_eq!(embedded.dim(), (200, leading.width.unwrap()));
    assert_eq!(model.network().unwrap().1, leading.rounds);

    let untrained = tuned().start(table.dataset()).unwrap().finish().unwrap();
    let outcome = untrained.embed(&table.features(), None);
    assert!(matches!(outcome, Err(Error::NoNetwork)));
}

#[test]
fn new_rows_certify_a_model_and_those_that_shaped_it_do_not() {
    let [train, given, new] = [1, 2, 3].map(|seed| Table::rings(200, seed).dataset());
    let estimator = quick(|options| options.recipe = Recipe::Paper);
    let model = validating_on(given.clone(), estimator).fit(train.clone());
    let model = model.unwrap();
    let certified = model.certify(&new, 0.05).unwrap();
    let slack = certified.error_bound - (1.0 - model.evaluate(&new).unwrap().accuracy);
    assert!(certified.leak_check == LeakCheck::Passed && (0.0..0.1).contains(&slack));

    for seen in [&train, &given] {
        let outcome = model.certify(seen, 0.05);
        assert!(matches!(outcome, Err(Error::TrainingRows(leak)) if leak.seen == 200));
        assert_eq!(model.evaluate(seen).unwrap().training_rows, Some(200));
    }
    let vouched = model
        .certify_on(
            &train,
            &genboost_learn::Terms {
                assume_independent: true,
                ..Default::default()
            },
        )
        .unwrap();
    assert_eq!(vouched.leak_check, LeakCheck::Overruled);
    let unchecked = reloaded(&model).certify(&train, 0.05).unwrap();
    assert_eq!(unchecked.leak_check, LeakCheck::Unchecked);
    assert_refused(model.certify(&new, 2.0), "delta");
}

#[test]
fn the_column_that_decides_is_the_most_important_and_is_named_as_a_giveaway() {
    let table = Table::drawn(200, 1, |x, _| usize::from(x[2] > 0.0));
    let named = |names: [&str; 2]| table.dataset().named(names.map(String::from).into());
    let dataset = named(["no", "yes"]).unwrap();
    let warnings = tuned().start(dataset.clone()).unwrap().warnings().concat();
    assert!(warnings.contains("gives the target away: \"column_3\";"));

    let model = quick(|_| ()).fit(dataset.clone()).unwrap();
    let columns = model.importance(&dataset).unwrap().columns;
    assert_eq!(columns[0].name, "column_3");
    assert!(columns[0].accuracy_fall > 0.4 && columns[1].accuracy_fall < 0.05);
    assert!(model.doubts().is_empty());
    assert_refused(model.evaluate(&named(["yes", "no"]).unwrap()), "\"no\"");
    assert_refused(model.evaluate(&Table::rings(20, 1).dataset()), "classes");
}
