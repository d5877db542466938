//! The Python wheels that hold our native libraries, each installed in a folder of the cache.

use std::env::consts::{DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cache::{self, Draft};
use crate::interpreter::Pip;
use crate::support::variable;
use crate::torch_wheel::TorchWheel;

/// The version that tch is generated from.
pub const TORCH_VERSION: &str = "2.11.0";
/// `genboost-baselines` looks in the folder of this version.
const XGBOOST_VERSION: &str = "3.2.0";
const TORCH_INDEXES: &str = "https://download.pytorch.org/whl";

/// The folder that holds the packages `torch` and `numpy`. A `chosen` wheel replaces any other.
pub fn torch(chosen: Option<TorchWheel>) -> Result<PathBuf> {
    let suits = |entry: &Path| chosen.is_none() || TorchWheel::installed_in(entry) == chosen;
    let entry = format!("torch-{TORCH_VERSION}");
    cache::ensure_that(&entry, suits, |draft| install_torch(draft, chosen)).with_context(|| {
        format!("cannot install PyTorch {TORCH_VERSION} (LIBTORCH can name a copy)")
    })
}

fn install_torch(draft: &Draft, chosen: Option<TorchWheel>) -> Result<()> {
    let offline = variable("GENBOOST_OFFLINE").is_some_and(|value| value != "0");
    // Only on Linux is there more than the one wheel in pip's own index.
    let wheel = match chosen {
        Some(wheel) => wheel,
        None if offline || OS != "linux" => TorchWheel::Cuda130,
        None => TorchWheel::for_this_machine(),
    };
    let (pip, torch) = (Pip::new(draft)?, format!("torch=={TORCH_VERSION}"));
    if wheel != TorchWheel::Cuda130 {
        let index = format!("{TORCH_INDEXES}/{}", wheel.name());
        ensure!(!offline, "GENBOOST_OFFLINE forbids {index}");
        eprintln!("Installing PyTorch {TORCH_VERSION} from {index}");
        match pip.install(&[&torch, "numpy", "--retries=1", "--index-url", &index]) {
            // Any wheel will do for a CPU.
            Err(error) if chosen.is_none() && wheel == TorchWheel::Cpu => {
                eprintln!("The CPU wheel cannot be had: {error:#}")
            }
            outcome => return outcome,
        }
        cache::remove(&draft.target)?;
    }
    eprintln!(
        "Installing PyTorch {TORCH_VERSION} from pip's index. On Linux that is the wheel cu130, of about 5 GB.\n\
         It cannot use a V100 or an older card, or a driver before 580: `cargo xtask setup --torch cu126` can."
    );
    pip.install(&[&torch, "numpy"])
}

/// The folder that holds the package `xgboost`.
pub fn xgboost() -> Result<PathBuf> {
    // The makers publish the small CPU-only wheel for Linux but not for macOS.
    let package = if OS == "linux" {
        "xgboost-cpu"
    } else {
        "xgboost"
    };
    alone(
        &format!("xgboost-{XGBOOST_VERSION}"),
        &format!("{package}=={XGBOOST_VERSION}"),
    )
}

/// XGBoost's shared library within its folder.
pub fn xgboost_library() -> Result<PathBuf> {
    Ok(xgboost()?.join("xgboost/lib").join(xgboost_file_name()))
}

pub fn xgboost_file_name() -> String {
    format!("libxgboost{DLL_SUFFIX}")
}

/// The folder that holds the package `scipy`, which only XGBoost's Python side needs.
pub fn scipy() -> Result<PathBuf> {
    alone("scipy", "scipy")
}

/// Installs a wheel without its dependencies.
fn alone(entry: &str, requirement: &str) -> Result<PathBuf> {
    cache::ensure(entry, |draft| {
        eprintln!("Installing {requirement}");
        Pip::new(draft)?.install(&[requirement, "--no-deps"])
    })
    .with_context(|| format!("cannot install {requirement}"))
}
