//! Records the commit, and links libtorch so that the binary starts with an empty environment.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    record_commit();
    link_libtorch();
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    output.status.success().then_some(text)
}

fn record_commit() {
    let Some(commit) = git(&["rev-parse", "HEAD"]) else {
        return;
    };
    // The reflog grows with every commit, checkout and reset. Cargo reruns a script for ever if
    // it watches a missing path, hence the filter.
    let reflog = git(&["rev-parse", "--git-path", "logs/HEAD"]).unwrap_or_default();
    let sources = ["src", "experiments", "../crates"];
    for path in sources.into_iter().chain([reflog.as_str()]) {
        if Path::new(path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    let status = ["status", "--porcelain", "--untracked-files=no", "--"];
    let edited = git(&[&status[..], &sources].concat()).is_some_and(|files| !files.is_empty());
    let suffix = if edited { "-dirty" } else { "" };
    println!("cargo::rustc-env=GENBOOST_COMMIT={commit}{suffix}");
}

fn link_libtorch() {
    let Some(folder) = env::var_os("DEP_TCH_LIBTORCH_LIB") else {
        return;
    };
    let folder = fs::canonicalize(&folder).unwrap_or_else(|_| folder.into());
    // `-Wl,` would split a path at its commas.
    for argument in ["-Xlinker", "-rpath", "-Xlinker", &folder.to_string_lossy()] {
        println!("cargo::rustc-link-arg={argument}");
    }
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // We use no symbol of `libtorch.so` itself, but it is what loads the CUDA backend.
        println!("cargo::rustc-link-arg=-Wl,--no-as-needed");
        println!("cargo::rustc-link-arg=-ltorch");
    }
}
