//! Why a table cannot be read or typed.

use std::fmt;
use std::path::PathBuf;

use genboost_learn::words::list;
use serde::Serialize;

/// The result of reading or typing a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One cell, as a user would find it. The format `{:#}` leaves out what it holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The line of a text file, or the row of any other table, counted from 1.
    pub row: usize,
    /// The column's name.
    pub column: String,
    /// The start of what the cell holds.
    pub value: String,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            write!(f, "{:?} in ", self.value)?;
        }
        write!(f, "row {}, column {:?}", self.row, self.column)
    }
}

/// Why a table cannot be read or typed. Rows of text files are given by their line number.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    #[error("the file is {found}; save the table as CSV or Parquet")]
    Unsupported { found: &'static str },
    #[error(
        "cannot read the Parquet file, which may be cut short, be damaged or have a rare column type: {reason}"
    )]
    Parquet { reason: String },
    #[error("column {column:?} has the type {found}; drop it, or cast it to numbers or text")]
    ColumnType { column: String, found: String },
    #[error("cannot read the workbook, which may be cut short, damaged or encrypted: {reason}")]
    Workbook { reason: String },
    #[error("there is no sheet {name:?}; the sheets are {}", list(known))]
    NoSuchSheet { name: String, known: Vec<String> },
    #[error("cannot read the NumPy file: {reason}")]
    Numpy { reason: String },
    #[error("row {row} is not valid ARFF: {reason}")]
    Arff { row: usize, reason: String },
    #[error("in {}: {cause}", file.display())]
    Part { file: PathBuf, cause: Box<Error> },
    #[error(
        "its columns are {}, and the first file's are {}",
        list(got),
        list(expected)
    )]
    PartColumns {
        expected: Vec<String>,
        got: Vec<String>,
    },
    #[error("the folder holds no parts of one table; name a file")]
    NoParts,
    #[error(
        "row {row} is not UTF-8 text; give its character set, as in --encoding windows-1252, or save it as \"CSV UTF-8\""
    )]
    NotUtf8 { row: usize },
    #[error(
        "there is no character set {name:?}; some are windows-1252, latin1, iso-8859-2, windows-1251, shift_jis, gbk and utf-16le"
    )]
    UnknownEncoding { name: String },
    #[error("the file is empty")]
    Empty,
    #[error("the table has a header but no rows")]
    NoRows,
    #[error("{value:?} cannot be the {option}, which is {rule}")]
    Option {
        option: &'static str,
        value: char,
        rule: &'static str,
    },
    #[error(
        "row {row} has a width of {got} where {expected} cells are expected, split at {delimiter:?}; \
         mend the row, quote cells that hold the delimiter, or give --delimiter"
    )]
    Ragged {
        row: usize,
        expected: usize,
        got: usize,
        delimiter: char,
    },
    #[error("the quote that opens in row {row}, column {column} is never closed")]
    OpenQuote { row: usize, column: usize },
    #[error(
        "the quote that opens in row {row}, column {column} is never closed in that row, and would swallow the next; remove it, or close it"
    )]
    StrayQuote { row: usize, column: usize },
    #[error("row {row} repeats the header; remove it")]
    RepeatedHeader { row: usize },
    #[error(
        "columns {first} and {second} are both named {name:?}; rename one, or give --no-header if the first row is data"
    )]
    DuplicateName {
        name: String,
        first: usize,
        second: usize,
    },
    #[error("row {row}: {entry:?} is not LIBSVM's `label index:value ...`, with each index once")]
    Libsvm { row: usize, entry: String },
    #[error(
        "the file has the LIBSVM index {index} and never {absent}, and training had the indices {first} to {last}, \
         so the two seem to count from different starts; number it as the training file, or, if it is, \
         write {absent}:0 in its first row"
    )]
    IndexBase {
        index: usize,
        absent: usize,
        first: usize,
        last: usize,
    },
    #[error(
        "the LIBSVM index 0 first occurs after rows that were read as counting from 1; write 0:0 in the first row"
    )]
    LateIndexZero,
    #[error(
        "{rows} rows by {columns} columns pass the limit of {limit} cells, zeros included, which is {} GB of numbers",
        limit / 250_000_000
    )]
    TooManyCells {
        rows: usize,
        columns: usize,
        limit: usize,
    },
    #[error(
        "the table would take more than the limit of {} MiB of memory; use fewer rows or columns",
        limit >> 20
    )]
    Memory { limit: u64 },
    #[error(
        "the file unpacks to more than the limit of {} MiB, which is over {} times its size; if that is right, give it as plain CSV",
        limit >> 20,
        super::limits::MAX_GROWTH
    )]
    Growth { limit: u64 },
    #[error("the table has more than the limit of {limit} {what}")]
    TooMany { what: &'static str, limit: usize },
    #[error(
        "row {row}, column {column} passes the limit of {limit} bytes for a {what}; is a quote left open?"
    )]
    TooLong {
        row: usize,
        column: usize,
        what: &'static str,
        limit: usize,
    },
    #[error("there is no column {name:?}; the columns are {}", list(known))]
    NoSuchColumn { name: String, known: Vec<String> },
    #[error("column {column:?} is given as both {first} and {second}")]
    TwoRoles {
        column: String,
        first: &'static str,
        second: &'static str,
    },
    #[error(
        "the table lacks columns that the model needs: {}; it has {}",
        list(missing),
        list(found)
    )]
    MissingColumns {
        missing: Vec<String>,
        found: Vec<String>,
    },
    #[error(
        "columns can only be matched by position, and the table has {got} where the model expects \
         {features} besides the target; add a header with the names {}",
        list(names)
    )]
    Width {
        got: usize,
        features: usize,
        names: Vec<String>,
    },
    #[error("expected {expected} values, one for each row, got {got}")]
    Length { expected: usize, got: usize },
    #[error(transparent)]
    Columns(#[from] genboost_learn::Error),
    #[error(
        "{0} may have a decimal mark or a thousands separator; give --decimal . or --decimal ,"
    )]
    AmbiguousNumber(Place),
    #[error("{0} may start with the day or the month; give --day-first or --month-first")]
    AmbiguousDate(Place),
    #[error(
        "{0} was answered before later rows showed another decimal mark; give --decimal . or --decimal ,"
    )]
    LateDecimalMark(Place),
    #[error(
        "{0} was answered before later rows showed another order of day and month; give --day-first or --month-first"
    )]
    LateDateOrder(Place),
    #[error(
        "the first rows were read before later ones showed another format, delimiter or header; \
         start with a line that names the model's columns, or give --delimiter, and --header or --no-header"
    )]
    LateLayout,
    #[error(
        "the rows from row {row} on have every cell empty and were answered, but at the end of a file such rows are skipped; \
         write NA in one of their cells"
    )]
    LateEnd { row: usize },
    #[error(
        "no cell of a column is a {expected}, as they were in training, starting with {place}; mend them, or name a word with --missing"
    )]
    WrongType {
        place: Place,
        expected: &'static str,
    },
    #[error("{0} is not a weight, which is a finite number of 0 or more")]
    Weight(Place),
    #[error("{0} is no date or number, so its row has no place in time")]
    Time(Place),
    #[error("every weight in column {column:?} is 0")]
    ZeroWeights { column: String },
    #[error(
        "the table has no column to learn from besides the target {target:?}; if its cells were not split, give --delimiter"
    )]
    NoFeatures { target: String },
    #[error("no row has a label in column {column:?}")]
    NoLabels { column: String },
    #[error("the target {column:?} has only one class, {class:?}; a classifier needs two or more")]
    OneClass { column: String, class: String },
    #[error("the target {column:?} has the same number in every row, so there is nothing to learn")]
    OneNumber { column: String },
    #[error(
        "{0} is not a finite number, as the target must be; if it stands for none, name it with --missing"
    )]
    TargetNotNumber(Place),
    #[error(
        "the target {column:?} has {distinct} distinct values in {rows} rows, like an id, \
         and they are not numbers; if they are classes, give --task classify"
    )]
    NotClasses {
        column: String,
        distinct: usize,
        rows: usize,
    },
    #[error(
        "the target {column:?} has {distinct} distinct values, and the limit is {} classes",
        super::MAX_CLASSES
    )]
    TooManyClasses { column: String, distinct: usize },
    #[error(
        "{rows} rows, from row {first_row}, have labels that training never saw: {}; the known labels are {}, and --missing names one that stands for none",
        list(unknown),
        list(known)
    )]
    UnknownLabels {
        rows: usize,
        first_row: usize,
        unknown: Vec<String>,
        known: Vec<String>,
    },
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // A reader can pass on one of ours only inside one of its own.
        error.downcast().unwrap_or_else(Self::Io)
    }
}
