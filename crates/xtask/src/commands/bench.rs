//! `cargo xtask bench [NAME] [ARGS]`

use std::ffi::OsString;

use anyhow::{Result, bail};

use crate::commands::python;
use crate::workspace::{Program, Workspace};

/// Each benchmark's name and the program that it times, the default first. The benchmark is the
/// script `benchmarks/NAME.py`, which gets `--program PATH` and then the user's arguments.
const BENCHMARKS: &[(&str, Program)] = &[
    // Fits and predictions beside PyTorch.
    ("dense", Program::BENCH),
    ("conv", Program::BENCH),
    ("memory", Program::BENCH),
    ("gpu", Program::BENCH),
    // One sum of trees beside LightGBM.
    ("trees", Program::BENCH),
    // The tuned recipe beside the tree libraries.
    ("tables", Program::GENBOOST),
    // The command from file to file beside CatBoost, from a cold start, and reading a table.
    ("predict", Program::GENBOOST),
];

pub fn run(args: &[OsString]) -> Result<()> {
    let (name, args) = match args.split_first() {
        Some((name, rest)) if !name.as_encoded_bytes().starts_with(b"-") => (name.clone(), rest),
        _ => (BENCHMARKS[0].0.into(), args),
    };
    let Some((name, program)) = BENCHMARKS.iter().find(|(known, _)| name == *known) else {
        let names = Vec::from_iter(BENCHMARKS.iter().map(|(name, _)| *name));
        bail!("there is no benchmark {name:?}: use {}", names.join(", "));
    };
    let workspace = Workspace::prepare()?;
    let script = workspace.root.join(format!("benchmarks/{name}.py"));
    let start = [
        script.into(),
        "--program".into(),
        workspace.build(*program)?.into(),
    ];
    python::run(&[&start, args].concat())
}
