//! Finds a benchmark's files: in the user's folder, else in the cache, else at the publisher.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::content::{Content, MAX_BYTES};
use super::manifest::FileEntry;
use super::store::write_atomically;
use super::{Benchmark, Store, archive, download};
use crate::{Error, MissingFile, Result};

/// A file, or what to do about its absence.
type Found = Result<Content, MissingFile>;

impl Store {
    /// The benchmark's files in the manifest's order, downloaded if need be.
    pub(super) fn files(&self, benchmark: Benchmark) -> Result<Vec<Content>> {
        let entries = self.manifest.files(benchmark);
        let absent = (entries.iter()).find(|entry| self.in_data_dir(benchmark, entry).is_none());
        let mut files = match self.manifest.archive(benchmark).zip(absent) {
            Some((archive, absent)) => self.out_of_archive(benchmark, archive, absent)?,
            None => self.one_by_one(benchmark)?,
        };
        for (file, entry) in files.iter_mut().zip(entries) {
            if !entry.matches(file) && benchmark.source().is_text() {
                file.tidy_text()?;
            }
            file.verified |= entry.matches(file);
            if let Some(other) = self.manifest.name_of(file).filter(|_| !file.verified) {
                return Err(file.malformed(format!("it is a copy of {other}")));
            }
        }
        Ok(files)
    }

    fn one_by_one(&self, benchmark: Benchmark) -> Result<Vec<Content>> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for entry in self.manifest.files(benchmark) {
            match self.find(benchmark, entry, missing.is_empty())? {
                Ok(content) => found.push(content),
                Err(file) => missing.push(file),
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

    /// `absent` is a file that the data folder does not hold unpacked.
    fn out_of_archive(
        &self,
        benchmark: Benchmark,
        entry: &FileEntry,
        absent: &FileEntry,
    ) -> Result<Vec<Content>> {
        let members = self.manifest.files(benchmark);
        let packed = self.find(benchmark, entry, true)?.map_err(|mut file| {
            if (members.iter()).any(|member| self.in_data_dir(benchmark, member).is_some()) {
                file.reason += &format!("; the unpacked files lack {}", absent.name);
            }
            Error::Missing {
                benchmark: benchmark.name(),
                files: vec![file],
            }
        })?;
        let verified = entry.matches(&packed);
        let mut files = archive::extract(&packed, members)?;
        files.iter_mut().for_each(|file| file.verified = verified);
        Ok(files)
    }

    /// `worth_trying` is false once a file of the set has failed, which spares more time-outs.
    fn find(&self, benchmark: Benchmark, entry: &FileEntry, worth_trying: bool) -> Result<Found> {
        let limit = entry.max_bytes.max(MAX_BYTES);
        if let Some(path) = self.in_data_dir(benchmark, entry) {
            return Content::read(&path, limit).map(Ok);
        }
        let missing = |reason: &str, damaged: Option<&Path>| {
            Ok(Err(MissingFile {
                path: self.advised_path(benchmark, entry),
                urls: entry.urls.clone(),
                reason: match damaged {
                    Some(path) => format!("{} is damaged, and {reason}", path.display()),
                    None => reason.to_owned(),
                },
                damaged: damaged.is_some(),
            }))
        };
        let Some(path) = self.cache_path(benchmark, entry) else {
            return missing("there is no cache folder; set GENBOOST_CACHE", None);
        };
        let cached = || (Content::read(&path, limit).ok()).filter(|file| entry.matches(file));
        let existed = path.exists();
        if let Some(content) = cached() {
            return Ok(Ok(content));
        }
        let damaged = existed.then_some(&*path);
        if let Some(obstacle) = self.obstacle(entry, worth_trying) {
            return missing(obstacle, damaged);
        }

        let dir = path.parent().unwrap_or(&path);
        let unwritable = |cause| Error::Io {
            action: "write to the cache (GENBOOST_CACHE moves it) at",
            path: dir.to_owned(),
            cause,
        };
        let _lock = lock(dir).map_err(unwritable)?;
        if let Some(content) = cached() {
            return Ok(Ok(content));
        }
        match download::from_mirrors(entry, &path, self.timeout, &*self.observer) {
            Ok(download) => {
                write_atomically(&path, &[&download.packed]).map_err(unwritable)?;
                Ok(Ok(download.content))
            }
            Err(reason) => missing(&reason, damaged),
        }
    }

    fn in_data_dir(&self, benchmark: Benchmark, entry: &FileEntry) -> Option<PathBuf> {
        // A folder that may not be entered is an error to report, not an absent file.
        (self.data_paths(benchmark, entry)).find(|path| path.try_exists().unwrap_or(true))
    }

    fn obstacle(&self, entry: &FileEntry, worth_trying: bool) -> Option<&'static str> {
        if entry.urls.is_empty() {
            Some("it has no address to download from")
        } else if self.offline.is_some() {
            self.offline
        } else if !worth_trying {
            Some("not tried after that failure")
        } else {
            None
        }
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
