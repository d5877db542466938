//! `cargo xtask python SCRIPT [ARGS]`

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::support::{hand_over, variable};
use crate::{interpreter, wheels};

pub fn run(args: &[OsString]) -> Result<()> {
    let torch = wheels::torch(None)?;
    let wanted = built_for(&torch).map_or(interpreter::SUPPORTED, |minor| minor..=minor);
    let python = interpreter::find(wanted).with_context(|| {
        format!(
            "no Python fits {} (delete it to have it installed again)",
            torch.display()
        )
    })?;

    let mut folders = vec![torch];
    match wheels::xgboost().and_then(|xgboost| Ok([xgboost, wheels::scipy()?])) {
        Ok(more) => folders.extend(more),
        Err(error) => eprintln!("warning: going on without XGBoost: {error:#}"),
    }
    folders.extend(variable("PYTHONPATH").iter().flat_map(env::split_paths));
    hand_over(
        Command::new(python)
            .args(args)
            .env("PYTHONPATH", env::join_paths(folders)?),
    )
}

/// The minor version of Python that the installed PyTorch is for, from a file name such as
/// `_C.cpython-311-x86_64-linux-gnu.so`.
fn built_for(packages: &Path) -> Option<u32> {
    fs::read_dir(packages.join("torch")).ok()?.find_map(|file| {
        let name = file.ok()?.file_name();
        name.to_str()?
            .strip_prefix("_C.cpython-3")?
            .split('-')
            .next()?
            .parse()
            .ok()
    })
}
