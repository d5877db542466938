//! `cargo xtask test [ARGS]`

use std::ffi::OsString;

use anyhow::Result;

use crate::support::hand_over;
use crate::workspace::Workspace;

pub fn run(args: &[OsString]) -> Result<()> {
    hand_over(
        Workspace::prepare()?
            .cargo()
            .args(["test", "--workspace"])
            .args(args),
    )
}
