//! The flags of `fit`, and what a failed fit leaves behind.

use std::num::NonZero;
use std::thread;

use genboost::{Compute, Data, EngineChoice, Fit, Options, ReadOptions};

use crate::sandbox::*;

#[test]
fn the_defaults_learn_and_say_what_they_do() {
    let sandbox = Sandbox::with(&plants(300, 1));
    sandbox.write("test.csv", plants(200, 2));
    let ran = sandbox.ok("fit train.csv --target kind --out model");
    assert_has(
        &ran.stderr,
        &[
            "Read train.csv",
            "3 classes",
            "round 1:",
            "validation",
            "Wrote model",
        ],
    );
    assert!(
        !ran.stderr.contains(['\r', '\u{1b}']),
        "a bar off a terminal"
    );
    assert_has(&ran.stdout, &["300 rows", "tuned"]);
    assert!(sandbox.accuracy("test.csv") > 0.93);
    assert!(!sandbox.path("model.checkpoint").exists());
    assert_has(
        &sandbox.ok("inspect model").stdout,
        &["format 2", "elm, fir, oak", "girth"],
    );
}

#[test]
fn every_method_and_update_learns() {
    let sandbox = Sandbox::with(&plants(400, 1));
    let methods = ["additive", "std", "dense", "cmplx", "hybrid", "end-to-end"];
    let choices = methods.map(|method| ("method", method)).into_iter();
    for (flag, value) in choices.chain([("update", "gradient")]) {
        let fit = sandbox.json(&format!(
            "{FIT_PAPER} --rounds 2 --epochs 60 --{flag} {value}"
        ));
        assert_eq!(fit["options"][flag], value);
        assert!(
            fit["validation"]["accuracy"].as_f64().unwrap() > 0.8,
            "{value}"
        );
    }
}

#[test]
fn a_last_batch_of_one_row_or_less_than_one_batch_trains() {
    for rows in [65, 20] {
        let sandbox = Sandbox::with(&plants(rows, 1));
        let flags = "--batch-size 64 --validation 0 --epochs 200";
        sandbox.ok(&FIT.replace("--epochs 16", flags));
        assert!(sandbox.accuracy("train.csv") > 0.8);
        let fit = sandbox.json(&format!("{FIT_PAPER} --rounds 3 {flags}"));
        assert_eq!(fit["families"][0]["rounds"], 3);
        assert!(sandbox.accuracy("train.csv") > 0.8);
    }
}

#[test]
fn the_saved_model_is_the_best_rounds() {
    // Labels that training contradicts, so that later rounds do worse on them.
    let swapped = edit(&plants(200, 2), |number, row| {
        if number > 0 {
            row[4] = if row[4] == "fir" { "oak" } else { "fir" }.into();
        }
    });
    let sandbox = Sandbox::with(&plants(300, 1));
    sandbox.write("held.csv", swapped);
    let fit = sandbox.json(&format!(
        "{FIT_PAPER} --rounds 5 --epochs 4 --validation held.csv"
    ));
    let curve = fit["curve"].as_array().unwrap().iter();
    let scores = Vec::from_iter(curve.map(|r| r["validation"]["accuracy"].as_f64().unwrap()));
    let best = scores.iter().copied().fold(0.0, f64::max);
    assert!(best > scores[4], "{scores:?}");
    assert!((sandbox.accuracy("held.csv") - best).abs() < 1e-9);
}

#[test]
fn a_seed_gives_one_model_alone_or_beside_another_fit() {
    let sandbox = Sandbox::with(&plants(300, 1));
    let model_of = |flags: &str| {
        sandbox.ok(&format!("{FIT} {flags}"));
        sandbox.read("model")
    };
    let alone = model_of("--seed 5");
    assert!(alone == model_of("--seed 5"));
    assert!(alone != model_of("--seed 6"));

    let fit_in_process = |engine: EngineChoice, out: &str| {
        let (mut options, mut compute) = (Options::default(), Compute::default());
        (options.seed, options.rounds, options.width) = (5, Some(2), Some(16));
        options.epochs = Some(16);
        compute.engine = engine;
        // libtorch's threads spin while they wait, so two fits would crawl on two cores.
        compute.threads = NonZero::new(1).filter(|_| engine == EngineChoice::Torch);
        let data = Data::read(sandbox.path("train.csv"), &ReadOptions::default()).unwrap();
        let fit = Fit::new(data)
            .target("kind")
            .options(options)
            .compute(compute);
        fit.run().unwrap().save(sandbox.path(out)).unwrap();
        sandbox.read(out)
    };
    let mut cases = vec![(EngineChoice::Auto, alone)];
    if cfg!(feature = "torch") {
        cases.push((
            EngineChoice::Torch,
            model_of("--seed 5 --engine torch --threads 1"),
        ));
    }
    for (engine, alone) in cases {
        thread::scope(|scope| {
            let fits = ["a", "b"].map(|out| scope.spawn(move || fit_in_process(engine, out)));
            assert!(fits.into_iter().all(|fit| fit.join().unwrap() == alone));
        });
    }
}

