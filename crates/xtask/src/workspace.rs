//! The checkout once it is set up, and the one way in which cargo is run on it.
//!
//! Cargo compiles a dependency again for each profile and each set of features. So every command
//! but `install` uses the dev profile's dependencies, and resolves features as plain `cargo test`
//! does: over the whole workspace, dev-dependencies included.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::libtorch::Libtorch;
use crate::support::{run, variable};
use crate::wheels;

/// What `cargo run` tells a program about its own package. Some build scripts, such as ring's,
/// run again when these change, so they must not reach the cargo that we start.
const PACKAGE_VARIABLES: [&str; 2] = ["CARGO_PKG_", "CARGO_MANIFEST_"];

/// One of the workspace's programs, in one of its builds.
#[derive(Clone, Copy)]
pub struct Program {
    name: &'static str,
    features: &'static str,
}

impl Program {
    /// What users run. Without `reproduce`'s default feature, nothing turns on `torch`, and no
    /// dependency is compiled again. It is built to the same path as [`Self::GENBOOST_TORCH`].
    pub const GENBOOST: Self = Self {
        name: "genboost",
        features: "--no-default-features",
    };
    /// What that hands a job to if it takes libtorch.
    pub const GENBOOST_TORCH: Self = Self::with_torch("genboost");
    pub const REPRODUCE: Self = Self::with_torch("reproduce");
    pub const BENCH: Self = Self::with_torch("bench");

    const fn with_torch(name: &'static str) -> Self {
        let features = "--features=genboost/torch";
        Self { name, features }
    }
}

pub struct Workspace {
    pub root: PathBuf,
    pub libtorch: Libtorch,
    /// XGBoost's library, or why there is none.
    pub xgboost: Result<PathBuf>,
}

impl Workspace {
    /// Sets up what is missing. Only one row of the tables needs XGBoost, so its failure is a warning.
    pub fn prepare() -> Result<Self> {
        let workspace = Self::prepare_silently()?;
        if let Err(error) = &workspace.xgboost {
            eprintln!("warning: going on without XGBoost: {error:#}");
        }
        Ok(workspace)
    }

    /// As [`Self::prepare`], for a caller that reports on XGBoost itself.
    pub fn prepare_silently() -> Result<Self> {
        let root = checkout()?;
        let workspace = Self {
            libtorch: Libtorch::prepare(&root)?,
            xgboost: xgboost(),
            root,
        };
        workspace.libtorch.on_change(&workspace.root, || {
            eprintln!("libtorch has changed, so its bindings will be compiled again");
            ["dev", "release"].into_iter().try_for_each(|profile| {
                let clean = ["clean", "--package", "torch-sys", "--profile", profile];
                run(workspace.cargo().args(clean))
            })
        })?;
        Ok(workspace)
    }

    /// Cargo, in the user's folder, as relative paths in the environment start from there.
    pub fn cargo(&self) -> Command {
        self.building(variable("CARGO").unwrap_or_else(|| "cargo".into()))
    }

    /// Cargo, or a `program` that runs it, in the environment that the workspace builds in.
    pub fn building(&self, program: impl AsRef<OsStr>) -> Command {
        let mut cargo = Command::new(program);
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if PACKAGE_VARIABLES
                .iter()
                .any(|prefix| text.starts_with(prefix))
            {
                cargo.env_remove(&name);
            }
        }
        if self.libtorch.is_users {
            cargo.env("LIBTORCH", &self.libtorch.folder);
        } else {
            cargo.env_remove("LIBTORCH");
        }
        cargo
    }

    /// Builds one of the workspace's programs and returns its path.
    pub fn build(&self, Program { name, features }: Program) -> Result<PathBuf> {
        // The same profile puts it beside this program, wherever the target folder is.
        let path = env::current_exe()?.with_file_name(name);
        // Naming any test brings in the features that dev-dependencies ask for. Ours is the smallest.
        run(self
            .cargo()
            .args(["build", "--workspace", "--bin", name])
            .args(["--test", "xtask", features]))?;
        Ok(path)
    }

    /// As [`Self::build`], in the release profile, which optimises every dependency.
    pub fn build_release(&self, Program { name, features }: Program) -> Result<PathBuf> {
        run(self
            .cargo()
            .args(["build", "--workspace", "--bin", name, "--release", features]))?;
        Ok(target_folder()?.join("release").join(name))
    }
}

/// Wherever it is, this program was built in it.
pub fn target_folder() -> Result<PathBuf> {
    let this = env::current_exe()?;
    Ok(this
        .ancestors()
        .nth(2)
        .context("no target folder")?
        .to_owned())
}

pub fn checkout() -> Result<PathBuf> {
    let package = variable("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    Ok(Path::new(&package).join("../..").canonicalize()?)
}

fn xgboost() -> Result<PathBuf> {
    let Some(library) = variable("GENBOOST_XGBOOST") else {
        return wheels::xgboost_library();
    };
    let library = path::absolute(library)?;
    ensure!(
        library.is_file(),
        "GENBOOST_XGBOOST is {}, which is not a file",
        library.display()
    );
    Ok(library)
}
