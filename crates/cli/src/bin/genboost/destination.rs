//! Files that a command writes. A bad path is found before the work, not after it.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Fails unless `path`, given as `flag`, can be written without harm to any of `inputs`.
pub fn check(flag: &str, path: &Path, inputs: &[&Path]) -> Result<()> {
    let shown = path.display();
    ensure!(path != Path::new("-"), "{flag} must name a file, not -");
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    ensure!(
        !path.is_dir() && !names_folder,
        "{flag} {shown} is a folder: name a file"
    );
    if let Ok(existing) = path.canonicalize() {
        ensure!(existing.is_file(), "{flag} {shown} is not an ordinary file");
        let is_it = |input: &&Path| input.canonicalize().is_ok_and(|input| input == existing);
        ensure!(
            !inputs.iter().any(is_it),
            "{flag} {shown} is also an input, and would be overwritten"
        );
    }
    let folder = folder_of(path);
    ensure!(
        folder.is_dir(),
        "cannot write {shown}: there is no folder {}",
        folder.display()
    );
    let trial = tempfile::tempfile_in(folder);
    trial.with_context(|| format!("cannot write {shown}"))?;
    Ok(())
}

/// Replaces the file whole, or not at all.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        // Unlike a temporary file's own, these permissions are those of any new file.
        let create = |draft: &Path| fs::File::create_new(draft);
        let mut draft: NamedTempFile = tempfile::Builder::new().make_in(folder_of(path), create)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}
