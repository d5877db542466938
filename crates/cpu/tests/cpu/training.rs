//! What a fit must not depend on, and how it fails.

use std::hint::black_box;
use std::sync::Arc;
use std::thread;

use genboost_boost::{BlockKind, Booster, Error, Method, Model, Settings, Shape, Training};
use genboost_cpu::CpuEngine;

use crate::common::{Data, odd};

fn booster(settings: &Settings, threads: usize) -> Booster {
    Booster::new(settings.clone(), Arc::new(CpuEngine::new(threads))).unwrap()
}

#[test]
fn the_memory_limit_does_not_change_the_model() {
    let data = Data::new(17_000, 7, 3);
    let mut settings = odd(Method::Hybrid);
    (settings.rounds, settings.width, settings.normalize) = (3, 67, true);
    let train = |bytes| booster(&settings, 2).train(Training::new(data.examples()).memory(bytes));
    let Err(Error::Memory { needed, .. }) = train(0) else {
        panic!("no memory was enough");
    };
    let scores = |model: Model| model.scores(data.x.view()).unwrap();
    let unlimited = scores(train(u64::MAX).unwrap());
    for layers_kept in 0..2 {
        let limit = needed + layers_kept * 17_000 * 67 * 4;
        assert_eq!(scores(train(limit).unwrap()), unlimited);
    }
}

#[test]
fn a_fit_repeats_exactly_when_its_threads_fight_for_cores() {
    let data = Data::new(500, 19, 5);
    for method in [Method::Dense, Method::EndToEnd] {
        let fit = || {
            data.fit(&odd(method), CpuEngine::new(3))
                .scores(data.x.view())
                .unwrap()
        };
        let alone = fit();
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| assert_eq!(fit(), alone));
            }
        });
    }
}

#[test]
fn divergence_is_reported() {
    let data = Data::new(2000, 19, 5);
    let mut settings = odd(Method::Dense);
    settings.learning_rate = 1e6;
    let outcome = booster(&settings, 2).train(Training::new(data.examples()));
    assert!(matches!(outcome, Err(Error::Diverged { round: 1 })));
}

#[test]
fn convolutions_are_refused() {
    let data = Data::new(70, 16, 2);
    let mut settings = odd(Method::Std);
    settings.block = BlockKind::Conv;
    let images = data.examples().images(Shape::new(4, 4, 1)).unwrap();
    let outcome = booster(&settings, 1).train(Training::new(images));
    assert!(matches!(outcome, Err(Error::Unsupported(_))));
}

#[test]
fn the_caller_gets_its_denormals_back() {
    Data::new(70, 3, 2).fit(&odd(Method::Std), CpuEngine::new(1));
    assert_ne!((black_box(f32::MIN_POSITIVE) / black_box(2.0)).to_bits(), 0);
}
