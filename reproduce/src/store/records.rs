//! A folder of JSON records, each of which states the version of its format.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::atomic::write_atomically;

pub const FOLDER: &str = "records";

/// A kind of record. It is an object with the field `format`.
pub trait Stored: Serialize + DeserializeOwned {
    /// The format that is written, and the latest that is read.
    const FORMAT: u32;

    /// Whether what was read can be true.
    fn is_sound(&self) -> bool {
        true
    }

    fn to_text(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

/// What lies at a record's path.
pub enum Held<R> {
    Sound(R),
    Damaged,
    Nothing,
}

/// Makes `parent` ready for records.
pub fn create(parent: &Path) -> io::Result<()> {
    fs::create_dir_all(parent.join(FOLDER))
}

/// The paths of the records under `parent`, sorted. It need not exist.
pub fn list(parent: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(parent.join(FOLDER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let paths = entries.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "json"));
    paths.sort();
    Ok(paths)
}

/// A record of a later format is an error, so that it is not mistaken for a damaged one and
/// overwritten.
pub fn read<R: Stored>(path: &Path) -> Result<Held<R>> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Held::Nothing),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    if let Ok(Header { format }) = serde_json::from_slice(&bytes) {
        ensure!(
            format <= R::FORMAT,
            "{} has record format {format}, and this version reads up to {}; \
             update genboost or give another --out",
            path.display(),
            R::FORMAT
        );
    }
    let record = serde_json::from_slice(&bytes).ok().filter(R::is_sound);
    Ok(record.map_or(Held::Damaged, Held::Sound))
}

pub fn write(path: &Path, record: &impl Stored) -> Result<()> {
    write_atomically(path, record.to_text()?.as_bytes())
}
