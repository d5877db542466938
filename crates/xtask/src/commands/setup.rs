//! `cargo xtask setup`

use anyhow::{Context, Result};

use crate::workspace::Workspace;

pub fn run() -> Result<()> {
    let workspace = Workspace::prepare_silently()?;
    eprintln!("libtorch: {}", workspace.libtorch.folder.display());
    let xgboost = workspace
        .xgboost
        .context("everything but XGBoost is ready")?;
    eprintln!("XGBoost:  {}", xgboost.display());
    Ok(())
}
