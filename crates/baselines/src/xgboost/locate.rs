//! Finds XGBoost's shared library.

use std::env::{self, consts::DLL_SUFFIX};
use std::path::PathBuf;

use crate::{Error, Result};

/// Where `cargo xtask setup` puts the library within the cache.
const FOLDER_IN_CACHE: &str = "xgboost-3.2.0/xgboost/lib";

/// The library's path with links resolved, as it finds its own OpenMP by a relative path.
pub(super) fn library() -> Result<PathBuf> {
    let searched = candidates();
    let found = searched.iter().find_map(|path| path.canonicalize().ok());
    found.ok_or(Error::XgBoostNotFound { searched })
}

fn candidates() -> Vec<PathBuf> {
    if let Some(path) = path_from_env("GENBOOST_XGBOOST") {
        return vec![path];
    }
    let installed = env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.join("lib/genboost")));
    let caches = [
        path_from_env("GENBOOST_CACHE"),
        dirs::cache_dir().map(|cache| cache.join("genboost")),
    ];
    let cached = caches
        .into_iter()
        .flatten()
        .map(|cache| cache.join(FOLDER_IN_CACHE));
    installed
        .into_iter()
        .chain(cached)
        .map(|folder| folder.join(format!("libxgboost{DLL_SUFFIX}")))
        .collect()
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
