//! The per-user cache, whose entries are whole or are made again.
//!
//! An entry is filled under another name and renamed once it is finished. It then holds a list of
//! its files with their sizes, by which a later run sees that one was deleted or cut short.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};

use crate::support::variable;

const INVENTORY: &str = ".genboost-files";

/// An entry being filled.
pub struct Draft {
    /// The folder to fill.
    pub target: PathBuf,
    /// A folder for temporary files, on the same disk.
    pub scratch: PathBuf,
    /// The entry's lock. A child process that holds a copy keeps it locked if we are killed.
    pub lock: File,
}

/// The folder of the entry `name`, which `fill` makes first unless it is whole.
pub fn ensure(name: &str, fill: impl FnOnce(&Draft) -> Result<()>) -> Result<PathBuf> {
    ensure_that(name, |_| true, fill)
}

/// As [`ensure`], but a whole entry is also replaced unless it `suits`.
pub fn ensure_that(
    name: &str,
    suits: impl Fn(&Path) -> bool,
    fill: impl FnOnce(&Draft) -> Result<()>,
) -> Result<PathBuf> {
    let root = root()?;
    let entry = root.join(name);
    if is_whole(&entry) && suits(&entry) {
        return Ok(entry);
    }
    let unwritable = || {
        format!(
            "cannot write in {} (GENBOOST_CACHE moves it)",
            root.display()
        )
    };
    let lock = lock(&root, name).with_context(unwritable)?;
    if is_whole(&entry) && suits(&entry) {
        return Ok(entry);
    }
    if entry.exists() && !is_whole(&entry) {
        eprintln!("{} is incomplete, and will be replaced", entry.display());
    }

    let partial = root.join(format!("{name}.partial"));
    let draft = Draft {
        target: partial.join("target"),
        scratch: partial.join("scratch"),
        lock,
    };
    remove(&partial)
        .and_then(|()| fs::create_dir_all(&draft.scratch))
        .with_context(unwritable)?;
    let outcome =
        fill(&draft).and_then(|()| publish(&draft.target, &entry).with_context(unwritable));
    // Whatever stays behind is removed by the next attempt.
    let _ = remove(&partial);
    outcome.map(|()| entry)
}

fn root() -> Result<PathBuf> {
    match variable("GENBOOST_CACHE") {
        Some(root) => Ok(path::absolute(root)?),
        None => dirs::cache_dir()
            .map(|cache| cache.join("genboost"))
            .context("you have no cache folder: set GENBOOST_CACHE"),
    }
}

fn lock(root: &Path, name: &str) -> io::Result<File> {
    fs::create_dir_all(root)?;
    let path = root.join(format!("{name}.lock"));
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("Waiting for another set-up of {name} to finish");
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error),
    }
    Ok(file)
}

fn is_whole(entry: &Path) -> bool {
    let is_present = |line: &str| {
        line.split_once(' ').is_some_and(|(size, file)| {
            fs::metadata(entry.join(file)).is_ok_and(|found| size.parse() == Ok(found.len()))
        })
    };
    fs::read_to_string(entry.join(INVENTORY))
        .is_ok_and(|list| !list.is_empty() && list.lines().all(is_present))
}

fn publish(draft: &Path, entry: &Path) -> io::Result<()> {
    let mut list = String::new();
    list_files(draft, Path::new(""), &mut list)?;
    fs::write(draft.join(INVENTORY), list)?;
    remove(entry)?;
    fs::rename(draft, entry)
}

/// Appends a line `SIZE PATH` for each file under `root/folder`.
fn list_files(root: &Path, folder: &Path, list: &mut String) -> io::Result<()> {
    for child in fs::read_dir(root.join(folder))? {
        let child = child?;
        let (path, metadata) = (folder.join(child.file_name()), child.metadata()?);
        if metadata.is_file() {
            *list += &format!("{} {}\n", metadata.len(), path.display());
        } else if metadata.is_dir() && child.file_name() != "__pycache__" {
            list_files(root, &path, list)?;
        }
    }
    Ok(())
}

/// Removes a folder, if it is there.
pub fn remove(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
