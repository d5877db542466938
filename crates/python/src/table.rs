//! A table that Python fills a column at a time.

use std::mem;

use genboost::learn::threads::LEAST_CELLS;
use genboost::table::TableBuilder;
use genboost::{Data, ReadOptions};
use numpy::ndarray::ArrayView2;
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::Result;
use crate::running::Line;

/// NumPy's mark for a time or a duration that is missing.
const NOT_A_TIME: i64 = i64::MIN;

/// The first call that is given a table empties it, so that a fit can free the cells.
#[pyclass(module = "genboost._native")]
#[derive(Clone, Default)]
pub struct Table {
    builder: TableBuilder,
    rows: usize,
    columns: usize,
}

#[derive(FromPyObject)]
enum Floats<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

#[derive(FromPyObject)]
enum Integers<'py> {
    Signed(PyReadonlyArray1<'py, i64>),
    Unsigned(PyReadonlyArray1<'py, u64>),
}

#[pymethods]
impl Table {
    #[new]
    fn new(
        rows: usize,
        has_header: bool,
        missing: Vec<String>,
        day_first: Option<bool>,
        decimal: Option<char>,
    ) -> Result<Self> {
        let mut options = ReadOptions::default().missing(missing);
        if let Some(day_first) = day_first {
            options = options.day_first(day_first);
        }
        if let Some(mark) = decimal {
            options = options.decimal(mark);
        }
        // Asking the system takes longer than predicting a few rows.
        if rows > LEAST_CELLS {
            options = options.memory(genboost::default_memory());
        }
        let mut builder = TableBuilder::new(rows, options)?;
        if !has_header {
            builder.without_header();
        }
        Ok(Self {
            builder,
            rows,
            columns: 0,
        })
    }

    fn add_floats(&mut self, names: Vec<String>, values: Floats<'_>) -> Result<()> {
        match values {
            Floats::Double(values) => self.add_matrix(&names, values.as_array()),
            Floats::Single(values) => self.add_matrix(&names, values.as_array()),
        }
    }

    fn add_integers(
        &mut self,
        name: &str,
        values: Integers<'_>,
        missing: PyReadonlyArray1<'_, bool>,
    ) -> Result<()> {
        let mut add = |values: &mut dyn Iterator<Item = i128>| {
            let cells = values.zip(missing.as_array());
            (self.next()).integers(
                name,
                cells.map(|(value, &missing)| (!missing).then_some(value)),
            )
        };
        Ok(match values {
            Integers::Signed(values) => {
                add(&mut values.as_array().iter().map(|&value| value.into()))
            }
            Integers::Unsigned(values) => {
                add(&mut values.as_array().iter().map(|&value| value.into()))
            }
        }?)
    }

    /// From the arrays of a matrix that is compressed by columns.
    fn add_sparse(
        &mut self,
        names: Vec<String>,
        counts: Vec<usize>,
        rows: PyReadonlyArray1<'_, i64>,
        values: PyReadonlyArray1<'_, f64>,
    ) -> Result<()> {
        let (rows, values) = (rows.as_array(), values.as_array());
        let mut entries = (rows.iter().zip(values)).map(|(&row, &value)| (row as usize, value));
        for (name, count) in names.iter().zip(counts) {
            self.next().sparse(name, entries.by_ref().take(count))?;
        }
        Ok(())
    }

    /// A negative place is missing.
    fn add_texts(
        &mut self,
        name: &str,
        distinct: Vec<String>,
        places: PyReadonlyArray1<'_, i64>,
    ) -> Result<()> {
        let places = places.as_array();
        let places = places.iter().map(|&place| usize::try_from(place).ok());
        Ok(self.next().texts(name, &distinct, places)?)
    }

    /// In seconds since 1970: on the wall clock, and in UTC if they have a zone.
    fn add_times(
        &mut self,
        name: &str,
        clock: PyReadonlyArray1<'_, i64>,
        utc: Option<PyReadonlyArray1<'_, i64>>,
    ) -> Result<()> {
        let (clock, utc) = (clock.as_array(), utc.as_ref().map(|utc| utc.as_array()));
        let time = |(row, &seconds): (usize, &i64)| {
            let lead = utc.and_then(|utc| seconds.checked_sub(*utc.get(row)?)?.try_into().ok());
            (seconds != NOT_A_TIME).then_some((seconds, lead))
        };
        Ok(self
            .next()
            .times(name, clock.iter().enumerate().map(time))?)
    }

    fn add_durations(
        &mut self,
        name: &str,
        ticks: PyReadonlyArray1<'_, i64>,
        nanoseconds_per_tick: i64,
    ) -> Result<()> {
        let duration = |&ticks: &i64| {
            (ticks != NOT_A_TIME).then(|| i128::from(ticks) * i128::from(nanoseconds_per_tick))
        };
        Ok(self
            .next()
            .durations(name, ticks.as_array().iter().map(duration))?)
    }

    fn declare_categories(&mut self) {
        self.builder.declare_categories();
    }

    fn skip(&mut self, name: &str) {
        self.builder.skip(name);
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }
}

impl Table {
    pub fn take(&mut self) -> Self {
        mem::take(self)
    }

    /// Whether it is read without a pool of threads. That starts at twice as many cells, which
    /// leaves room for each column of codes to be encoded as both categories and numbers.
    pub fn is_small(&self) -> bool {
        self.rows.saturating_mul(self.columns) < LEAST_CELLS
    }

    /// Its rows, and the warnings of reading them.
    pub fn finish(self) -> Result<(Data, Vec<String>)> {
        let table = self.builder.finish()?;
        let warnings = table.warnings().iter().map(ToString::to_string).collect();
        Ok((Data::Table(table), warnings))
    }

    /// The same, with those sent down a `line`.
    pub fn finish_on(self, line: &Line) -> Result<Data> {
        let (data, warnings) = self.finish()?;
        warnings.iter().for_each(|warning| line.warn(warning));
        Ok(data)
    }

    fn next(&mut self) -> &mut TableBuilder {
        self.columns += 1;
        &mut self.builder
    }

    fn add_matrix<T: Copy + Into<f64>>(
        &mut self,
        names: &[String],
        values: ArrayView2<T>,
    ) -> Result<()> {
        for (name, column) in names.iter().zip(values.columns()) {
            self.next()
                .numbers(name, column.iter().map(|&value| value.into()))?;
        }
        Ok(())
    }
}
