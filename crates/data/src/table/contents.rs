//! A table in memory.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ndarray::ArrayView2;
use polars::frame::DataFrame;

use super::cells::Column;
use super::description::{Description, Format};
use super::error::{Error, Result};
use super::notation::Notation;
use super::options::ReadOptions;
use super::read::{self, Reader};
use super::warning::Warning;
use super::{MAX_CELLS, MAX_COLUMNS, names};

/// Named columns of cells, whose types are not yet decided.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) names: Vec<String>,
    pub(super) columns: Vec<Column>,
    /// Where a user finds each row: its line in a text file.
    pub(super) lines: Vec<usize>,
    pub(super) notations: Vec<Notation>,
    /// What the columns' notations agree on.
    pub(super) notation: Notation,
    pub(super) options: ReadOptions,
    pub(super) description: Description,
    pub(super) warnings: Vec<Warning>,
}

impl Table {
    /// Reads delimited text or LIBSVM, gzipped or not, or Parquet. The content tells which.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Reader::from_file(File::open(path)?, options, None)?.all()
    }

    /// As [`Table::read`], from a pipe or from bytes.
    pub fn from_reader(input: impl Read + Send + 'static, options: &ReadOptions) -> Result<Self> {
        Reader::from_input(Box::new(input), options, None)?.all()
    }

    /// Copies a polars frame. Its text is interpreted as a file's would be.
    pub fn from_frame(frame: &DataFrame) -> Result<Self> {
        let names = frame
            .columns()
            .iter()
            .map(|column| column.name().trim().to_owned())
            .collect();
        let mut table = Self::new(names, Description::new(Format::Memory))?;
        read::append_frame(&mut table, frame, 0)?;
        table.learn_notation();
        Ok(table)
    }

    /// Copies an array, as a table without a header. NaN is a missing value.
    pub fn from_array<T: Copy + Into<f64>>(array: ArrayView2<'_, T>) -> Result<Self> {
        let description = Description {
            header: false,
            ..Description::new(Format::Memory)
        };
        check_size(array.nrows(), array.ncols())?;
        let mut table = Self::new(vec![String::new(); array.ncols()], description)?;
        for row in array.rows() {
            table
                .columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, &value)| column.push_number(value.into()));
        }
        table.lines.extend(1..=array.nrows());
        table.learn_notation();
        Ok(table)
    }

    /// Adds a last column, such as the labels of an array.
    pub fn with_column(
        mut self,
        name: &str,
        values: impl IntoIterator<Item: ToString>,
    ) -> Result<Self> {
        let mut column = Column::default();
        values
            .into_iter()
            .for_each(|value| column.push_text(value.to_string().trim()));
        let got = column.cells().count();
        if got != self.rows() {
            return Err(Error::Length {
                expected: self.rows(),
                got,
            });
        }
        self.names.push(name.trim().to_owned());
        self.names = names::complete(self.names)?;
        self.columns.push(column);
        self.learn_notation();
        Ok(self)
    }

    /// The number of rows, without the header and blank rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The columns' names. One that has none is `column_1`, `column_2` and so on, by its position.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How the table was read.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// What was skipped or assumed in reading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(super) fn new(names: Vec<String>, description: Description) -> Result<Self> {
        check_size(0, names.len())?;
        Ok(Self {
            columns: vec![Column::default(); names.len()],
            names: names::complete(names)?,
            lines: Vec::new(),
            notations: Vec::new(),
            notation: Notation::default(),
            options: ReadOptions::default(),
            description,
            warnings: Vec::new(),
        })
    }

    /// Takes in the rows just added. What earlier chunks of a stream showed still holds.
    pub(super) fn learn_notation(&mut self) {
        self.notations
            .resize(self.columns.len(), Notation::default());
        self.notations
            .iter_mut()
            .zip(&self.columns)
            .for_each(|(notation, column)| notation.learn(column));
        self.notation = self.notation.or(Notation::shared(&self.notations));
        self.description.decimal_comma =
            self.options.mark().or(self.notation.decimal) == Some(super::number::Mark::Comma);
        self.description.rows = self.rows();
        self.description.columns = self.columns.len();
    }

    pub(super) fn check_rows(&self, rows: &[usize]) -> Result<()> {
        match rows.iter().find(|&&row| row >= self.rows()) {
            Some(&row) => Err(Error::NoSuchRow {
                row,
                rows: self.rows(),
            }),
            None => Ok(()),
        }
    }
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(Error::TooMany {
            what: "columns",
            limit: MAX_COLUMNS,
        });
    }
    check_cells(rows, columns)
}

pub(super) fn check_cells(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        return Err(Error::TooMany {
            what: "cells",
            limit: MAX_CELLS,
        });
    }
    Ok(())
}
