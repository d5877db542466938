//! Tells, without reading them, whether a benchmark's files are as they were.

use std::fmt::Write;
use std::fs::Metadata;
use std::time::Duration;

use super::content::sha256;
use super::{Benchmark, Store};

/// File systems keep times coarsely, so a file this young could change again unnoticed.
const SETTLING: Duration = Duration::from_secs(2);

impl Store {
    /// A digest of the manifest's entries and of the state of every path that may hold one.
    /// There is none while a file is too young, or cannot be examined.
    pub(super) fn stamp(&self, benchmark: Benchmark) -> Option<String> {
        let (files, archive) = (
            self.manifest.files(benchmark),
            self.manifest.archive(benchmark),
        );
        let mut state = format!("{files:?} {archive:?}");
        for entry in files.iter().chain(archive) {
            let cached = self.cache_path(benchmark, entry);
            for path in self.data_paths(benchmark, entry).chain(cached) {
                if !path.try_exists().ok()? {
                    continue;
                }
                let metadata = path.metadata().ok()?;
                let modified = metadata.modified().ok()?;
                let age = modified.elapsed().unwrap_or_else(|ahead| ahead.duration());
                if age < SETTLING {
                    return None;
                }
                let (size, change) = (metadata.len(), last_change(&metadata));
                write!(state, "{path:?} {size} {modified:?} {change:?}").ok()?;
            }
        }
        Some(sha256(state.as_bytes()))
    }
}

/// Unlike the time of modification, these cannot be set back by `cp -p` or `tar`.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> impl std::fmt::Debug {
    use std::os::unix::fs::MetadataExt;
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> impl std::fmt::Debug {
    metadata.created().ok()
}
