//! The manifest: addresses, checksums and credit. `manifest.toml` describes its own fields.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::LazyLock;

use serde::Deserialize;
use sha1::{Digest, Sha1};

use super::Benchmark;
use super::content::Content;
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
    archive: Option<FileEntry>,
    #[serde(default)]
    files: Vec<FileEntry>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FileEntry {
    pub name: String,
    sha256: Option<String>,
    sha1: Option<String>,
    lines: Option<usize>,
    #[serde(default)]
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
            for file in entry.files.iter().chain(&entry.archive) {
                file.check().map_err(Error::Manifest)?;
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

    pub fn archive(&self, benchmark: Benchmark) -> Option<&FileEntry> {
        self.benchmarks.get(benchmark.name())?.archive.as_ref()
    }

    /// The listed file that has this content, as BENCHMARK/NAME.
    pub fn name_of(&self, content: &Content) -> Option<String> {
        self.benchmarks.iter().find_map(|(benchmark, entry)| {
            let file = entry.files.iter().find(|file| file.matches(content))?;
            Some(format!("{benchmark}/{}", file.name))
        })
    }

    pub fn credit(&self, benchmark: Benchmark) -> Option<&str> {
        Some(&self.benchmarks.get(benchmark.name())?.credit)
    }
}

impl Benchmark {
    /// Who made the data, and under which licence. Data that is generated from nothing has no credit.
    pub fn credit(self) -> Option<&'static str> {
        Manifest::built_in().credit(self)
    }
}

impl FileEntry {
    /// The name of the download. Its extension says how it is packed.
    pub fn served_name(&self) -> &str {
        self.served_as.as_ref().unwrap_or(&self.name)
    }

    /// The name without the folders that an archive puts it in.
    pub fn base_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// The names that a user's copy may have: as listed, as downloaded, unpacked, or moved up.
    pub fn names(&self) -> [&str; 4] {
        let unpacked = self.name.strip_suffix(".gz").unwrap_or(&self.name);
        [&self.name, self.served_name(), unpacked, self.base_name()]
    }

    /// The digest that is listed, if one is, and the content's digest of the same kind.
    pub fn digests(&self, content: &Content) -> Option<(&str, String)> {
        match (&self.sha256, &self.sha1) {
            (Some(listed), _) => Some((listed, content.sha256.clone())),
            (_, Some(listed)) => Some((listed, hex::encode(Sha1::digest(&content.bytes)))),
            (None, None) => None,
        }
    }

    pub fn matches(&self, content: &Content) -> bool {
        (self.digests(content)).is_some_and(|(listed, got)| listed == got)
    }

    /// The weaker test for a text whose digest is not known.
    pub fn has_the_lines_of(&self, content: &Content) -> bool {
        let lines = || content.bytes.iter().filter(|&&byte| byte == b'\n').count();
        self.lines.is_some_and(|listed| listed == lines())
    }

    fn check(&self) -> Result<(), String> {
        let stays_inside = |name: &&str| {
            let mut parts = Path::new(name).components();
            !name.is_empty() && parts.all(|part| matches!(part, Component::Normal(_)))
        };
        if let Some(name) = self.names().iter().find(|name| !stays_inside(name)) {
            return Err(format!("{name:?} is not a file name"));
        }
        if !self.urls.is_empty() && self.sha256.is_none() && self.sha1.is_none() {
            return Err(format!("{} has an address but no checksum", self.name));
        }
        Ok(())
    }
}
