use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::sandbox::{Sandbox, XGBOOST, assert_says, finish};

#[test]
fn reproduce_passes_on_arguments_output_and_exit_code() {
    let sandbox = Sandbox::new();
    let (stdout, _) = finish(&mut sandbox.xtask(&["reproduce", "--out", "my results"]), 7);
    assert_eq!(stdout, "[--out][my results]");
}

#[test]
fn test_runs_cargo_in_the_environment_of_a_plain_cargo_test() {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.xtask(&["test", "gradient"]), 0);
    assert_eq!(
        sandbox.calls("cargo"),
        ["cargo test --workspace gradient LIBTORCH= package="]
    );
}

#[test]
fn the_tests_that_need_xgboost_run_only_where_it_is_set_up() {
    let sandbox = Sandbox::new();
    let runs = || ["cargo test", "--ignored xgboost"].map(|text| sandbox.calls(text).len());
    finish(
        sandbox.xtask(&["test"]).env("GENBOOST_XGBOOST", "absent"),
        0,
    );
    assert_eq!(runs(), [1, 0]);
    finish(&mut sandbox.xtask(&["test"]), 0);
    assert_eq!(runs(), [3, 1]);
}

#[test]
fn test_ends_with_pytest_on_a_wheel_that_it_builds() {
    let sandbox = Sandbox::new();
    let (stdout, _) = finish(&mut sandbox.xtask(&["test"]), 0);
    let (build, test) = stdout.split_once("python -m pytest").unwrap();
    assert!(build.contains("python build --profile=dev") && !test.contains("build"));
    assert_eq!(sandbox.calls("--no-index genboost").len(), 1);
    let (stdout, _) = finish(&mut sandbox.xtask(&["pytest", "-k", "onnx"]), 0);
    assert!(stdout.contains("python -m pytest -k onnx"));
}

#[test]
fn install_copies_the_programs_and_links_xgboost() {
    let sandbox = Sandbox::new();
    finish(&mut sandbox.xtask(&["install", "--root", "my root"]), 0);
    finish(&mut sandbox.xtask(&["install", "--root=my root"]), 0);
    fs::remove_dir_all(sandbox.path("my target")).unwrap();
    for (program, build) in [
        ("bin/genboost", "genboost --release --no-default-features"),
        (
            "lib/genboost/genboost-torch",
            "genboost --release --features=genboost/torch",
        ),
        (
            "bin/reproduce",
            "reproduce --release --features=genboost/torch",
        ),
    ] {
        let program = sandbox.path("my root").join(program);
        finish(Command::new(&program).env_clear(), 7);
        assert!(fs::read_to_string(program).unwrap().contains(build));
    }
    let link = fs::read_link(sandbox.path("my root/lib/genboost/libxgboost.so")).unwrap();
    assert_eq!(link, sandbox.path(XGBOOST));
}

#[test]
fn the_two_builds_of_genboost_differ_in_torch_and_in_no_dependency() {
    let packages = |features: &str| {
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--offline", "--workspace", "--edges=normal,build"])
            .args(["--prefix=none", "--format={p} [{f}]", features]);
        let (tree, _) = finish(&mut tree, 0);
        BTreeSet::from_iter(tree.lines().map(|line| line.replace(" (*)", "")))
    };
    let [light, full] = ["--no-default-features", "--features=genboost/torch"].map(packages);
    let changed = Vec::from_iter(light.difference(&full));
    let names = Vec::from_iter(changed.iter().filter_map(|line| line.split(' ').next()));
    assert_eq!(names, ["genboost", "genboost-reproduce"]);
    assert!(changed[0].ends_with("[]"), "{changed:?}");
}

#[test]
fn python_sees_the_cache_and_must_match_its_wheel() {
    let sandbox = Sandbox::new();
    let mut python = sandbox.xtask(&["python", "script.py", "-x"]);
    let (stdout, _) = finish(&mut python, 0);
    let torch = sandbox.path("my cache/torch-2.11.0");
    assert!(stdout.starts_with(&format!("python script.py -x with {}:", torch.display())));
    assert_says(
        python.env("MOCK_VERSION", "3.12"),
        1,
        "Python 3.11 is needed",
    );
}

#[test]
fn bench_hands_its_script_the_program_and_the_arguments() {
    let sandbox = Sandbox::new();
    let program = sandbox.path("my target/debug/bench");
    for (args, script) in [
        (&["bench", "-x"][..], "dense"),
        (&["bench", "gpu", "-x"], "gpu"),
    ] {
        let (stdout, _) = finish(&mut sandbox.xtask(args), 0);
        let call = format!(
            "benchmarks/{script}.py --program {} -x with",
            program.display()
        );
        assert!(stdout.contains(&call), "{stdout}");
    }
    finish(&mut sandbox.xtask(&["bench", "tables"]), 0);
    assert!(sandbox.calls("--bin genboost")[0].contains("--no-default-features"));
    assert_says(&mut sandbox.xtask(&["bench", "dens"]), 1, "use dense, ");
}

#[test]
fn help_and_mistakes_install_nothing() {
    let sandbox = Sandbox::new();
    assert!(
        finish(&mut sandbox.xtask(&["--help"]), 0)
            .0
            .contains("install --root DIR")
    );
    assert_says(&mut sandbox.xtask(&["tset"]), 2, "Usage");
    assert_says(&mut sandbox.xtask(&["install"]), 1, "--root DIR");
    assert!(!sandbox.path("my cache").exists());
}