#[test]
fn divergence_names_the_round_and_keeps_the_old_model() {
    let sandbox = Sandbox::fitted();
    let old = sandbox.read("model");
    // The features of `dense` grow with each round, and the paper's recipe does not rescale them.
    let fit = format!("{FIT_PAPER} --rounds 100 --epochs 2 --batch-size 1");
    sandbox.refuses(&fit, &["diverged in round", "--batch-size"]);
    assert!(sandbox.read("model") == old);
}

#[test]
fn a_bad_destination_is_refused_before_any_work() {
    let sandbox = Sandbox::with(&plants(100, 1));
    sandbox.write("folder/file", "");
    for (out, cause) in [
        ("nowhere/model", "no folder"),
        ("folder", "is a folder"),
        ("./folder/../train.csv", "also an input"),
    ] {
        let ran = sandbox.refuses(&FIT.replace("model", out), &[cause]);
        assert_eq!(ran.stderr.lines().count(), 1);
    }
    assert_eq!(sandbox.read("train.csv"), plants(100, 1).as_bytes());
}

#[test]
fn mistaken_flags_are_usage_errors() {
    let sandbox = Sandbox::with(&plants(100, 1));
    for flag in [
        "--epochs 0",
        "--validation 1.5",
        "--validation absent.csv",
        "--time-limit soon",
        "--memory lots",
        "--engine tpu",
        "--method deep",
    ] {
        let (name, _) = flag.split_once(' ').unwrap();
        assert_has(&sandbox.exits(2, &format!("{FIT} {flag}")).stderr, &[name]);
    }
}

#[test]
fn an_engine_that_is_not_there_is_explained() {
    let sandbox = Sandbox::with(&plants(100, 1));
    sandbox.refuses(
        &format!("{FIT} --engine cpu --device cuda"),
        &["cannot use a GPU"],
    );
    let (gpu, torch) = (
        format!("{FIT} --device cuda:99"),
        format!("{FIT} --engine torch"),
    );
    if cfg!(feature = "torch") {
        sandbox.refuses(&gpu, &["no GPU cuda:99"]);
        assert_has(&sandbox.ok(&torch).stderr, &["torch ("]);
    } else {
        sandbox.refuses(&gpu, &["libtorch", "`torch` feature"]);
        sandbox.refuses(&torch, &["libtorch", "`torch` feature"]);
    }
}

#[test]
fn a_time_limit_ends_an_endless_fit_with_a_model() {
    let sandbox = Sandbox::with(&plants(300, 1));
    let ran = sandbox.ok(&format!("{FIT_PAPER} --epochs 100000000 --time-limit 2s"));
    ran.warns_once(&["time limit"]);
    assert_eq!(sandbox.json("inspect model")["cut_short"], true);
    assert_eq!(sandbox.predict(&plants(5, 2)).len(), 6);
}

#[test]
fn auto_rounds_only_the_tuned_recipe_and_only_where_that_is_faster() {
    let sandbox = Sandbox::with(&plants(200, 1));
    let is_faster = genboost_cpu::InstructionSet::best().has_fast_bf16();
    for (recipe, auto_rounds) in [("paper", false), ("tuned", is_faster)] {
        let [auto, f32, bf16] = ["auto", "f32", "bf16"].map(|precision| {
            let ran = sandbox.ok(&format!(
                "fit train.csv --target kind --out model --recipe {recipe} --method dense \
                 --width 512 --rounds 3 --epochs 2 --validation 0 --device cpu \
                 --precision {precision}"
            ));
            (ran.stderr.contains("bf16"), sandbox.read("model"))
        });
        assert!(bf16.0 && !f32.0 && bf16.1 != f32.1, "{recipe}");
        assert!(auto == if auto_rounds { bf16 } else { f32 }, "{recipe}");
    }
    sandbox.exits(2, "fit train.csv --target kind --out model --precision f16");
}
