//! A memory limit changes how often features are computed, and nothing else.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use genboost_boost::{Booster, Error, Method, Model, Result, Settings, Training, Update};

use crate::common::{Data, METHODS, Tapped, largest_difference, small, small_conv};

/// The model, and the number of rows that went through a stage.
fn fit_within(data: &Data, settings: &Settings, bytes: u64) -> Result<(Model, usize)> {
    let applied = Arc::new(AtomicUsize::new(0));
    let counter = applied.clone();
    let engine = Tapped {
        on_apply: Some(Box::new(move |_, rows| {
            _ = counter.fetch_add(rows, Ordering::Relaxed)
        })),
        ..Tapped::default()
    };
    let booster = Booster::new(settings.clone(), Arc::new(engine))?;
    let model = booster.train(Training::new(data.examples()).memory(bytes))?;
    Ok((model, applied.load(Ordering::Relaxed)))
}

fn least_memory(data: &Data, settings: &Settings) -> u64 {
    match fit_within(data, settings, 1000) {
        Err(Error::Memory {
            needed,
            limit: 1000,
        }) => needed,
        other => panic!("{other:?}"),
    }
}

fn assert_same_model_in_less_memory(data: &Data, settings: &Settings) {
    let needed = least_memory(data, settings);
    assert!(fit_within(data, settings, needed - 1).is_err());
    let (roomy, applied_once) = fit_within(data, settings, u64::MAX).unwrap();
    let expected = roomy.scores(data.x.view()).unwrap();
    // Room for no layer, then for the first only.
    let first_layer = roomy.network(1).unwrap().0[0].shape().values() * data.y.len() * 4;
    for bytes in [needed, needed + first_layer as u64] {
        let (tight, applied) = fit_within(data, settings, bytes).unwrap();
        assert!(applied > applied_once || settings.method == Method::EndToEnd);
        assert!(largest_difference(&tight.scores(data.x.view()).unwrap(), &expected) < 1e-4);
    }
}

#[test]
fn features_that_do_not_fit_are_computed_again() {
    let data = Data::new(300, 1);
    for method in METHODS {
        assert_same_model_in_less_memory(&data, &small(method));
    }
    let mut settings = small(Method::Hybrid);
    (settings.update, settings.normalize, settings.dropout) = (Update::Gradient, true, 0.1);
    assert_same_model_in_less_memory(&data, &settings);
}

#[test]
fn feature_maps_obey_the_limit_too() {
    let mut settings = small_conv(Method::Dense);
    (settings.rounds, settings.epochs) = (3, 2);
    assert_same_model_in_less_memory(&Data::strokes(50, 1), &settings);
}
