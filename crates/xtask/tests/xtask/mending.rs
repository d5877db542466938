use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::sandbox::{Sandbox, TORCH, XGBOOST, finish};

/// Starts a set-up whose pip stays busy while the file `hold` exists, and waits until it says `words`.
fn start_until(sandbox: &Sandbox, words: &str) -> Child {
    let mut setup = sandbox.xtask(&["setup"]);
    setup
        .env("MOCK_HOLD", sandbox.path("hold"))
        .stderr(Stdio::piped());
    let mut child = setup.spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(
        lines.any(|line| line.unwrap().contains(words)),
        "never said {words}"
    );
    child
}

#[test]
fn deleted_and_cut_files_come_back() {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.xtask(&["setup"]), 0);
    let libtorch = sandbox.path(TORCH).join("lib/libtorch.so");
    fs::remove_file(&libtorch).unwrap();
    sandbox.write(XGBOOST, "lib");
    finish(&mut sandbox.xtask(&["setup"]), 0);
    for file in [libtorch, sandbox.path(XGBOOST)] {
        assert_eq!(fs::read_to_string(file).unwrap(), "library\n");
    }
}

#[test]
fn two_setups_at_once_install_once() {
    let sandbox = Sandbox::new();
    sandbox.write("hold", "");
    let mut first = start_until(&sandbox, "pip's progress");
    let mut second = start_until(&sandbox, "Waiting for another set-up");
    fs::remove_file(sandbox.path("hold")).unwrap();
    assert!(first.wait().unwrap().success());
    assert!(second.wait().unwrap().success());
    assert_eq!(sandbox.calls("pip ").len(), 2);
}

#[test]
fn a_killed_setup_is_done_again_once_its_pip_has_ended() {
    let sandbox = Sandbox::new();
    sandbox.write("hold", "");
    let mut killed = start_until(&sandbox, "pip's progress");
    killed.kill().unwrap();
    killed.wait().unwrap();
    let mut next = start_until(&sandbox, "Waiting for another set-up");
    fs::remove_file(sandbox.path("hold")).unwrap();
    assert!(next.wait().unwrap().success());
    assert_eq!(sandbox.calls("torch==").len(), 2);
    assert!(sandbox.path(TORCH).is_dir());
    assert!(!sandbox.path("my cache/torch-2.11.0.partial").exists());
}

#[test]
fn the_bindings_are_rebuilt_only_when_libtorch_moves() {
    let sandbox = Sandbox::new();
    for (cache, cleanings) in [("one", 0), ("one", 0), ("two", 1), ("two", 1)] {
        finish(sandbox.xtask(&["setup"]).env("GENBOOST_CACHE", cache), 0);
        for profile in ["dev", "release"] {
            let clean = format!("cargo clean --package torch-sys --profile {profile}");
            assert_eq!(sandbox.calls(&clean).len(), cleanings);
        }
    }
}
