//! `cargo xtask install --root DIR`

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::support::{link, only_option, replace};
use crate::wheels::xgboost_file_name;
use crate::workspace::{Program, Workspace};

/// Each program and its place. `genboost` comes last, so that it never hands a job to an older build.
const PROGRAMS: [(Program, &str); 3] = [
    (Program::REPRODUCE, "bin/reproduce"),
    (Program::GENBOOST_TORCH, "lib/genboost/genboost-torch"),
    (Program::GENBOOST, "bin/genboost"),
];

pub fn run(args: &[OsString]) -> Result<()> {
    let root = only_option(args, "--root")
        .map(Path::new)
        .context("usage: cargo xtask install --root DIR")?;
    // Fails before the long build, not after it.
    for folder in ["bin", "lib/genboost"].map(|folder| root.join(folder)) {
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }

    let workspace = Workspace::prepare()?;
    for (program, place) in PROGRAMS {
        let (built, installed) = (workspace.build_release(program)?, root.join(place));
        replace(&installed, |draft| fs::copy(built, draft).map(drop))?;
        eprintln!("Installed {}", installed.display());
    }
    // The programs look here, so they find XGBoost with no variable to tell them where the cache is.
    if let Ok(library) = &workspace.xgboost {
        link(
            &root.join("lib/genboost").join(xgboost_file_name()),
            &library.canonicalize()?,
        )?;
    }
    Ok(())
}
