//! Lists folders in a fixed order, following links but never in a circle.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::errors::unreadable;
use crate::Result;

/// What file managers and archivers leave behind, besides names that start with a dot.
const CLUTTER: [&str; 4] = ["Thumbs.db", "desktop.ini", "__MACOSX", "@eaDir"];

/// Visible entries, each list sorted by path.
#[derive(Default)]
pub(super) struct Listing {
    pub images: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

impl Listing {
    /// One folder's own entries, without links that lead back to it or above it.
    pub fn of(dir: &Path) -> Result<Self> {
        let entries = fs::read_dir(dir).map_err(unreadable(dir))?;
        let paths: io::Result<Vec<_>> = entries.map(|entry| Ok(entry?.path())).collect();
        let mut paths = paths.map_err(unreadable(dir))?;
        paths.retain(|path| !is_hidden(path));
        paths.sort();

        let (here, mut listing) = (resolve(dir)?, Self::default());
        for path in paths {
            let is_image = is_image(&path);
            match path.metadata() {
                Ok(kind) if kind.is_dir() => {
                    if !here.starts_with(resolve(&path)?) {
                        listing.folders.push(path);
                    }
                }
                Ok(kind) if kind.is_file() && is_image => listing.images.push(path),
                Err(cause) if is_image => return Err(unreadable(&path)(cause)),
                _ => listing.others.push(path),
            }
        }
        Ok(listing)
    }

    /// The files at any depth of `dir`. No folder is entered twice, and none that holds `root`.
    pub fn of_tree(dir: &Path, root: &Path) -> Result<Self> {
        let root = resolve(root)?;
        let mut seen: HashSet<PathBuf> = root.ancestors().map(Path::to_owned).collect();
        seen.insert(resolve(dir)?);
        let (mut waiting, mut tree) = (vec![dir.to_owned()], Self::default());
        while let Some(dir) = waiting.pop() {
            let listing = Self::of(&dir)?;
            tree.images.extend(listing.images);
            tree.others.extend(listing.others);
            for folder in listing.folders {
                if seen.insert(resolve(&folder)?) {
                    waiting.push(folder);
                }
            }
        }
        tree.images.sort();
        tree.others.sort();
        Ok(tree)
    }
}

fn resolve(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(unreadable(path))
}

pub(super) fn is_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (["png", "jpg", "jpeg", "jpe", "jfif"].iter()).any(|e| extension.eq_ignore_ascii_case(e))
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
        || (CLUTTER.iter()).any(|clutter| name.eq_ignore_ascii_case(clutter))
}
