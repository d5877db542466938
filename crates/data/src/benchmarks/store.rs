//! Where benchmarks are looked for and kept.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use tempfile::NamedTempFile;

use super::Benchmark;
use super::download::{DownloadEvent, Observer};
use super::manifest::{FileEntry, Manifest};
use crate::Result;

/// Where benchmarks come from. Threads and processes may share one cache.
///
/// A file in the data folder is read even if it differs from the publisher's, and its
/// [`Fingerprint`](super::Fingerprint) says so. A download must match the manifest.
#[derive(Clone)]
pub struct Store {
    data_dir: Option<PathBuf>,
    cache_root: Option<PathBuf>,
    /// What to tell the user, if downloads are forbidden.
    pub(super) offline: Option<&'static str>,
    pub(super) timeout: Duration,
    pub(super) manifest: Manifest,
    pub(super) observer: Arc<Observer>,
}

impl Store {
    /// A store that downloads into `cache_root/datasets`, whatever `GENBOOST_*` variables say.
    pub fn new(cache_root: impl Into<PathBuf>) -> Self {
        Self::with_cache(Some(cache_root.into()))
    }

    /// A store set up by the environment. An empty variable counts as unset.
    ///
    /// - `GENBOOST_DATA`: the data folder.
    /// - `GENBOOST_CACHE`: the cache root, by default `genboost` in the user's cache folder.
    /// - `GENBOOST_OFFLINE`: anything but `0` forbids downloads.
    pub fn from_env() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let cache_root = variable("GENBOOST_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("genboost")));
        let offline = variable("GENBOOST_OFFLINE").filter(|value| value != "0");
        let store = Self {
            offline: offline.map(|_| "GENBOOST_OFFLINE forbids downloads"),
            ..Self::with_cache(cache_root)
        };
        match variable("GENBOOST_DATA") {
            Some(dir) => store.with_data_dir(dir),
            None => store,
        }
    }

    fn with_cache(cache_root: Option<PathBuf>) -> Self {
        Self {
            data_dir: None,
            cache_root,
            offline: None,
            timeout: Duration::from_secs(20),
            manifest: Manifest::built_in().clone(),
            observer: Arc::new(|_| {}),
        }
    }

    /// Looks for `dir/BENCHMARK/FILE` first. The folder is never written to.
    pub fn with_data_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        let dir = dir.into();
        self.data_dir = Some(std::path::absolute(&dir).unwrap_or(dir));
        self
    }

    /// Forbids or allows downloads.
    pub fn with_offline(mut self, offline: bool) -> Self {
        self.offline = offline.then_some(self.offline.unwrap_or("it has not been downloaded"));
        self
    }

    /// Sets how long a mirror may stay silent before it is given up. The default is 20 seconds.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Reports each download's progress to `observer`.
    pub fn with_observer(
        mut self,
        observer: impl Fn(DownloadEvent<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.observer = Arc::new(observer);
        self
    }

    /// Replaces the entries of the benchmarks that `toml` lists, to use other mirrors.
    /// Its format is that of this crate's `manifest.toml`.
    pub fn with_manifest(mut self, toml: &str) -> Result<Self> {
        self.manifest.override_with(Manifest::parse(toml)?);
        Ok(self)
    }

    /// Where the data folder may hold a file.
    pub(super) fn data_paths(
        &self,
        benchmark: Benchmark,
        entry: &FileEntry,
    ) -> impl Iterator<Item = PathBuf> {
        (self.data_dir.iter()).flat_map(move |dir| {
            entry
                .names()
                .map(|name| dir.join(benchmark.name()).join(name))
        })
    }

    /// Where to tell the user to put a file.
    pub(super) fn advised_path(&self, benchmark: Benchmark, entry: &FileEntry) -> PathBuf {
        let dir = self.data_dir.clone().unwrap_or_default();
        dir.join(benchmark.name()).join(entry.served_name())
    }

    pub(super) fn cache_path(&self, benchmark: Benchmark, entry: &FileEntry) -> Option<PathBuf> {
        let dir = self.cache_root.as_ref()?.join("datasets");
        Some(dir.join(benchmark.name()).join(entry.served_name()))
    }

    pub(super) fn decoded_path(&self, benchmark: Benchmark) -> Option<PathBuf> {
        let dir = self.cache_root.as_ref()?.join("decoded");
        Some(dir.join(benchmark.name()))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("data_dir", &self.data_dir)
            .field("cache_root", &self.cache_root)
            .field("offline", &self.offline.is_some())
            .finish_non_exhaustive()
    }
}

pub(super) fn write_atomically(path: &Path, pieces: &[&[u8]]) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    fs::create_dir_all(dir)?;
    let mut file = NamedTempFile::new_in(dir)?;
    pieces.iter().try_for_each(|piece| file.write_all(piece))?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
