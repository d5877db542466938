//! `cargo xtask`: sets up what a command needs, then runs it.

mod cache;
mod commands;
mod interpreter;
mod libtorch;
mod support;
mod torch_wheel;
mod wheels;
mod workspace;

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

Commands, each of which first sets up what is missing:
  reproduce [ARGS]       Train the paper's methods and print its tables (see `reproduce --help`)
  test [ARGS]            Run `cargo test --workspace ARGS`; without ARGS, then XGBoost's and pytest
  pytest [ARGS]          Build the Python wheel, and run its tests in target/python
  bench [NAME] [ARGS]    Time genboost beside its peers (see docs/performance.md)
  install --root DIR     Put release builds of the programs in DIR/bin
  python SCRIPT [ARGS]   Run a Python script that imports torch, numpy or xgboost
  setup [--torch WHEEL]  Only set up libtorch and XGBoost. WHEEL is cpu, cu126, cu128 or cu130

Environment:
  LIBTORCH            A libtorch to use instead of installing one
  GENBOOST_XGBOOST    An XGBoost library to use instead of installing one
  GENBOOST_CACHE      Where to install them, by default `genboost` in your cache folder
  GENBOOST_PYTHON     The Python that runs pip and scripts
  GENBOOST_OFFLINE=1  Reach only the package indexes that pip and cargo are configured with
";

fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    let Some((command, args)) = args.split_first() else {
        return misuse();
    };
    let outcome = match (command.to_str(), args) {
        (Some("reproduce"), _) => commands::reproduce::run(args),
        (Some("test"), _) => commands::test::run(args),
        (Some("pytest"), _) => commands::pytest::run(args),
        (Some("bench"), _) => commands::bench::run(args),
        (Some("help" | "--help" | "-h"), _) => return help(),
        (_, [flag]) if flag == "--help" || flag == "-h" => return help(),
        (Some("install"), _) => commands::install::run(args),
        (Some("python"), [_, ..]) => commands::python::run(args),
        (Some("setup"), _) => commands::setup::run(args),
        _ => return misuse(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn help() -> ExitCode {
    // A closed pipe is no error.
    let _ = io::stdout().write_all(USAGE.as_bytes());
    ExitCode::SUCCESS
}

fn misuse() -> ExitCode {
    eprint!("{USAGE}");
    ExitCode::from(2)
}
