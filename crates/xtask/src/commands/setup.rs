//! `cargo xtask setup [--torch WHEEL]`

use std::ffi::OsString;

use anyhow::{Context, Result, ensure};

use crate::libtorch::users_folder;
use crate::support::only_option;
use crate::torch_wheel::TorchWheel;
use crate::wheels;
use crate::workspace::{Workspace, checkout};

pub fn run(args: &[OsString]) -> Result<()> {
    if !args.is_empty() {
        let name =
            only_option(args, "--torch").context("usage: cargo xtask setup [--torch WHEEL]")?;
        let wheel = TorchWheel::named(&name.to_string_lossy())?;
        ensure!(
            users_folder(&checkout()?)?.is_none(),
            "LIBTORCH comes before any wheel; unset it to use --torch"
        );
        wheels::torch(Some(wheel))?;
    }
    let workspace = Workspace::prepare_silently()?;
    let folder = &workspace.libtorch.folder;
    let wheel = folder.parent().and_then(TorchWheel::installed_in);
    let wheel = wheel.map_or(String::new(), |wheel| {
        format!(" (the wheel {})", wheel.name())
    });
    eprintln!("libtorch: {}{wheel}", folder.display());
    let xgboost = workspace
        .xgboost
        .context("everything but XGBoost is ready")?;
    eprintln!("XGBoost:  {}", xgboost.display());
    Ok(())
}
