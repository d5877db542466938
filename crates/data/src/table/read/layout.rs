//! Which kind of text a file is, and all else that its start decides.

use super::reader::{Expected, Reader};
use super::text::Text;
use super::{arff, delimited, libsvm};
use crate::table::error::Result;
use crate::table::options::ReadOptions;

#[derive(Clone)]
pub(super) enum Layout {
    Arff,
    Libsvm { from_zero: bool },
    Delimited(delimited::Layout),
}

impl Layout {
    pub fn of(sample: &[u8], options: &ReadOptions, expected: Option<Expected>) -> Result<Self> {
        let was_libsvm = expected.is_some_and(|expected| expected.libsvm);
        Ok(if arff::is_arff(sample) {
            Self::Arff
        } else if options.delimiter.is_none() && libsvm::is_libsvm(sample).unwrap_or(was_libsvm) {
            let from_zero = libsvm::has_index_zero(sample);
            Self::Libsvm { from_zero }
        } else {
            Self::Delimited(delimited::Layout::of(sample, options, expected)?)
        })
    }

    /// Whether both give each row the same cells. LIBSVM's index 0 is watched for as rows are typed.
    pub fn reads_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Arff, Self::Arff) | (Self::Libsvm { .. }, Self::Libsvm { .. }) => true,
            (Self::Delimited(own), Self::Delimited(other)) => own.reads_as(other),
            _ => false,
        }
    }

    pub fn open(self, text: Text) -> Result<Reader> {
        match self {
            Self::Arff => arff::open(text),
            Self::Libsvm { from_zero } => libsvm::open(text, from_zero),
            Self::Delimited(layout) => delimited::open(text, layout),
        }
    }
}
