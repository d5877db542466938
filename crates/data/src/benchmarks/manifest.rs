//! The manifest: addresses, checksums and credit. `manifest.toml` describes its own fields.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::Benchmark;
use crate::{Error, Result};

const VERSION: u32 = 1;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    version: u32,
    benchmarks: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    credit: String,
    files: Vec<FileEntry>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileEntry {
    name: String,
    pub sha256: String,
    pub urls: Vec<String>,
    pub max_bytes: u64,
    served_as: Option<String>,
    pub served_sha256: Option<String>,
}

impl Manifest {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Manifest> = LazyLock::new(|| {
            Manifest::parse(include_str!("../../manifest.toml"))
                .expect("the built-in manifest is valid")
        });
        &BUILT_IN
    }

    pub fn parse(text: &str) -> Result<Self> {
        let manifest: Self = toml::from_str(text).map_err(|e| Error::Manifest(e.to_string()))?;
        if manifest.version != VERSION {
            return Err(Error::Manifest(format!(
                "its version is {}, and only {VERSION} is known",
                manifest.version
            )));
        }
        for (name, entry) in &manifest.benchmarks {
            let benchmark: Benchmark = name.parse()?;
            let expected = benchmark.source().file_count();
            if name != benchmark.name() || entry.files.len() != expected {
                return Err(Error::Manifest(format!(
                    "expected {benchmark} with {expected} files, got {name} with {}",
                    entry.files.len()
                )));
            }
            for name in entry.files.iter().flat_map(FileEntry::names) {
                if Path::new(name).file_name() != Some(name.as_ref()) {
                    return Err(Error::Manifest(format!("{name:?} is not a file name")));
                }
            }
        }
        Ok(manifest)
    }

    /// Takes `other`'s entries in place of this manifest's.
    pub fn override_with(&mut self, other: Self) {
        self.benchmarks.extend(other.benchmarks);
    }

    pub fn files(&self, benchmark: Benchmark) -> &[FileEntry] {
        let entry = self.benchmarks.get(benchmark.name());
        entry.map_or(&[], |entry| &entry.files)
    }

    pub fn credit(&self, benchmark: Benchmark) -> Option<&str> {
        Some(&self.benchmarks.get(benchmark.name())?.credit)
    }
}

impl FileEntry {
    /// The name of the download. Its extension says how it is packed.
    pub fn served_name(&self) -> &str {
        self.served_as.as_ref().unwrap_or(&self.name)
    }

    /// The names that a user's copy may have: as listed, as downloaded, or unpacked.
    pub fn names(&self) -> [&str; 3] {
        let unpacked = self.name.strip_suffix(".gz").unwrap_or(&self.name);
        [&self.name, self.served_name(), unpacked]
    }
}
