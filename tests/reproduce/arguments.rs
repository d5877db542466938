//! Flags and experiment files that are wrong are refused before any work, with the cause.

use crate::sandbox::{Sandbox, TINY, assert_has};

#[test]
fn unknown_names_list_the_valid_ones() {
    let sandbox = Sandbox::new();
    for (arguments, expected) in [
        ("--scale huge", "smoke, quick, standard, authors, paper"),
        ("--table 12", "1, 2"),
        ("--dataset leter", "letter, covtype"),
        ("--method dense,dence", "std, dense"),
        ("--device tpu", "cuda"),
        ("--table 1 --dataset letter", "sim1, sim2, sim3"),
        ("--table 3 --method dense", "std-trained, std-random"),
        ("--jobs 0", "--jobs"),
        ("--engine gpu", "auto, cpu or torch"),
        ("--engine cpu --device cuda", "GPU"),
        ("--memory 8", "with its unit"),
        ("--partition long", "--on slurm"),
        ("report", "has no records"),
    ] {
        let finished = sandbox.run(arguments);
        assert_eq!(finished.code, Some(2), "{arguments}");
        assert_has(&finished.stderr, expected);
    }
    assert!(!sandbox.path("reproduce-out").exists());
}

#[test]
fn a_gpu_that_is_not_there_is_an_error() {
    let finished = Sandbox::new().run("--device cuda:99");
    assert_eq!(finished.code, Some(2));
    assert_has(&finished.stderr, "cuda:99");
}

#[test]
fn mistakes_in_an_experiment_are_named() {
    for (right, wrong, expected) in [
        ("width = 8", "widht = 8", "widht"),
        ("width = 8", "width = 0", "width"),
        ("width = 8", "width = []", "`width` is an empty list"),
        ("width = 8", "seed = 8", "--seed"),
        ("\"std\"", "\"stb\"", "unknown method `stb`"),
        ("sim1 =", "cifar =", "unknown data set `cifar`"),
        ("width = 8", "seeds = 0", "`seeds` must be"),
        ("width = 8", "method = \"std\"", "fixed by the row"),
        (
            "train_rows = 300",
            "train_rows = 1",
            "train_rows of 5 or more",
        ),
        ("\"tiny\"", "\"../up\"", "the scale `../up`"),
    ] {
        let finished = Sandbox::with_experiment(&TINY.replace(right, wrong)).try_experiment("");
        assert_eq!(finished.code, Some(2), "{wrong}");
        assert_has(&finished.stderr, "experiment.toml");
        assert_has(&finished.stderr, expected);
    }
}

#[test]
fn the_default_is_quick_in_a_folder_that_git_ignores() {
    let sandbox = Sandbox::new();
    let finished = sandbox.run("--dataset cifar10");
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    assert_has(
        &sandbox.read("reproduce-out/quick/tables.md"),
        "quick scale, a reduced run",
    );
    assert_eq!(sandbox.read("reproduce-out/.gitignore"), "*\n");
}

#[test]
fn quick_does_not_overwrite_the_tables_of_a_larger_scale() {
    let sandbox = Sandbox::with_experiment(&TINY.replace("\"tiny\"", "\"standard\""));
    sandbox.experiment("--method std");
    let before = sandbox.read("out/tables.csv");

    let finished = sandbox.run("--out out --dataset cifar10");
    assert_eq!(finished.code, Some(2));
    assert_has(&finished.stderr, "holds results at the standard scale");
    assert_eq!(sandbox.read("out/tables.csv"), before);
}
