//! A file's unpacked bytes and their checksum.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// The most that a local file may hold, packed or unpacked, unless the manifest allows it more.
pub(super) const MAX_BYTES: u64 = 512 << 20;

pub(super) struct Content {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub sha256: String,
    /// Whether its checksum, or its archive's, has been found to be the publisher's.
    pub verified: bool,
}

impl Content {
    pub fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self {
            path,
            sha256: sha256(&bytes),
            bytes,
            verified: false,
        }
    }

    pub fn read(path: &Path, limit: u64) -> Result<Self> {
        let unreadable = |cause| Error::Io {
            action: "read",
            path: path.to_owned(),
            cause,
        };
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > limit {
            return Err(unreadable(too_large(limit)));
        }
        let packed = read_at_most(file, limit).map_err(unreadable)?;
        Self::unpack(path, &packed, limit).map_err(|cause| Error::Malformed {
            path: path.to_owned(),
            reason: format!("it does not unpack: {cause}"),
        })
    }

    /// Unpacks bytes as the extension of `path` says. An archive of several files stays packed.
    pub fn unpack(path: &Path, packed: &[u8], limit: u64) -> io::Result<Self> {
        let bytes = match path.extension().and_then(|extension| extension.to_str()) {
            Some("gz") if !path.to_string_lossy().ends_with(".tar.gz") => {
                read_at_most(MultiGzDecoder::new(packed), limit)
            }
            Some("Z") => read_at_most(lzw_z::Decoder::new(packed), limit),
            _ => read_at_most(packed, limit),
        }?;
        Ok(Self::new(path.to_owned(), bytes))
    }

    /// Undoes what saving in an editor does to text: a byte-order mark, CRLF and blank lines
    /// at the end. The rows are the same, so the checksum should be too.
    pub fn tidy_text(&mut self) -> Result<()> {
        let text = self.text()?.trim_start_matches('\u{feff}').trim_end();
        self.bytes = (text.replace("\r\n", "\n") + "\n").into_bytes();
        self.sha256 = sha256(&self.bytes);
        Ok(())
    }

    pub fn text(&self) -> Result<&str> {
        str::from_utf8(&self.bytes).map_err(|_| self.malformed("it is not UTF-8 text"))
    }

    pub fn malformed(&self, reason: impl Into<String>) -> Error {
        Error::Malformed {
            path: self.path.clone(),
            reason: reason.into(),
        }
    }
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(super) fn too_large(limit: u64) -> io::Error {
    let message = format!("it is larger than the limit of {limit} bytes");
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

pub(super) fn read_at_most(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = reader.take(limit.saturating_add(1));
    if reader.read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}
