//! From bytes to a [`Table`], whole or a chunk at a time.

mod arff;
mod delimited;
mod detect;
mod dialect;
mod frame;
mod gzip;
mod header;
mod layout;
mod libsvm;
mod lines;
mod live;
mod numpy;
mod parquet;
mod parts;
mod pipe;
mod quoting;
mod reader;
mod records;
mod segments;
mod sparse;
mod start;
mod text;
mod workbook;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use polars::frame::DataFrame;

pub(super) use detect::{from_input, from_pipe};
pub(super) use reader::{Expected, Reader};

use super::contents::Table;
use super::error::Result;
use super::options::ReadOptions;

impl Table {
    /// Reads delimited text, LIBSVM, ARFF, Parquet, a workbook or a NumPy array, gzipped or not.
    /// The content tells which. A folder of [parts](Table::parts) is one table.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        from_path(path.as_ref(), options, None)?.all()
    }

    /// The files of a table that was saved as a folder, as Spark, Dask and Arrow do, in order.
    /// Any other folder has none.
    pub fn parts(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        parts::list_parts(folder.as_ref())
    }

    /// As [`Table::read`], from a pipe or from bytes.
    pub fn from_reader(input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self> {
        from_input(Box::new(input), options, None)?.all()
    }

    /// Copies a polars frame. Its text is interpreted as a file's would be.
    pub fn from_frame(frame: &DataFrame) -> Result<Self> {
        let mut table = frame::copy_frame(frame)?;
        table.learn_notation();
        Ok(table)
    }
}

pub(super) fn from_path(
    path: &Path,
    options: &ReadOptions,
    expected: Option<Expected>,
) -> Result<Reader> {
    match path.is_dir() {
        true => parts::open(path, options, expected),
        false => detect::from_file(File::open(path)?, options, expected),
    }
}
