//! The UCI tables, which are comma-separated with no header, and the paper's splits of them.

use std::io::Cursor;
use std::sync::Arc;

use ndarray::{Array1, Array2};
use polars::prelude::{
    Column, CsvReadOptions, DataFrame, DataType, Field, PolarsResult, Schema, SerReader,
};

use super::content::Content;
use super::numpy_shuffle::shuffled;
use crate::{Result, Rows};

/// The authors' seed. A run's own never moves a row between training and test.
const SPLIT_SEED: u32 = 1;

pub(super) struct Table {
    features: usize,
    /// The spellings of a categorical feature in the order of their codes. `None` for numbers.
    levels: Option<&'static [&'static str]>,
    label_field: usize,
    pub classes: &'static [&'static str],
    /// One row in this many is a test row, rounded up. This gives the paper's sizes.
    test_one_in: usize,
    /// Whether to shuffle before taking the last rows for the test.
    shuffle: bool,
}

pub(super) const LETTER: Table = Table {
    features: 16,
    levels: None,
    label_field: 0,
    classes: &[
        "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P", "Q", "R",
        "S", "T", "U", "V", "W", "X", "Y", "Z",
    ],
    test_one_in: 4,
    shuffle: false,
};

pub(super) const CONNECT4: Table = Table {
    features: 42,
    levels: Some(&["x", "o", "b"]),
    label_field: 42,
    classes: &["win", "loss", "draw"],
    test_one_in: 5,
    shuffle: true,
};

pub(super) const COVTYPE: Table = Table {
    features: 54,
    levels: None,
    label_field: 54,
    classes: &["1", "2", "3", "4", "5", "6", "7"],
    test_one_in: 5,
    shuffle: true,
};

impl Table {
    /// What the rows' split depends on besides the file, if it is drawn.
    pub fn draw(&self) -> Option<String> {
        (self.shuffle).then(|| format!("numpy.random.seed({SPLIT_SEED})"))
    }

    /// The file's training and test rows.
    pub fn read(&self, file: &Content) -> Result<(Rows, Rows)> {
        let rows = self.rows(file)?;
        let count = rows.len();
        if count < 2 {
            return Err(file.malformed("one row cannot be split into training and test rows"));
        }
        let order = if self.shuffle {
            shuffled(count, SPLIT_SEED)
        } else {
            (0..count).collect()
        };
        let (train, test) = order.split_at(count - count.div_ceil(self.test_one_in));
        Ok((rows.select(train), rows.select(test)))
    }

    fn rows(&self, file: &Content) -> Result<Rows> {
        self.check_lines(file)?;
        let frame = (self.parse(&file.bytes)).map_err(|error| file.malformed(error.to_string()))?;
        let mut features = Array2::zeros((frame.height(), self.features));
        let mut labels = Array1::zeros(frame.height());
        for (field, column) in frame.columns().iter().enumerate() {
            let spellings = self.spellings(field);
            let values =
                cells(column, spellings).map_err(|error| file.malformed(error.to_string()))?;
            if let Some(row) = values.iter().position(|value| !value.is_finite()) {
                let expected = spellings.map_or("a finite number".into(), |spellings| {
                    format!("one of {}", spellings.join(", "))
                });
                let (line, field) = (row + 1, field + 1);
                return Err(file.malformed(format!("line {line}, field {field} is not {expected}")));
            }
            if field == self.label_field {
                labels = values.mapv(|code| code as usize);
            } else {
                let feature = field - usize::from(field > self.label_field);
                features.column_mut(feature).assign(&values);
            }
        }
        Rows::new(features, labels)
    }

    fn spellings(&self, field: usize) -> Option<&'static [&'static str]> {
        if field == self.label_field {
            Some(self.classes)
        } else {
            self.levels
        }
    }

    /// polars pads short lines and does not say which line is too long, so count fields first.
    fn check_lines(&self, file: &Content) -> Result<()> {
        let text = file.text()?;
        if text.trim().is_empty() {
            return Err(file.malformed("it is empty"));
        }
        let expected = self.features + 1;
        for (line, number) in text.lines().zip(1_usize..) {
            let got = 1 + line.bytes().filter(|&byte| byte == b',').count();
            if got != expected {
                return Err(file.malformed(format!(
                    "expected {expected} comma-separated fields on line {number}, got {got}"
                )));
            }
        }
        Ok(())
    }

    /// A cell that does not parse becomes null, so that the caller can say where it is.
    fn parse(&self, bytes: &[u8]) -> PolarsResult<DataFrame> {
        let fields = (0..=self.features).map(|field| {
            let kind = match self.spellings(field) {
                Some(_) => DataType::String,
                None => DataType::Float32,
            };
            Field::new(field.to_string().into(), kind)
        });
        CsvReadOptions::default()
            .with_has_header(false)
            .with_schema(Some(Arc::new(Schema::from_iter(fields))))
            .with_ignore_errors(true)
            .map_parse_options(|options| options.with_quote_char(None))
            .into_reader_with_file_handle(Cursor::new(bytes))
            .finish()
    }
}

/// A column's numbers, or its codes if it has `spellings`. A bad cell is NaN.
fn cells(column: &Column, spellings: Option<&[&str]>) -> PolarsResult<Array1<f32>> {
    let mut values = Vec::with_capacity(column.len());
    if let Some(spellings) = spellings {
        let code = |cell: &str| spellings.iter().position(|&spelling| spelling == cell);
        for chunk in column.str()?.downcast_iter() {
            let codes = chunk.iter().map(|cell| cell.and_then(code));
            values.extend(codes.map(|code| code.map_or(f32::NAN, |code| code as f32)));
        }
    } else {
        for chunk in column.f32()?.downcast_iter() {
            values.extend(chunk.iter().map(|cell| cell.copied().unwrap_or(f32::NAN)));
        }
    }
    Ok(values.into())
}
