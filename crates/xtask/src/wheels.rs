//! The Python wheels that hold our native libraries, each installed in a folder of the cache.

use std::env::consts::{DLL_SUFFIX, OS};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache;
use crate::interpreter::Pip;
use crate::support::{ask, variable};

/// The version that tch is generated from.
pub const TORCH_VERSION: &str = "2.11.0";
/// `genboost-baselines` looks in the folder of this version.
const XGBOOST_VERSION: &str = "3.2.0";
const TORCH_CPU_INDEX: &str = "https://download.pytorch.org/whl/cpu";

/// The folder that holds the packages `torch` and `numpy`.
pub fn torch() -> Result<PathBuf> {
    cache::ensure(&format!("torch-{TORCH_VERSION}"), |draft| {
        let pip = Pip::new(draft)?;
        let torch = format!("torch=={TORCH_VERSION}");
        if prefers_cpu_index() {
            eprintln!("Installing PyTorch {TORCH_VERSION} for the CPU, from {TORCH_CPU_INDEX}");
            let args = [
                &torch,
                "numpy",
                "--retries=1",
                "--index-url",
                TORCH_CPU_INDEX,
            ];
            match pip.install(&args) {
                Ok(()) => return Ok(()),
                Err(error) => eprintln!("The CPU wheel cannot be had: {error:#}"),
            }
            cache::remove(&draft.target)?;
        }
        eprintln!("Installing PyTorch {TORCH_VERSION} from pip's index (about 5 GB with CUDA)");
        pip.install(&[&torch, "numpy"])
    })
    .with_context(|| format!("cannot install PyTorch {TORCH_VERSION} (LIBTORCH can name a copy)"))
}

/// Only on Linux does the ordinary wheel bring CUDA with it.
fn prefers_cpu_index() -> bool {
    let offline = variable("GENBOOST_OFFLINE").is_some_and(|value| value != "0");
    let has_gpu =
        || ask(Command::new("nvidia-smi").arg("-L")).is_some_and(|gpus| gpus.contains("GPU "));
    OS == "linux" && !offline && !has_gpu()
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
