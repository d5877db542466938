//! Fetches one file from its mirrors. It stays in memory until it is verified, so the cache
//! never holds a partial or wrong download.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy};

use super::content::{Content, sha256, too_large};
use super::manifest::FileEntry;

/// Ends a transfer that trickles on without ever falling silent.
const LONGEST_TRANSFER: Duration = Duration::from_secs(60 * 60);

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
        match receive(url, entry.max_bytes, timeout, observer)
            .and_then(|packed| verify(packed, entry, path))
        {
            Ok(download) => {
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

fn receive(url: &str, limit: u64, timeout: Duration, observer: &Observer) -> io::Result<Vec<u8>> {
    let response = agent(url, timeout).get(url).call();
    let body = response.map_err(ureq::Error::into_io)?.into_body();
    let total = body.content_length();
    if total.is_some_and(|total| total > limit) {
        return Err(too_large(limit));
    }
    let mut reader = body.into_reader();
    let mut packed = Vec::new();
    while reader.by_ref().take(1 << 16).read_to_end(&mut packed)? > 0 {
        let received = packed.len() as u64;
        if received > limit {
            return Err(too_large(limit));
        }
        observer(DownloadEvent::Progress { received, total });
    }
    Ok(packed)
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

fn agent(url: &str, timeout: Duration) -> Agent {
    // ring needs no build tool beyond a C compiler. It is deprecated for lacking post-quantum
    // key exchange, which public files with known checksums can do without.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
    // A proxy cannot reach a mirror on this machine.
    let local = url
        .parse::<ureq::http::Uri>()
        .is_ok_and(|uri| matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")));
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(Proxy::try_from_env().filter(|_| !local))
        .user_agent(concat!("genboost/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(timeout))
        .timeout_connect(Some(timeout))
        .timeout_per_read(Some(timeout))
        .timeout_per_write(Some(timeout))
        .timeout_global(Some(LONGEST_TRANSFER))
        .build()
        .new_agent()
}
