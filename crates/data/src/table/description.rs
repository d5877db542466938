//! How a table was read, for a command to print.

use std::fmt;

use genboost_learn::words::count;
use serde::Serialize;

/// Where a table's cells came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Text with a delimiter between cells.
    Delimited,
    /// Sparse `label index:value` text.
    Libsvm,
    /// A Parquet file.
    Parquet,
    /// Weka's attribute-relation format.
    Arff,
    /// A sheet of an Excel workbook.
    Workbook,
    /// An array from `numpy.save`.
    Numpy,
    /// A frame or an array.
    Memory,
}

/// How a table was read. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Description {
    /// The kind of file.
    pub format: Format,
    /// Whether it was compressed.
    pub gzip: bool,
    /// The character between cells, in delimited text.
    pub delimiter: Option<char>,
    /// Whether the columns came with names.
    pub header: bool,
    /// Whether numbers have decimal commas.
    pub decimal_comma: bool,
    /// The title rows that were skipped above the table.
    pub title_rows: usize,
    /// The workbook's sheet that was read.
    pub sheet: Option<String>,
    /// The files that hold it, of which a folder may have several.
    pub files: usize,
    /// The rows read. In a stream, those so far.
    pub rows: usize,
    /// The columns, with the target.
    pub columns: usize,
}

impl Description {
    pub(super) fn new(format: Format) -> Self {
        let header = !matches!(format, Format::Libsvm | Format::Numpy);
        Self {
            format,
            gzip: false,
            delimiter: None,
            header,
            decimal_comma: false,
            title_rows: 0,
            sheet: None,
            files: 1,
            rows: 0,
            columns: 0,
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {}: ",
            count(self.rows, "row"),
            count(self.columns, "column")
        )?;
        if self.gzip {
            f.write_str("gzipped ")?;
        }
        match (self.format, self.delimiter) {
            (Format::Libsvm, _) => f.write_str("LIBSVM")?,
            (Format::Parquet, _) => f.write_str("Parquet")?,
            (Format::Arff, _) => f.write_str("ARFF")?,
            (Format::Numpy, _) => f.write_str("a NumPy array")?,
            (Format::Workbook, _) => write!(
                f,
                "the sheet {:?} of a workbook, {} a header",
                self.sheet.as_deref().unwrap_or_default(),
                if self.header { "with" } else { "without" }
            )?,
            (_, None) => f.write_str("in memory")?,
            (_, Some(delimiter)) => {
                match delimiter {
                    ',' => f.write_str("comma")?,
                    ';' => f.write_str("semicolon")?,
                    '\t' => f.write_str("tab")?,
                    ' ' => f.write_str("space")?,
                    other => write!(f, "{other:?}")?,
                }
                write!(
                    f,
                    "-separated, {} a header",
                    if self.header { "with" } else { "without" }
                )?;
            }
        }
        if self.files > 1 {
            write!(f, ", in {} files", self.files)?;
        }
        if self.decimal_comma {
            f.write_str(", decimal commas")?;
        }
        if self.title_rows > 0 {
            write!(f, ", {} skipped", count(self.title_rows, "title row"))?;
        }
        Ok(())
    }
}
