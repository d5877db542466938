use std::fs;

use crate::sandbox::{LINK, Sandbox, TORCH, XGBOOST, assert_says, finish};

#[test]
fn installs_once_and_links_the_checkout() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        finish(&mut sandbox.xtask(&["setup"]), 0);
    }
    assert_eq!(sandbox.calls("pip").len(), 2);
    assert_eq!(
        fs::read_link(sandbox.path(LINK)).unwrap(),
        sandbox.path(TORCH)
    );
    assert!(sandbox.path(XGBOOST).is_file());
}

#[test]
fn the_wheel_suits_the_oldest_card_and_the_driver() {
    for (name, value, wheel) in [
        ("GENBOOST_OFFLINE", "", "cpu"),
        ("GENBOOST_OFFLINE", "1", "cu130"),
        ("MOCK_GPU", "9.0, 580.65.06", "cu130"),
        ("MOCK_GPU", "9.0, 580.65.06\n7.0, 580.65.06", "cu126"),
        ("MOCK_GPU", "8.0, 535.104.05", "cu126"),
        ("MOCK_GPU", "12.0, 570.86.10", "cu128"),
    ] {
        let sandbox = Sandbox::new();
        let words = format!("(the wheel {wheel})");
        assert_says(sandbox.xtask(&["setup"]).env(name, value), 0, &words);
        assert_eq!(sandbox.calls("torch==2.11.0").len(), 1);
    }
}

#[test]
fn a_chosen_wheel_replaces_another_and_then_stays() {
    let sandbox = Sandbox::new();
    assert_says(&mut sandbox.xtask(&["setup"]), 0, "(the wheel cpu)");
    let choose = |wheel| sandbox.xtask(&["setup", "--torch", wheel]);
    assert_says(
        choose("cu126").env("MOCK_FAIL_ON", "cu126"),
        1,
        "cannot install",
    );
    assert_says(choose("cu126").env("GENBOOST_OFFLINE", "1"), 1, "forbids");
    assert_says(&mut choose("cuda"), 1, "cpu, cu126, cu128, cu130");
    assert_says(&mut sandbox.xtask(&["setup"]), 0, "(the wheel cpu)");

    assert_says(&mut choose("cu130"), 0, "cannot use a V100");
    for mut command in [choose("cu126"), choose("cu126"), sandbox.xtask(&["setup"])] {
        assert_says(&mut command, 0, "(the wheel cu126)");
    }
    assert_eq!(sandbox.calls("torch==").len(), 4);
}

#[test]
fn a_dead_cpu_index_gives_way_to_pips_own() {
    let sandbox = Sandbox::new();
    finish(
        sandbox.xtask(&["setup"]).env("MOCK_FAIL_ON", "--index-url"),
        0,
    );
    assert_eq!(sandbox.calls("torch==").len(), 2);
    assert!(sandbox.path(TORCH).is_dir());
    assert!(!sandbox.path(TORCH).with_file_name("debris").exists());
}

#[test]
fn an_unfit_python_is_explained() {
    let sandbox = Sandbox::new();
    for version in ["3.9", "3.15", "2.7"] {
        let words = format!("is version {version}. Install one");
        assert_says(
            sandbox.xtask(&["setup"]).env("MOCK_VERSION", version),
            1,
            &words,
        );
    }
    let mut absent = sandbox.xtask(&["setup"]);
    assert_says(
        absent.env("GENBOOST_PYTHON", "./none"),
        1,
        "./none does not run",
    );
}

#[test]
fn without_pip_a_virtual_environment_supplies_it() {
    let sandbox = Sandbox::new();
    let mut bare = sandbox.xtask(&["setup"]);
    assert_says(
        bare.env("MOCK_NO_PIP", "1").env("MOCK_NO_VENV", "1"),
        1,
        "has no pip",
    );
    finish(bare.env_remove("MOCK_NO_VENV"), 0);
}

#[test]
fn only_setup_itself_fails_for_want_of_xgboost() {
    let sandbox = Sandbox::new();
    let mut test = sandbox.xtask(&["test"]);
    assert_says(
        test.env("MOCK_FAIL_ON", "xgboost"),
        0,
        "going on without XGBoost",
    );
    assert_eq!(sandbox.calls("cargo test").len(), 1);
    assert_says(
        sandbox.xtask(&["setup"]).env("MOCK_FAIL_ON", "xgboost"),
        1,
        "but XGBoost",
    );
}

fn write_libtorch(sandbox: &Sandbox, minor: u32) {
    let numbers = [("MAJOR", 2), ("MINOR", minor), ("PATCH", 0)];
    let header = numbers.map(|(part, number)| format!("#define TORCH_VERSION_{part} {number}\n"));
    sandbox.write("own/include/torch/headeronly/version.h", &header.concat());
    sandbox.write("own/lib/libtorch.so", "library");
}

#[test]
fn the_users_own_libraries_are_not_installed_again() {
    let sandbox = Sandbox::new();
    write_libtorch(&sandbox, 11);
    sandbox.write("libxgboost.so", "library");
    let mut test = sandbox.xtask(&["test"]);
    finish(
        test.env("LIBTORCH", "own")
            .env("GENBOOST_XGBOOST", "libxgboost.so"),
        0,
    );
    assert!(sandbox.calls("--only-binary").is_empty());
    let own = sandbox.path("own");
    assert_eq!(
        sandbox.calls(&format!("LIBTORCH={} ", own.display())).len(),
        2
    );
    assert_eq!(fs::read_link(sandbox.path(LINK)).unwrap(), own);
}

#[test]
fn a_wrong_libtorch_is_explained() {
    let sandbox = Sandbox::new();
    let mut setup = sandbox.xtask(&["setup"]);
    assert_says(setup.env("LIBTORCH", "own"), 1, "it is not a libtorch");
    write_libtorch(&sandbox, 10);
    assert_says(&mut setup, 1, "it is version 2.10.0, not 2.11.0");
    assert!(sandbox.calls("pip ").is_empty());
}
