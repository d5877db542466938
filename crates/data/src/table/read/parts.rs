//! A table that is a folder of part files. A subfolder named `key=value` adds a column.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::reader::{Expected, Reader, Rows};
use crate::split_names::split_of;
use crate::table::contents::Table;
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;

/// What Hive, and Spark after it, call the folder of a missing value.
const MISSING: &str = "__HIVE_DEFAULT_PARTITION__";
/// Partitions nest far less deeply, but a link may lead in a circle.
const MAX_DEPTH: usize = 16;

struct Parts {
    folder: PathBuf,
    /// The files that are left, the open one first.
    files: VecDeque<PathBuf>,
    open: Option<Reader>,
    /// With the first file's header and delimiter, which the others must share.
    options: ReadOptions,
    done: usize,
}

pub(super) fn list_parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if !collect(folder, 0, &mut files)? {
        return Ok(Vec::new());
    }
    // Joining a training file with a test file would be a leak.
    let one_split = files
        .iter()
        .all(|file| split_of(file) == split_of(&files[0]));
    files.retain(|_| one_split);
    files.sort_by_cached_key(|file| {
        (
            file.parent().map(Path::to_owned),
            file.as_os_str().len(),
            file.clone(),
        )
    });
    Ok(files)
}

/// Adds the files below `folder`, and tells whether it holds nothing but parts.
fn collect(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(['.', '_']) {
            continue;
        }
        let is_numbered = name.contains(|c: char| c.is_ascii_digit());
        let is_part =
            name.starts_with("part-") || name.ends_with(".parquet") || name.ends_with(".part");
        let is_image = [".png", ".jpg", ".jpeg"]
            .iter()
            .any(|end| name.to_lowercase().ends_with(end));
        if path.is_dir() {
            if !name.contains('=') || depth == MAX_DEPTH || !collect(&path, depth + 1, files)? {
                return Ok(false);
            }
        } else if is_part && is_numbered && !is_image {
            files.push(path);
        } else if is_part || is_image {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn open(
    folder: &Path,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    let files = list_parts(folder)?;
    if files.is_empty() {
        return Err(Error::NoParts);
    }
    let mut parts = Parts {
        folder: folder.to_owned(),
        files: files.into(),
        open: None,
        options: options.clone(),
        done: 0,
    };
    let count = parts.files.len();
    parts.open_next(expected)?;
    let first = &parts.open.as_ref().ok_or(Error::Empty)?.table;
    let keys = parts.partition().into_iter().map(|(key, _)| key);
    let mut table = Table::new(
        first.names.iter().cloned().chain(keys).collect(),
        first.description.clone(),
    )?;
    (table.index_columns, table.warnings) = (first.index_columns, first.warnings.clone());
    (table.description.files, table.room.memory) = (count, options.memory);
    table.options = options.clone();
    parts.options.header = Some(table.description.header);
    parts.options.delimiter = table.description.delimiter;
    Ok(Reader {
        rows: Box::new(parts),
        table,
    })
}

impl Parts {
    /// Opens the first file that is not empty, as Spark leaves some.
    fn open_next(&mut self, expected: Option<Expected>) -> Result<()> {
        self.open = None;
        while let Some(path) = self.files.front() {
            let file = File::open(path).map_err(Error::from);
            match file.and_then(|file| super::detect::from_file(file, &self.options, expected)) {
                Err(Error::Empty) => self.files.pop_front(),
                Err(cause) => return Err(self.in_file(cause)),
                Ok(reader) => {
                    self.open = Some(reader);
                    break;
                }
            };
        }
        Ok(())
    }

    fn in_file(&self, cause: Error) -> Error {
        let file = self.files.front().cloned().unwrap_or_default();
        Error::Part {
            file,
            cause: cause.into(),
        }
    }

    /// The keys and values in the open file's path.
    fn partition(&self) -> Vec<(String, String)> {
        let below = self
            .files
            .front()
            .and_then(|file| file.parent()?.strip_prefix(&self.folder).ok());
        let decoded = |text: &str| {
            percent_decode_str(text)
                .decode_utf8_lossy()
                .replace(MISSING, "")
        };
        let pairs = below
            .into_iter()
            .flatten()
            .filter_map(|name| name.to_str()?.split_once('='));
        pairs
            .map(|(key, value)| (decoded(key), decoded(value)))
            .collect()
    }
}

impl Rows for Parts {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        while table.rows() < rows
            && let Some(mut reader) = self.open.take()
        {
            (reader.advance(rows - table.rows())).map_err(|cause| self.in_file(cause))?;
            let (part, partition) = (&reader.table, self.partition());
            if part.rows() == 0 {
                let skipped = part
                    .warnings
                    .iter()
                    .filter(|warning| warning.counts_blank_rows());
                table.warnings.extend(skipped.cloned());
                self.files.pop_front();
                self.open_next(None)?;
                continue;
            }
            let got = part
                .names
                .iter()
                .chain(partition.iter().map(|(key, _)| key));
            if !got.clone().eq(&table.names) {
                let (expected, got) = (table.names.clone(), got.cloned().collect());
                return Err(self.in_file(Error::PartColumns { expected, got }));
            }
            let (own, added) = table.columns.split_at_mut(part.columns.len());
            own.iter_mut()
                .zip(&part.columns)
                .for_each(|(all, more)| all.extend(more));
            for (column, (_, value)) in added.iter_mut().zip(&partition) {
                (0..part.rows()).for_each(|_| column.push_text(value.trim()));
            }
            table.text_bytes += part.text_bytes;
            for _ in 0..part.rows() {
                self.done += 1;
                table.add_row(self.done, 0)?;
            }
            self.open = Some(reader);
        }
        Ok(())
    }
}
