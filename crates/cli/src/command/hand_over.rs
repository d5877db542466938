//! Leaves a job that takes libtorch to the build that has it.
//!
//! Loading libtorch takes half a second and several hundred MB. So `cargo xtask install` puts a
//! build without it in `bin`, and one with it in `lib/genboost`.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::{Compute, Method};

/// From the folder above the program's own.
const WITH_TORCH: &str = "lib/genboost/genboost-torch";

/// The bytes of input from which a GPU may repay starting libtorch and CUDA.
const LARGE: u64 = 128 << 20;
/// What a file counts for at least: a small image takes as long as many rows.
const LEAST_PER_FILE: u64 = 64 << 10;

/// Under Python they are not the process's own.
static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// Keeps the command's `arguments`, to be handed on.
pub fn remember(arguments: Vec<OsString>) {
    ARGUMENTS.get_or_init(|| arguments);
}

/// Turns this process into the build with libtorch, if there is one and the job may take it. That
/// starts the job afresh, so nothing must have been written, or read from a pipe.
pub fn if_torch_is_wanted(compute: &Compute, method_on_images: Option<Method>) -> Result<()> {
    if cfg!(feature = "torch") || !compute.may_use_torch(method_on_images) {
        return Ok(());
    }
    let Some(program) = build_with_torch() else {
        return Ok(());
    };
    run_instead(Command::new(&program).args(ARGUMENTS.get().into_iter().flatten()))
        .with_context(|| format!("cannot run {}", program.display()))
}

fn build_with_torch() -> Option<PathBuf> {
    let this = env::current_exe().ok()?.canonicalize().ok()?;
    Some(this.ancestors().nth(2)?.join(WITH_TORCH)).filter(|program| program.is_file())
}

/// The command keeps the process's number and streams, gets its signals and gives its exit code.
#[cfg(unix)]
fn run_instead(command: &mut Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(command).into())
}

#[cfg(not(unix))]
fn run_instead(command: &mut Command) -> Result<()> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}

/// Whether a GPU is worth starting to apply a model to this file or folder. A pipe has no size.
pub fn repays_gpu(input: &Path) -> bool {
    let (mut waiting, mut bytes) = (vec![input.to_owned()], 0);
    while let Some(path) = waiting.pop().filter(|_| bytes < LARGE) {
        // A folder counts too, so that a circle of links ends.
        bytes += (path.metadata()).map_or(0, |file| file.len().max(LEAST_PER_FILE));
        let entries = path.read_dir().into_iter().flatten().flatten();
        waiting.extend(entries.map(|entry| entry.path()));
    }
    bytes >= LARGE
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn only_a_long_file_or_many_files_repay_a_gpu() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (table, images) = (folder.path().join("table"), folder.path().join("images"));
        assert!(!repays_gpu(&table));
        File::create(&table)?.set_len(LARGE - 1)?;
        assert!(!repays_gpu(&table));
        File::create(&table)?.set_len(LARGE)?;
        assert!(repays_gpu(&table));

        fs::create_dir_all(images.join("class"))?;
        assert!(!repays_gpu(&images));
        for image in 0..LARGE / LEAST_PER_FILE {
            File::create(images.join(format!("class/{image}")))?;
        }
        assert!(repays_gpu(&images));
        Ok(())
    }
}
