//! What a fit must not depend on, and how it fails.

use std::hint::black_box;
use std::sync::Arc;
use std::thread;

use genboost_boost::{
    BlockKind, Booster, Error, Method, Model, Portable, Settings, Shape, Training,
};
use genboost_cpu::{CpuEngine, InstructionSet};

use crate::common::{Data, Watched, largest_difference, odd};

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
fn convolutions_repeat_to_the_last_bit_and_score_as_the_definition_does() {
    let data = Data::images(150, Shape::new(9, 7, 3));
    let mut settings = odd(Method::Dense);
    (settings.block, settings.head_pool) = (BlockKind::Conv, 4);
    (settings.widths, settings.pool, settings.normalize) = (vec![5, 18, 18, 35], true, true);
    let scores = |engine: &CpuEngine| {
        let model = data.fit(&settings, engine.clone());
        let ours = model.scores_with(engine, data.x.view(), 4).unwrap();
        let plain = model.scores_with(&Portable, data.x.view(), 4).unwrap();
        assert!(largest_difference(&ours, &plain) < 1e-4);
        ours
    };
    for set in InstructionSet::available() {
        let engine = CpuEngine::new(3).with_instruction_set(set);
        assert_eq!(scores(&engine), scores(&engine));
    }
}

#[test]
fn writing_maps_over_the_last_ones_does_not_change_the_model() {
    let data = Data::images(150, Shape::new(9, 7, 3));
    for method in [Method::Std, Method::Cmplx, Method::Dense] {
        let mut settings = odd(method);
        (settings.block, settings.head_pool, settings.width) = (BlockKind::Conv, 4, 18);
        // This wrapper leaves `apply_over` at its default, which makes new maps.
        let apart = data.fit(&settings, Watched::new(CpuEngine::new(2)));
        let over = data.fit(&settings, CpuEngine::new(2));
        let scores = |model: &Model| model.scores(data.x.view()).unwrap();
        assert_eq!(scores(&over), scores(&apart));
    }
}

#[test]
fn the_caller_gets_its_denormals_back() {
    Data::new(70, 3, 2).fit(&odd(Method::Std), CpuEngine::new(1));
    assert_ne!((black_box(f32::MIN_POSITIVE) / black_box(2.0)).to_bits(), 0);
}
