//! Finds a benchmark's files: in the user's folder, else in the cache, else at the publisher.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use tempfile::NamedTempFile;

use super::content::Content;
use super::download::{self, DownloadEvent, Observer};
use super::manifest::{FileEntry, Manifest};
use super::registry::{Benchmark, Source};
use crate::{Error, MissingFile, Result};

/// Where benchmarks come from. Threads and processes may share one cache.
///
/// A file in the data folder is read even if it differs from the publisher's, and its
/// [`Fingerprint`](super::Fingerprint) says so. A download must match the manifest.
#[derive(Clone)]
pub struct Store {
    data_dir: Option<PathBuf>,
    cache_root: Option<PathBuf>,
    offline: bool,
    timeout: Duration,
    pub(super) manifest: Manifest,
    observer: Arc<Observer>,
}

/// A file, or the reason why it cannot be had.
type Found = Result<Content, String>;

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
        let store = Self::with_cache(cache_root)
            .with_offline(variable("GENBOOST_OFFLINE").is_some_and(|value| value != "0"));
        match variable("GENBOOST_DATA") {
            Some(dir) => store.with_data_dir(dir),
            None => store,
        }
    }

    fn with_cache(cache_root: Option<PathBuf>) -> Self {
        Self {
            data_dir: None,
            cache_root,
            offline: false,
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
        self.offline = offline;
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

    /// The benchmark's files in the manifest's order, downloaded if need be.
    pub(super) fn files(&self, benchmark: Benchmark) -> Result<Vec<Content>> {
        let mut found = Vec::new();
        let mut missing: Vec<MissingFile> = Vec::new();
        for entry in self.manifest.files(benchmark) {
            let file = match self.in_data_dir(benchmark, entry)? {
                Some(content) => Ok(content),
                None => self.through_cache(benchmark, entry, missing.is_empty())?,
            };
            match file {
                Ok(content) => found.push(content),
                Err(reason) => missing.push(MissingFile {
                    path: (self.data_dir.clone().unwrap_or_default())
                        .join(benchmark.name())
                        .join(entry.served_name()),
                    urls: entry.urls.clone(),
                    reason,
                }),
            }
        }
        if missing.is_empty() {
            return Ok(found);
        }
        Err(Error::Missing {
            benchmark: benchmark.name(),
            files: missing,
        })
    }

    fn in_data_dir(&self, benchmark: Benchmark, entry: &FileEntry) -> Result<Option<Content>> {
        let Some(dir) = &self.data_dir else {
            return Ok(None);
        };
        let mut paths =
            (entry.names().into_iter()).map(|name| dir.join(benchmark.name()).join(name));
        // A folder that may not be entered is an error to report, not an absent file.
        let Some(path) = paths.find(|path| path.try_exists().unwrap_or(true)) else {
            return Ok(None);
        };
        let mut content = Content::read(&path)?;
        if content.sha256 != entry.sha256 && matches!(benchmark.source(), Source::Table(_)) {
            content.tidy_text()?;
        }
        Ok(Some(content))
    }

    /// `worth_trying` is false once a file of the set has failed, which spares more time-outs.
    fn through_cache(
        &self,
        benchmark: Benchmark,
        entry: &FileEntry,
        worth_trying: bool,
    ) -> Result<Found> {
        let Some(root) = &self.cache_root else {
            return Ok(Err("there is no cache folder; set GENBOOST_CACHE".into()));
        };
        let dir = root.join("datasets").join(benchmark.name());
        let path = dir.join(entry.served_name());
        let cached = || (Content::read(&path).ok()).filter(|file| file.sha256 == entry.sha256);
        if let Some(content) = cached() {
            return Ok(Ok(content));
        }
        if let Some(obstacle) = self.obstacle(entry, worth_trying) {
            return Ok(Err(if path.exists() {
                format!("{} is damaged, and {obstacle}", path.display())
            } else {
                obstacle.into()
            }));
        }

        let unwritable = |cause| Error::Io {
            action: "write to the cache (GENBOOST_CACHE moves it) at",
            path: dir.clone(),
            cause,
        };
        let _lock = lock(&dir).map_err(unwritable)?;
        if let Some(content) = cached() {
            return Ok(Ok(content));
        }
        match download::from_mirrors(entry, &path, self.timeout, &*self.observer) {
            Ok(download) => {
                write_atomically(&dir, &path, &download.packed).map_err(unwritable)?;
                Ok(Ok(download.content))
            }
            Err(reason) => Ok(Err(reason)),
        }
    }

    fn obstacle(&self, entry: &FileEntry, worth_trying: bool) -> Option<&'static str> {
        if entry.urls.is_empty() {
            Some("it has no address to download from")
        } else if self.offline {
            Some("GENBOOST_OFFLINE forbids downloads")
        } else if !worth_trying {
            Some("not tried after that failure")
        } else {
            None
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("data_dir", &self.data_dir)
            .field("cache_root", &self.cache_root)
            .field("offline", &self.offline)
            .finish_non_exhaustive()
    }
}

/// Waits for any other download into `dir`. The lock ends with the file or its process.
fn lock(dir: &Path) -> io::Result<File> {
    fs::create_dir_all(dir)?;
    let file = File::create(dir.join(".lock"))?;
    // The lock only saves a second download. Where the file system has none, the atomic
    // rename still keeps the cache right.
    let _ = file.lock();
    Ok(file)
}

fn write_atomically(dir: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(dir)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
