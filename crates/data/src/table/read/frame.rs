//! polars frames, and Parquet files a row group at a time.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chrono::{DateTime, NaiveDate};
use polars::io::mmap::MmapBytesReader;
use polars::prelude::{
    AnyValue, DataFrame, DataType, ParquetReader, PolarsResult, SerReader, Series, TimeUnit,
};

use super::{Reader, Rows};
use crate::table::cells::Column;
use crate::table::contents::{Table, check_size};
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};

pub(super) const PARQUET: &[u8] = b"PAR1";

struct Parquet<F> {
    /// Gives the file again, as each read uses up a polars reader.
    reopen: F,
    group_sizes: std::vec::IntoIter<usize>,
    group: DataFrame,
    /// The rows handed on so far.
    done: usize,
}

pub(super) fn open<R: MmapBytesReader>(
    reopen: impl Fn() -> io::Result<R> + Send + 'static,
) -> Result<Reader> {
    let (names, group_sizes) = guarded(|| {
        let mut reader = ParquetReader::new(reopen()?);
        let names = reader
            .schema()?
            .iter_names()
            .map(|name| name.trim().to_owned())
            .collect();
        let sizes: Vec<_> = reader
            .get_metadata()?
            .row_groups
            .iter()
            .map(|group| group.num_rows())
            .collect();
        Ok((names, sizes))
    })?;
    let table = Table::new(names, Description::new(Format::Parquet))?;
    let rows = Parquet {
        reopen,
        group_sizes: group_sizes.into_iter(),
        group: DataFrame::empty(),
        done: 0,
    };
    Ok(Reader {
        rows: Box::new(rows),
        table,
    })
}

/// polars panics on some damaged files, and on types that it was built without.
fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| Error::Parquet {
            reason: error.to_string(),
        }),
        Err(_) => Err(Error::Parquet {
            reason: "it has a page or a column type that cannot be decoded".to_owned(),
        }),
    }
}

impl<R: MmapBytesReader, F: Fn() -> io::Result<R> + Send> Rows for Parquet<F> {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        while table.rows() < rows {
            if self.group.height() == 0 {
                let Some(size) = self.group_sizes.find(|&size| size > 0) else {
                    break;
                };
                check_size(table.rows().saturating_add(size), table.columns.len())?;
                self.group = guarded(|| {
                    ParquetReader::new((self.reopen)()?)
                        .with_slice(Some((self.done, size)))
                        .finish()
                })?;
            }
            let taken = self.group.height().min(rows - table.rows());
            let (head, tail) = self.group.split_at(taken as i64);
            append_frame(table, &head, self.done)?;
            self.group = tail;
            self.done += taken;
        }
        Ok(())
    }
}

/// Adds the rows of `frame`, which has the table's columns and follows `before` other rows.
pub(in crate::table) fn append_frame(
    table: &mut Table,
    frame: &DataFrame,
    before: usize,
) -> Result<()> {
    check_size(frame.height(), frame.width())?;
    for (column, source) in table.columns.iter_mut().zip(frame.columns()) {
        let series = source.as_materialized_series();
        append_series(column, series).ok_or_else(|| Error::ColumnType {
            column: series.name().to_string(),
            found: series.dtype().to_string(),
        })?;
    }
    table.lines.extend(before + 1..=before + frame.height());
    Ok(())
}

fn append_series(column: &mut Column, series: &Series) -> Option<()> {
    let kind = series.dtype();
    if kind.is_primitive_numeric() || kind.is_decimal() {
        let numbers = series.cast(&DataType::Float64).ok()?;
        for (row, value) in numbers.f64().ok()?.iter().enumerate() {
            match value {
                // Codes this long would lose digits.
                Some(value) if kind.is_integer() && value.abs() >= 1e15 => {
                    column.push_text(&series.get(row).ok()?.to_string())
                }
                Some(value) if !value.is_nan() => column.push_number(value),
                _ => column.push_text(""),
            }
        }
        return Some(());
    }
    for value in series.rechunk().iter() {
        match value {
            AnyValue::Null => column.push_text(""),
            AnyValue::Boolean(truth) => column.push_text(if truth { "true" } else { "false" }),
            AnyValue::Date(days) => {
                column.push_text(&NaiveDate::from_epoch_days(days)?.to_string())
            }
            AnyValue::Datetime(ticks, unit, _) => {
                let per_second = match unit {
                    TimeUnit::Nanoseconds => 1_000_000_000,
                    TimeUnit::Microseconds => 1_000_000,
                    TimeUnit::Milliseconds => 1_000,
                };
                column.push_text(
                    &DateTime::from_timestamp(ticks.div_euclid(per_second), 0)?
                        .naive_utc()
                        .to_string(),
                );
            }
            AnyValue::Binary(bytes) => column.push_text(std::str::from_utf8(bytes).ok()?.trim()),
            other => column.push_text(other.get_str()?.trim()),
        }
    }
    Some(())
}
