//! Takes a benchmark's files out of its `.zip` or `.tar.gz`, in memory. Nothing is written, so
//! the paths inside an archive can do no harm.

use std::io::{self, Cursor, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::content::{Content, read_at_most};
use super::manifest::FileEntry;
use crate::Result;

/// The files that `wanted` lists, in its order, from whichever folder of the archive holds them.
pub(super) fn extract(archive: &Content, wanted: &[FileEntry]) -> Result<Vec<Content>> {
    let mut members = Members {
        wanted,
        found: vec![None; wanted.len()],
    };
    let bytes = &archive.bytes[..];
    match archive.path.extension().and_then(|text| text.to_str()) {
        Some("zip") => members.search_zip(bytes),
        Some("gz") => members.search_tar(MultiGzDecoder::new(bytes)),
        _ => members.search_tar(bytes),
    }
    .map_err(|cause| archive.malformed(format!("it does not unpack: {cause}")))?;

    let content = |(entry, bytes): (&FileEntry, Option<Vec<u8>>)| match bytes {
        Some(bytes) => Ok(Content::new(archive.path.join(&entry.name), bytes)),
        None => Err(archive.malformed(format!("it does not hold {}", entry.name))),
    };
    wanted.iter().zip(members.found).map(content).collect()
}

/// One file, packed as it is served by itself, out of a `.zip` that a mirror serves in its place.
pub(super) fn zip_member(zip: &[u8], entry: &FileEntry) -> io::Result<Vec<u8>> {
    let mut served = entry.clone();
    served.name = entry.served_name().to_owned();
    let mut members = Members {
        wanted: std::slice::from_ref(&served),
        found: vec![None],
    };
    members.search_zip(zip)?;
    let absent = || io::Error::other(format!("it does not hold {}", served.name));
    members.found.remove(0).ok_or_else(absent)
}

struct Members<'a> {
    wanted: &'a [FileEntry],
    found: Vec<Option<Vec<u8>>>,
}

impl Members<'_> {
    fn search_zip(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..zip.len() {
            let member = zip.by_index(index)?;
            let name = member.name()?.into_owned();
            self.offer(Path::new(&name), member)?;
        }
        Ok(())
    }

    fn search_tar(&mut self, reader: impl Read) -> io::Result<()> {
        // Bounds the members that are skipped and the long names too, which `tar` reads whole.
        let limit = (self.wanted.iter()).fold(1 << 20, |sum: u64, entry| {
            sum.saturating_add(entry.max_bytes)
        });
        let mut tar = tar::Archive::new(reader.take(limit));
        for member in tar.entries()? {
            let member = member?;
            let name = member.path()?.into_owned();
            self.offer(&name, member)?;
        }
        // gzip's own checksum comes last.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
    }

    fn offer(&mut self, path: &Path, member: impl Read) -> io::Result<()> {
        let mut slots = self.wanted.iter().zip(&mut self.found);
        match slots.find(|(entry, _)| path.ends_with(entry.base_name())) {
            Some((entry, Some(_))) => {
                Err(io::Error::other(format!("it holds {} twice", entry.name)))
            }
            Some((entry, slot)) => {
                *slot = Some(read_at_most(member, entry.max_bytes)?);
                Ok(())
            }
            None => Ok(()),
        }
    }
}
