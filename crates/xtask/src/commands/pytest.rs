//! `cargo xtask pytest [ARGS]`: builds the wheel, installs it in an environment of its own, and tests it there.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::interpreter;
use crate::support::{self, hand_over};
use crate::workspace::{Workspace, target_folder};

pub fn run(args: &[OsString]) -> Result<()> {
    run_in(&Workspace::prepare_silently()?, args)
}

pub fn run_in(workspace: &Workspace, args: &[OsString]) -> Result<()> {
    let folder = target_folder()?.join("python");
    let (environment, wheels) = (folder.join("venv"), folder.join("wheels"));
    let (python, package) = (
        environment.join("bin/python"),
        workspace.root.join("crates/python"),
    );
    if !python.exists() {
        let base = interpreter::find(interpreter::SUPPORTED)?;
        support::run(Command::new(base).args(["-m", "venv"]).arg(&environment))?;
    }
    support::run(
        install(&python)
            .arg("--requirement")
            .arg(package.join("tests/requirements.txt")),
    )?;

    // pip would take a wheel of a later version, if an earlier checkout had left one.
    let _ = fs::remove_dir_all(&wheels);
    let mut build = workspace.building(environment.join("bin/maturin"));
    build
        .args(["build", "--profile=dev", "--target-dir"])
        .arg(target_folder()?);
    support::run(build.arg("--out").arg(&wheels).current_dir(&workspace.root))?;
    let from_wheels = [
        "--force-reinstall",
        "--no-deps",
        "--no-index",
        "genboost",
        "--find-links",
    ];
    support::run(install(&python).args(from_wheels).arg(&wheels))?;

    let mut pytest = Command::new(&python);
    pytest
        .args(["-m", "pytest"])
        .args(args)
        .current_dir(&workspace.root);
    // One test imports torch, which is too large to install a second time.
    let torch = workspace
        .libtorch
        .folder
        .parent()
        .filter(|_| !workspace.libtorch.is_users);
    hand_over(pytest.envs(torch.map(|packages| ("GENBOOST_TEST_TORCH", packages))))
}

fn install(python: &Path) -> Command {
    let mut pip = Command::new(python);
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
    ]);
    pip
}
