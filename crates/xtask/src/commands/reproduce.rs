//! `cargo xtask reproduce [ARGS]`

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::support::hand_over;
use crate::workspace::{Program, Workspace};

pub fn run(args: &[OsString]) -> Result<()> {
    // `cargo run` has taught people to put `--` before a program's arguments.
    let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
    let program = Workspace::prepare()?.build(Program::REPRODUCE)?;
    hand_over(Command::new(program).args(args))
}
