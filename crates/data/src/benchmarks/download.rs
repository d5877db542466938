//! Fetches one file from its mirrors. It gets its name in the cache only once it is verified.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::archive;
use super::content::{Content, sha256};
use super::manifest::FileEntry;
use super::transfer::Transfer;

/// A step of a download, for [`Store::with_observer`](super::Store::with_observer).
///
/// Each `Started` is followed by any number of `Progress`, then `Finished` or `Failed`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DownloadEvent<'a> {
    /// A mirror is about to be tried.
    Started {
        /// The file's name.
        file: &'a str,
        /// The mirror's address.
        url: &'a str,
    },
    /// More bytes have arrived.
    Progress {
        /// Bytes so far.
        received: u64,
        /// Bytes in all, if the server said.
        total: Option<u64>,
    },
    /// The mirror failed. The next one is tried, if there is one.
    Failed {
        /// The mirror's address.
        url: &'a str,
        /// What went wrong.
        reason: &'a str,
    },
    /// The file has arrived and matches its checksum.
    Finished,
}

pub(super) type Observer = dyn Fn(DownloadEvent<'_>) + Send + Sync;

/// A verified download.
pub(super) struct Download {
    pub packed: Vec<u8>,
    pub content: Content,
}

/// Tries each mirror for the file that belongs at `path`. The error says how each one failed.
pub(super) fn from_mirrors(
    entry: &FileEntry,
    path: &Path,
    timeout: Duration,
    observer: &Observer,
) -> Result<Download, String> {
    let mut failures = Vec::new();
    for url in &entry.urls {
        let file = entry.served_name();
        observer(DownloadEvent::Started { file, url });
        let part = part_path(path, url);
        let transfer = Transfer {
            url,
            part: &part,
            limit: entry.max_bytes,
            timeout,
            on_progress: &|received, total| observer(DownloadEvent::Progress { received, total }),
        };
        match receive(&transfer, entry, path) {
            Ok(download) => {
                (entry.urls.iter()).for_each(|url| drop(fs::remove_file(part_path(path, url))));
                observer(DownloadEvent::Finished);
                return Ok(download);
            }
            Err(error) => {
                let reason = &error.to_string();
                observer(DownloadEvent::Failed { url, reason });
                failures.push(format!("{url}: {reason}"));
            }
        }
    }
    Err(format!("the download failed: {}", failures.join("; ")))
}

/// Mirrors may pack a file differently, so each has a part of its own.
fn part_path(path: &Path, url: &str) -> PathBuf {
    path.with_added_extension(format!("{}.part", &sha256(url.as_bytes())[..8]))
}

fn receive(transfer: &Transfer, entry: &FileEntry, path: &Path) -> io::Result<Download> {
    let resumed = transfer.part.exists();
    if let Err(error) = transfer.complete() {
        if fs::metadata(transfer.part).is_ok_and(|part| part.len() == 0) {
            fs::remove_file(transfer.part)?;
        }
        return Err(error);
    }
    let mut packed = fs::read(transfer.part)?;
    fs::remove_file(transfer.part)?;
    let is_zipped = transfer.url.ends_with(".zip") && !entry.served_name().ends_with(".zip");
    let checked = || {
        if is_zipped {
            packed = archive::zip_member(&packed, entry)?;
        }
        verify(packed, entry, path)
    };
    match checked() {
        // What an earlier process left may have been the fault.
        Err(_) if resumed => receive(transfer, entry, path),
        outcome => outcome,
    }
}

fn verify(packed: Vec<u8>, entry: &FileEntry, path: &Path) -> io::Result<Download> {
    let compare = |expected: &str, got: &str| {
        if expected == got {
            return Ok(());
        }
        let message = format!("wrong checksum: expected {expected}, got {got}");
        Err(io::Error::other(message))
    };
    // The .Z decoder cannot be stopped at a size, so it only ever sees the publisher's bytes.
    if let Some(expected) = &entry.served_sha256 {
        compare(expected, &sha256(&packed))?;
    }
    let content = Content::unpack(path, &packed, entry.max_bytes)?;
    let (expected, got) = entry.digests(&content).unwrap_or(("none", String::new()));
    compare(expected, &got)?;
    Ok(Download { packed, content })
}
