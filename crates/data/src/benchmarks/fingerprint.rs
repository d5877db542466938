//! What tells one copy of a benchmark's data from another.

use super::content::{Content, sha256};
use super::registry::Source;
use super::{Benchmark, Store};

/// Identifies a benchmark's data, whatever sample is drawn from it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fingerprint {
    /// SHA-256 in hexadecimal: of the unpacked file, or of a generator's name and version. For
    /// several files, or a split that is drawn, it is of their joined digests and the draw.
    pub checksum: String,
    /// False if a file in the data folder differs from the manifest. Scores on it do not
    /// compare with published ones.
    pub matches_manifest: bool,
    /// False if a file was not confirmed by a checksum. Where only an archive's checksum is
    /// published, its unpacked files match the manifest by their number of rows alone.
    pub verified: bool,
}

impl Store {
    pub(super) fn identify(&self, benchmark: Benchmark, files: &[Content]) -> Fingerprint {
        let digests: String = files.iter().map(|file| file.sha256.as_str()).collect();
        let mut pairs = files.iter().zip(self.manifest.files(benchmark));
        let draw = match benchmark.source() {
            Source::Table(table) => table.draw(),
            _ => None,
        };
        Fingerprint {
            checksum: match (files, draw) {
                ([_], None) => digests,
                (_, draw) => sha256((digests + &draw.unwrap_or_default()).as_bytes()),
            },
            matches_manifest: pairs
                .all(|(file, entry)| file.verified || entry.has_the_lines_of(file)),
            verified: files.iter().all(|file| file.verified),
        }
    }
}

pub(super) fn generated(identity: &str) -> Fingerprint {
    Fingerprint {
        checksum: sha256(identity.as_bytes()),
        matches_manifest: true,
        verified: true,
    }
}
