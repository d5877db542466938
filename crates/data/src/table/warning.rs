//! What was left out or assumed while a table was read or typed.

use std::fmt;

use genboost_learn::words::{count, list};
use serde::Serialize;

use super::error::Place;

/// Something that a user should hear of, but that does not stop the work.
///
/// The format `{:#}` quotes no cell of a feature, for text that will be passed on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "warning", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Warning {
    /// The first row holds numbers, yet was taken as the header.
    HeaderGuessed { row: usize },
    /// Rows of nothing but delimiters were skipped at the end of the file.
    BlankRows { rows: usize },
    /// Such rows within the file were read as rows of missing values.
    EmptyRows { rows: usize, first_row: usize },
    /// A workbook has more sheets than the one that was read.
    OtherSheets { read: String, others: Vec<String> },
    /// Columns of lists, structs or other types without a place in a table were dropped.
    OtherTypes { columns: Vec<String> },
    /// Labels that often mark a missing value were taken as classes.
    MarkerLabels { labels: Vec<String> },
    /// Columns in which one number has several spellings, or long numbers lie close, hold codes.
    CodeColumns { columns: Vec<String> },
    /// Columns were matched by their order, for want of names on one side.
    MatchedByPosition,
    /// A LIBSVM file without an index 0 was matched to the columns of another format.
    IndicesFromOne,
    /// Rows without a label were left out.
    EmptyLabels { rows: usize, first: Place },
    /// Two spellings of one number, truth value or word were taken as one class.
    MergedLabels { kept: String, merged: String },
    /// Two classes differ only in case, spacing or a last full stop.
    SimilarLabels { first: String, second: String },
    /// Columns that number the rows were dropped.
    IdColumns { columns: Vec<String> },
    /// Columns of text that hardly ever repeats were dropped.
    TextColumns { columns: Vec<String> },
    /// A few words among numbers or dates were treated as missing.
    StrayWords { cells: usize, first: Place },
    /// A column of mostly numbers or dates has too many words to be read as such.
    MixedColumn { words: usize, first: Place },
    /// Infinite values were treated as missing.
    Infinite { cells: usize, first: Place },
}

impl Warning {
    /// Whether it counts rows with every cell empty, which is known only as a file is read.
    pub(super) fn counts_blank_rows(&self) -> bool {
        matches!(self, Self::BlankRows { .. } | Self::EmptyRows { .. })
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let discreet = f.alternate();
        let at = |place: &Place| match discreet {
            true => format!("{place:#}"),
            false => place.to_string(),
        };
        match self {
            Self::HeaderGuessed { row } => write!(
                f,
                "row {row} holds numbers but was taken as the header; give --no-header if it is data"
            ),
            Self::BlankRows { rows } => {
                write!(
                    f,
                    "skipped {} with every cell empty at the end of the file",
                    count(*rows, "row")
                )
            }
            Self::EmptyRows { rows, first_row } => write!(
                f,
                "read {} with every cell empty as missing values, starting with row {first_row}",
                count(*rows, "row")
            ),
            Self::OtherSheets { read, others } => write!(
                f,
                "read the sheet {read:?}, and not {}; --sheet chooses one",
                list(others)
            ),
            Self::OtherTypes { columns } => write!(
                f,
                "left out as lists, or other types that are not read: {}",
                list(columns)
            ),
            Self::MarkerLabels { labels } => write!(
                f,
                "took {} as a class, since the target holds words; --missing names a label that stands for none",
                list(labels)
            ),
            Self::CodeColumns { columns } => write!(
                f,
                "read as codes, as they hold spellings that would merge as numbers: {}; --numeric reads a column by value",
                list(columns)
            ),
            Self::MatchedByPosition => write!(
                f,
                "columns were matched by position, as only one of this table and the training table has a header"
            ),
            Self::IndicesFromOne => write!(
                f,
                "LIBSVM index 1 was taken as the first feature of the training table"
            ),
            Self::EmptyLabels { rows, first } => write!(
                f,
                "left out {} without a label, starting with {first}",
                count(*rows, "row"),
                first = at(first)
            ),
            Self::MergedLabels { kept, merged } => write!(
                f,
                "the labels {kept:?} and {merged:?} were taken as one class"
            ),
            Self::SimilarLabels { first, second } => write!(
                f,
                "the labels {first:?} and {second:?} look alike, but are two classes"
            ),
            Self::IdColumns { columns } => write!(
                f,
                "left out as ids: {}; --numeric keeps a column",
                list(columns)
            ),
            Self::TextColumns { columns } => write!(
                f,
                "left out as ids, as few rows share a value: {}; --categorical or --text keeps a column",
                list(columns)
            ),
            Self::StrayWords { cells, first } => write!(
                f,
                "treated {} among numbers or dates as missing, starting with {first}; --categorical reads a column as categories",
                count(*cells, "word"),
                first = at(first)
            ),
            Self::MixedColumn { words, first } => write!(
                f,
                "a column was read as text, as it has {} among its numbers or dates, starting with {first}; --numeric treats words as missing",
                count(*words, "word"),
                first = at(first)
            ),
            Self::Infinite { cells, first } => write!(
                f,
                "treated {} as missing, starting with {first}",
                count(*cells, "infinite value"),
                first = at(first)
            ),
        }
    }
}
