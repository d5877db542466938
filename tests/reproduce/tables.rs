//! What the tables show, and what they say where they have nothing to show.

use std::process::Stdio;

use crate::sandbox::{Sandbox, TINY, assert_has};

#[test]
fn smoke_without_data_or_xgboost_fills_a_simulation_and_explains_the_rest() {
    let sandbox = Sandbox::new();
    let finished = sandbox
        .run("--scale smoke --out out --dataset sim2,letter --table 1,2 --method xgboost,dense");
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);

    assert_has(&sandbox.cell("sim2", "xgboost")["note"], "XGBoost");
    assert_has(&sandbox.cell("letter", "dense")["note"], "reproduce data");
    assert_has(&sandbox.cell("letter", "dense")["note"], "not found");
    assert_has(&finished.stderr, "letter-recognition.data");

    let dense = sandbox.cell("sim2", "dense");
    assert_eq!(
        (&*dense["table"], &*dense["published"]),
        ("table1", "98.35")
    );
    let ours: f64 = dense["accuracy"].parse().unwrap();
    assert_eq!(dense["difference"], format!("{:.2}", ours - 98.35));
    for text in [finished.stdout, sandbox.read("out/tables.md")] {
        assert_has(&text, &format!("| {ours:.2}^degmrw "));
        assert_has(&text, &format!(" (98.35, {:+.2})", ours - 98.35));
        assert_has(&text, "smoke scale, a reduced run");
    }
    // Off a terminal, progress is plain lines.
    assert_has(&finished.stderr, " left)\n");
    assert_has(&finished.stderr, "[2/2]");
    assert!(!finished.stderr.contains(['\r', '\x1b']));
}

#[test]
fn a_stand_in_is_labelled_and_has_no_published_figure() {
    let sandbox = Sandbox::with_experiment(TINY);
    assert_has(
        &sandbox.experiment("--table 2").stdout,
        "covtype-sample (stand-in)",
    );
    let stand_in = sandbox.cell("covtype-sample", "dense");
    assert_eq!(
        (&*stand_in["stand_in"], &*stand_in["published"]),
        ("true", "")
    );
    let real = sandbox.cell("covtype", "dense");
    assert_eq!(
        (&*real["stand_in"], &*real["published"]),
        ("false", "96.28")
    );
}

#[test]
fn files_that_are_not_the_publishers_count_as_a_stand_in() {
    let sandbox = Sandbox::with_experiment(&TINY.replace("sim1", "letter"));
    sandbox.write_letter(0);
    assert_has(
        &sandbox.experiment("--method std").stdout,
        "letter (stand-in)",
    );
    let cell = sandbox.cell("letter", "std");
    assert_ne!(cell["accuracy"], "");
    assert_eq!((&*cell["stand_in"], &*cell["difference"]), ("true", ""));
}

#[test]
fn a_filtered_rerun_keeps_the_other_cells() {
    let sandbox = Sandbox::with_experiment(TINY);
    sandbox.experiment("--method std");
    let first = sandbox.cell("sim1", "std");
    assert_ne!(first["accuracy"], "");
    assert_eq!(sandbox.cell("sim1", "dense")["note"], "not run");

    for filter in ["--method dense", "--table 2"] {
        sandbox.experiment(filter);
        assert_eq!(sandbox.cell("sim1", "std"), first);
        assert_ne!(sandbox.cell("sim1", "dense")["accuracy"], "");
    }
}

#[test]
fn closed_pipes_are_no_error() {
    let sandbox = Sandbox::with_experiment(TINY);
    let mut command = sandbox.command("--experiment experiment.toml --out out --method std");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop((child.stdout.take(), child.stderr.take()));
    assert!(child.wait().unwrap().success());
    assert_ne!(sandbox.cell("sim1", "std")["accuracy"], "");
}
