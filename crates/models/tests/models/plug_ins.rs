//! The example's weak learner and composition, run as tests.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/plug_ins.rs"]
mod example;

use std::sync::Arc;

use genboost_boost::network::Source;
use genboost_boost::{Booster, Method, Training, Update};

use crate::common::{Data, small, torch};

#[test]
fn a_weak_learner_without_gradients_is_boosted() {
    let (train, test) = (Data::new(1000, 1), Data::new(500, 2));
    let mut settings = small(Method::Additive);
    let exact = Booster::new(settings.clone(), Arc::new(torch())).unwrap();
    assert!(exact.with_weak_learner(example::Cells(8)).is_err());

    (settings.update, settings.rounds) = (Update::Gradient, 10);
    let booster = Booster::new(settings, Arc::new(torch())).unwrap();
    let booster = booster.with_weak_learner(example::Cells(8)).unwrap();
    let accuracy = test.accuracy(&booster.train(Training::new(train.examples())).unwrap());
    assert!(
        accuracy[9] > accuracy[0] + 0.1 && accuracy[9] > 0.75,
        "{accuracy:?}"
    );
}

#[test]
fn a_composition_decides_what_blocks_read() {
    let data = Data::new(1000, 1);
    let mut settings = small(Method::Std);
    settings.rounds = 4;
    let booster = Booster::new(settings, Arc::new(torch())).unwrap();
    let booster = booster.with_composition(example::LastTwo);
    let model = booster.train(Training::new(data.examples())).unwrap();
    let (stages, _) = model.network(4).unwrap();
    let sources = Vec::from_iter(stages[3].branches.iter().map(|b| b.source.clone()));
    assert_eq!(sources, [Source::Layer(2), Source::Layer(3)]);
    assert!(data.accuracy(&model)[3] > 0.9);
}
