//! What can go wrong between a file and its arrays.

use std::fmt;
use std::io;
use std::path::PathBuf;

use crate::ImageShape;

/// The result of this crate's fallible functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error from this crate. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Files of a benchmark are not on this machine and could not be downloaded.
    #[error("no data for {benchmark}:{}", lines(files))]
    Missing {
        /// The benchmark's name.
        benchmark: &'static str,
        /// Each file that is absent, and what to do about it.
        files: Vec<MissingFile>,
    },
    /// A file is cut short or is not in its format.
    #[error("{} is damaged or in another format: {reason}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// A folder of images is laid out wrongly, or an image is past a limit.
    #[error("cannot use {}: {reason}", path.display())]
    Unusable {
        /// The file or folder.
        path: PathBuf,
        /// What to change.
        reason: String,
    },
    /// Images cannot be read in this shape.
    #[error(
        "cannot read images {} high and {} wide in {} channels: {reason}",
        shape.height, shape.width, shape.channels
    )]
    WorkingShape {
        /// The shape asked for.
        shape: ImageShape,
        /// The rule that it breaks.
        reason: String,
    },
    /// A manifest breaks its format.
    #[error("invalid data manifest: {0}")]
    Manifest(String),
    /// No benchmark has this name.
    #[error("unknown data set {name:?}; the data sets are {}", known.join(", "))]
    UnknownBenchmark {
        /// The name asked for.
        name: String,
        /// The names that exist.
        known: Vec<&'static str>,
    },
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, got {got}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// The right count.
        expected: usize,
        /// The count given.
        got: usize,
    },
    /// Rows could not be scaled.
    #[error(transparent)]
    Scaling(#[from] genboost_learn::Error),
    /// A hold-out's share is not strictly between 0 and 1.
    #[error("the hold-out fraction is {0}; it must be above 0 and below 1")]
    Fraction(f64),
    /// No row can be held out without taking a class away from training.
    #[error("cannot hold out any of {rows} rows: no class has a second row")]
    TooFewRows {
        /// How many rows there are.
        rows: usize,
    },
}

/// A file that a benchmark needs. It displays as an instruction to the user.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingFile {
    /// Where to put the file. It is relative to `GENBOOST_DATA` if the store has no data folder.
    pub path: PathBuf,
    /// Where it is published, if anywhere.
    pub urls: Vec<String>,
    /// Why it was not downloaded.
    pub reason: String,
    /// Whether the cache holds a copy that fails its checksum.
    pub damaged: bool,
}

impl fmt::Display for MissingFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.urls.first() {
            Some(url)
                if url.ends_with(".zip")
                    && self.path.extension().is_none_or(|end| end != "zip") =>
            {
                write!(f, "unzip {url} to get ")?
            }
            Some(url) => write!(f, "save {url} as ")?,
            None => write!(f, "put the file at ")?,
        }
        if self.path.is_absolute() {
            write!(f, "{}", self.path.display())?;
        } else {
            write!(f, "DIR/{} and set GENBOOST_DATA=DIR", self.path.display())?;
        }
        write!(f, " ({})", self.reason)
    }
}

fn lines(files: &[MissingFile]) -> String {
    files.iter().map(|file| format!("\n  {file}")).collect()
}
