//! Checkpoints: a real kill, and more rounds for a finished model.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::*;

/// Runs a fit over an old model until it has written a checkpoint, and kills it.
fn kill_midway(sandbox: &Sandbox, fit: &str) {
    // On a busy machine the fit may finish before the kill lands.
    for _ in 0..10 {
        sandbox.write("model", "the old model");
        let mut command = sandbox.command(fit);
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        lines.find(|_| sandbox.path("model.checkpoint").exists());
        child.kill().unwrap();
        if !child.wait().unwrap().success() && sandbox.path("model.checkpoint").exists() {
            return;
        }
    }
    panic!("the fit never left a checkpoint");
}

#[test]
fn a_killed_fit_keeps_the_old_model_and_resumes_to_the_same_bytes() {
    let tuned = "fit train.csv --target kind --out model --rounds 4 --width 32";
    for fit in [&*format!("{FIT_PAPER} --rounds 5 --epochs 200"), tuned] {
        let sandbox = Sandbox::with(&plants(1500, 1));
        sandbox.ok(fit);
        let unbroken = sandbox.read("model");

        kill_midway(&sandbox, fit);
        assert_eq!(sandbox.read("model"), b"the old model");
        sandbox.refuses("inspect model.checkpoint", &["checkpoint, "]);
        sandbox.refuses(&format!("{fit} --resume --seed 1"), &["resume"]);

        let ran = sandbox.ok(&format!("{fit} --resume"));
        assert_has(&ran.stderr, &["Resuming from model.checkpoint"]);
        assert!(sandbox.read("model") == unbroken);
        assert!(!sandbox.path("model.checkpoint").exists());
    }
}

#[test]
fn resume_adds_rounds_to_a_finished_model_with_its_own_options() {
    for recipe in ["paper", "tuned"] {
        let sandbox = Sandbox::with(&plants(300, 1));
        let fit = "fit train.csv --target kind --out model";
        let options = format!("--recipe {recipe} --width 16 --seed 3");
        sandbox.ok(&format!("{fit} {options} --rounds 4"));
        let unbroken = sandbox.read("model");
        sandbox.ok(&format!("{fit} {options} --rounds 2"));
        sandbox.ok(&format!("{fit} --resume --rounds 4"));
        assert!(sandbox.read("model") == unbroken, "{recipe}");
    }
}

#[test]
fn resume_starts_afresh_from_nothing_and_refuses_other_rows() {
    let sandbox = Sandbox::with(&plants(100, 1));
    let fit = format!("{FIT} --resume");
    assert_has(&sandbox.ok(&fit).stderr, &["afresh"]);
    let model = sandbox.read("model");
    sandbox.write("train.csv", plants(100, 2));
    sandbox.refuses(&fit, &["rows", "without --resume"]);
    assert!(sandbox.read("model") == model);
}
