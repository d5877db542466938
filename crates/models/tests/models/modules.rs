//! Blocks that users write in tch.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/own_block.rs"]
mod example;

use std::sync::Arc;

use genboost_boost::network::{Block, Head, Stage};
use genboost_boost::{Booster, Method, Model, Settings, Training, Update};
use genboost_cpu::CpuEngine;
use genboost_models::TorchModule;
use tch::nn;

use self::example::gated;
use crate::common::{Data, Tapped, assert_fails, largest_difference, small, torch};

fn booster(settings: Settings, block: TorchModule) -> Booster {
    let booster = Booster::new(settings, Arc::new(torch())).unwrap();
    booster.with_block(block).unwrap()
}

/// Attention among a row's own values, with running statistics and a variable of no dimension.
fn attention() -> TorchModule {
    TorchModule::new("attention", |path, inputs, outputs| {
        let [query, key, value] = ["query", "key", "value"]
            .map(|name| nn::linear(path / name, inputs, outputs, Default::default()));
        let norm = nn::batch_norm1d(path / "norm", outputs, Default::default());
        let sharpness = path.ones("sharpness", &[]);
        nn::func_t(move |rows, training| {
            let affinity = rows.apply(&query).unsqueeze(2) * rows.apply(&key).unsqueeze(1);
            let shares = (affinity * &sharpness).softmax(2, None);
            let attended = shares.matmul(&rows.apply(&value).unsqueeze(2));
            attended.squeeze_dim(2).apply_t(&norm, training)
        })
    })
}

#[test]
fn a_module_learns_by_both_updates_and_is_saved_loaded_and_resumed() {
    let (train, test) = (Data::new(1000, 1), Data::new(300, 2));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    for block in [gated, attention] {
        for update in [Update::Exact, Update::Gradient] {
            let settings = Settings {
                update,
                epochs: 15,
                ..small(Method::Dense)
            };
            let booster = booster(settings, block());
            let model = booster.train(Training::new(train.examples())).unwrap();
            let accuracy = test.accuracy(&model);
            assert!(accuracy[2] > 0.85, "{:?} {update:?}: {accuracy:?}", block());

            model.save(&path).unwrap();
            let (loaded, x) = (Model::load(&path).unwrap(), test.x.view());
            assert_fails(loaded.scores(x), "with_block");
            let given = loaded.clone().with_block(block()).unwrap();
            let expected = model.scores(x).unwrap();
            assert_eq!(given.scores(x).unwrap(), expected);
            for scores in [
                given.scores_with(&torch(), x, 3),
                given.scores_with(&CpuEngine::new(1), x, 3),
            ] {
                assert!(largest_difference(&scores.unwrap(), &expected) < 1e-3);
            }

            let resumed =
                booster.train(Training::new(train.examples()).resume(loaded.truncated(2)));
            assert_eq!(resumed.unwrap().scores(x).unwrap(), expected);
        }
    }
}

#[test]
fn a_dense_block_written_as_a_module_trains_as_the_built_in_one() {
    fn same_start(_: usize, stages: &mut [Stage], head: &mut Head) {
        let fill = |values: &mut dyn Iterator<Item = &mut f32>| {
            (1..)
                .zip(values)
                .for_each(|(at, value)| *value = ((at * at) as f32).sin() / 3.0);
        };
        fill(&mut head.weight.iter_mut().chain(&mut head.bias));
        for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            match &mut branch.block {
                Block::Dense(dense) => fill(&mut dense.bias.iter_mut().chain(&mut dense.weight)),
                Block::Module(module) => fill(&mut module.weights.values_mut().flatten()),
                _ => panic!("another kind of block"),
            }
        }
    }
    // One batch holds all rows, so their order does not matter.
    let data = Data::new(60, 1);
    for method in [
        Method::Dense,
        Method::DenseSum,
        Method::DenseConcat,
        Method::EndToEnd,
    ] {
        let engine = Tapped {
            on_problem: Some(Box::new(same_start)),
            ..Tapped::default()
        };
        let built_in = Booster::new(small(method), Arc::new(engine)).unwrap();
        let relu = TorchModule::new("relu", |path, inputs, outputs| {
            let linear = nn::linear(path, inputs, outputs, Default::default());
            nn::func(move |rows| rows.apply(&linear).relu())
        });
        let [own, built_in] =
            [built_in.clone().with_block(relu).unwrap(), built_in].map(|booster| {
                let model = booster.train(Training::new(data.examples())).unwrap();
                model.scores(data.x.view()).unwrap()
            });
        assert!(largest_difference(&own, &built_in) < 1e-4, "{method}");
    }
}

#[test]
fn a_module_that_does_not_fit_is_an_error() {
    let data = Data::new(20, 1);
    let train = |booster: Booster| booster.train(Training::new(data.examples()));
    let linear = |more_inputs, more_outputs| {
        TorchModule::new("linear", move |path, inputs, outputs| {
            nn::linear(
                path,
                inputs + more_inputs,
                outputs + more_outputs,
                Default::default(),
            )
        })
    };
    let fit = |block| train(booster(small(Method::Std), block));
    assert_fails(fit(linear(0, 1)), "expected 21 columns from the block");
    assert_fails(fit(linear(1, 0)), "shapes");
    let on_cpu = Booster::new(small(Method::Std), Arc::new(CpuEngine::new(1))).unwrap();
    assert_fails(train(on_cpu.with_block(gated()).unwrap()), "libtorch");

    let model = fit(linear(0, 0)).unwrap();
    assert_fails(model.clone().with_block(gated()), "gated");
    assert_fails(
        model.clone().with_block(linear(0, 1)),
        "no stored weights fit",
    );
    let resumed = Training::new(data.examples()).resume(model);
    assert_fails(
        booster(small(Method::Std), gated()).train(resumed),
        "another kind of block",
    );
}
