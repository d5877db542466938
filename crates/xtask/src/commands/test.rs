//! `cargo xtask test [ARGS]`

use std::ffi::OsString;

use anyhow::Result;

use crate::support;
use crate::workspace::Workspace;

pub fn run(args: &[OsString]) -> Result<()> {
    let workspace = Workspace::prepare()?;
    let test = || {
        let mut cargo = workspace.cargo();
        cargo.args(["test", "--workspace"]);
        cargo
    };
    if !args.is_empty() {
        return support::hand_over(test().args(args));
    }
    support::run(&mut test())?;
    if workspace.xgboost.is_ok() {
        // The tests that need only XGBoost are marked as ignored, and have it in their names.
        support::run(test().args(["--tests", "--", "--ignored", "xgboost"]))?;
    }
    super::pytest::run_in(&workspace, &[])
}
