//! The built-in scales, and `--dry-run`.

use std::env;

use crate::sandbox::{Finished, Line, Sandbox, TINY, assert_has};

const GENERATED: [&str; 4] = ["sim1", "sim2", "sim3", "convex-generated"];

/// Runs the smoke scale with this machine's XGBoost and data.
fn run_smoke_on_machine(sandbox: &Sandbox, flags: &str) {
    let mut command = sandbox.command(&format!("--scale smoke --out out {flags}"));
    for name in [
        "GENBOOST_DATA",
        "GENBOOST_XGBOOST",
        "GENBOOST_CACHE",
        "XDG_CACHE_HOME",
        "HOME",
    ] {
        match env::var_os(name) {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    let finished = Finished::of(&mut command);
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
}

fn is_filled(line: &Line) -> bool {
    line["accuracy"].parse::<f64>().is_ok()
}

#[test]
fn the_smoke_scale_fills_every_cell_that_has_data() {
    let sandbox = Sandbox::new();
    let finished = sandbox.run("--scale smoke --out out");
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);

    let lines = sandbox.lines();
    assert_eq!(lines.len(), 10 * (3 + 12) + 3 + 5 * 5 + 2 * 3);
    for line in &lines {
        let generated = GENERATED.contains(&&*line["dataset"]);
        let excused = line["note"].contains("XGBoost is not available")
            || (line["note"].contains("the data was not found") && !generated);
        assert_ne!(is_filled(line), excused, "{line:?}");
        assert_eq!((&*line["scale"], &*line["reduced"]), ("smoke", "true"));
    }
    assert_eq!(
        sandbox.cell("convex-generated", "adaboost")["narrowed"],
        "true"
    );
    assert_eq!(sandbox.cell("sim1", "adaboost")["narrowed"], "false");
    assert_eq!(sandbox.cell("sim1", "tuned")["beyond_paper"], "true");
    for number in 1..=9 {
        assert_has(&finished.stdout, &format!("## Table {number}: "));
    }
    assert_has(&finished.stdout, "Narrowed to 8 channels");
    assert_eq!(sandbox.run("report --out out --check").code, Some(0));
}

#[test]
#[ignore = "needs XGBoost"]
fn xgboost_fills_its_cells() {
    let sandbox = Sandbox::new();
    run_smoke_on_machine(&sandbox, "--table 1 --method xgboost");
    for dataset in ["sim1", "sim2", "sim3"] {
        let line = sandbox.cell(dataset, "xgboost");
        assert!(is_filled(&line), "{line:?}");
    }
}

#[test]
#[ignore = "needs XGBoost, and letter, connect4, mnist, cifar10 and covtype-sample in GENBOOST_DATA"]
fn real_data_fills_its_cells() {
    let datasets = "letter,connect4,mnist,cifar10,covtype-sample,mnist-rot-back-generated";
    let sandbox = Sandbox::new();
    run_smoke_on_machine(&sandbox, &format!("--dataset {datasets}"));
    let lines = sandbox.lines();
    for dataset in datasets.split(',') {
        let own = Vec::from_iter(lines.iter().filter(|line| line["dataset"] == dataset));
        assert!(own.len() >= 10, "{dataset}");
        assert!(own.iter().copied().all(is_filled), "{own:?}");
    }
}

#[test]
#[ignore = "needs letter and mnist in GENBOOST_DATA"]
fn real_data_fills_the_page_of_bounds() {
    let sandbox = Sandbox::new();
    run_smoke_on_machine(&sandbox, "--table bounds");
    let bounds = sandbox.read("out/bounds/bounds.md");
    assert!(!bounds.contains("Not run"), "{bounds}");
}

#[test]
fn a_dry_run_lists_the_papers_grid_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let finished =
        sandbox.run("--scale paper --dry-run --table 1,2 --dataset sim1,svhn --method dense");
    // Three widths and five weight decays, then the final fit.
    assert_eq!(finished.stdout.matches("sim1 dense search").count(), 15);
    assert_has(&finished.stdout, "With the data at hand: 16 runs");
    assert_has(&finished.stdout, "Once svhn can be had, also: 16 runs");
    assert!(!sandbox.path("reproduce-out").exists());

    for scale in ["quick", "standard"] {
        let finished = sandbox.run(&format!("--scale {scale} --dry-run --table 1"));
        assert_has(&finished.stdout, &format!("The {scale} scale. "));
    }
}

#[test]
fn a_dry_run_leaves_out_what_is_done() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.experiment("--method std");
    let listing = sandbox.experiment("--dry-run").stdout;
    assert_has(&listing, ": 2 runs");
    assert!(listing.contains("sim1 dense search") && !listing.contains("sim1 std"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_dry_run_foresees_the_memory_of_the_gradient_update() {
    // Each layer takes 205 MB, and this update keeps both.
    let experiment = TINY
        .replace("train_rows = 300", "train_rows = 100_000")
        .replace(r#""std", "dense""#, "'dense-gradient'")
        .replace(
            "width = 8\nepochs = 2",
            "width = 512\nepochs = 1\nfixed_rounds = true",
        );
    let sandbox = Sandbox::with_experiment(&experiment);
    let listing = sandbox.experiment("--dry-run").stdout;
    let largest = listing
        .split_once("the largest ")
        .unwrap()
        .1
        .split_once(".\n")
        .unwrap()
        .0;
    let foreseen = largest.parse::<bytesize::ByteSize>().unwrap().as_u64() as f64;
    sandbox.experiment("--threads 1");
    let peak: f64 = sandbox.cell("sim1", "dense-gradient")["peak_memory_bytes"]
        .parse()
        .unwrap();
    assert!(peak < 1.15 * foreseen, "{peak} against {foreseen}");
}
