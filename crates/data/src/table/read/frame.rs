//! The cells of polars frames, spelled as a text file would have them.

use std::borrow::Cow;

use chrono::{DateTime, FixedOffset, NaiveDate};
use polars::prelude::{AnyValue, DataFrame, DataType, Series, TimeUnit};

use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::warning::Warning;
use crate::table::{date, duration};

pub(super) fn copy_frame(frame: &DataFrame) -> Result<Table> {
    let columns = frame.columns().iter();
    let columns = columns.map(|column| (column.name().as_str(), !column.dtype().is_nested()));
    let (mut table, kept) = empty_table(columns, Format::Memory)?;
    let kept = kept
        .iter()
        .map(|&index| frame.columns()[index].as_materialized_series());
    append_columns(&mut table, kept, 0..frame.height())?;
    Ok(table)
}

/// A table of the columns whose cells are single values, and their places among all.
pub(super) fn empty_table<'a>(
    columns: impl Iterator<Item = (&'a str, bool)>,
    format: Format,
) -> Result<(Table, Vec<usize>)> {
    let (mut names, mut kept, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (name, is_single)) in columns.enumerate() {
        if is_single { &mut names } else { &mut others }.push(name.trim().to_owned());
        kept.extend(is_single.then_some(index));
    }
    let mut table = Table::new(names, Description::new(format))?;
    if !others.is_empty() {
        table.warnings.push(Warning::OtherTypes { columns: others });
    }
    Ok((table, kept))
}

/// Adds the rows of `frame`, which has the table's columns and follows `before` other rows.
pub(super) fn append_frame(table: &mut Table, frame: &DataFrame, before: usize) -> Result<()> {
    let columns = frame
        .columns()
        .iter()
        .map(|column| column.as_materialized_series());
    append_columns(table, columns, before..before + frame.height())
}

fn append_columns<'a>(
    table: &mut Table,
    columns: impl Iterator<Item = &'a Series>,
    rows: std::ops::Range<usize>,
) -> Result<()> {
    let (height, width) = (table.rows() + rows.len(), table.columns.len());
    table.room.check(height, width, table.text_bytes)?;
    for (column, series) in table.columns.iter_mut().zip(columns) {
        let kind = series.dtype();
        let unusable = || Error::ColumnType {
            column: series.name().to_string(),
            found: kind.to_string(),
        };
        if kind.is_primitive_numeric() || kind.is_decimal() {
            append_numbers(column, series).ok_or_else(unusable)?;
            continue;
        }
        for value in series.rechunk().iter() {
            let text = spell(&value).ok_or_else(unusable)?;
            // A dictionary may repeat one long text in every row.
            table.text_bytes += text.len();
            table.room.check(height, width, table.text_bytes)?;
            column.push_text(text.trim());
        }
    }
    table.lines.extend(rows.map(|row| row + 1));
    Ok(())
}

fn append_numbers(column: &mut Column, series: &Series) -> Option<()> {
    let numbers = series.cast(&DataType::Float64).ok()?;
    let is_exact = !series.dtype().is_float();
    for (row, value) in numbers.f64().ok()?.iter().enumerate() {
        let digits = || {
            series
                .get(row)
                .map(|value| value.to_string())
                .unwrap_or_default()
        };
        match value {
            Some(value) if is_exact => column.push_whole(value, digits),
            Some(value) if !value.is_nan() => column.push_number(value),
            _ => column.push_text(""),
        }
    }
    Some(())
}

fn spell<'a>(value: &'a AnyValue) -> Option<Cow<'a, str>> {
    let nanoseconds = |ticks: i64, unit: TimeUnit| {
        i128::from(ticks)
            * match unit {
                TimeUnit::Nanoseconds => 1,
                TimeUnit::Microseconds => 1_000,
                TimeUnit::Milliseconds => 1_000_000,
            }
    };
    Some(match *value {
        AnyValue::Null => "".into(),
        AnyValue::Boolean(truth) => if truth { "true" } else { "false" }.into(),
        AnyValue::Date(days) => NaiveDate::from_epoch_days(days)?.to_string().into(),
        AnyValue::Datetime(ticks, unit, zone) => {
            let seconds = nanoseconds(ticks, unit).div_euclid(1_000_000_000);
            let time = DateTime::from_timestamp(seconds as i64, 0)?;
            let Some(zone) = zone else {
                return Some(date::spell(time.naive_utc(), None).into());
            };
            // polars' own conversion would drop the minutes of an offset such as +05:30.
            let local = match zone.parse::<chrono_tz::Tz>() {
                Ok(named) => time.with_timezone(&named).fixed_offset(),
                Err(_) => time.with_timezone(&zone.parse::<FixedOffset>().ok()?),
            };
            date::spell(local.naive_local(), Some(*local.offset())).into()
        }
        AnyValue::Duration(ticks, unit) => duration::spell(nanoseconds(ticks, unit)).into(),
        AnyValue::Time(nanoseconds) => duration::spell(nanoseconds.into()).into(),
        AnyValue::Binary(bytes) => String::from_utf8_lossy(bytes),
        _ => value.get_str()?.into(),
    })
}
