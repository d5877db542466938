//! A table from a program's own columns, one at a time.

use chrono::{DateTime, FixedOffset, NaiveTime};

use super::cells::Column;
use super::contents::Table;
use super::description::{Description, Format};
use super::error::{Error, Result};
use super::options::ReadOptions;
use super::room::{Room, check_columns};
use super::warning::Warning;
use super::{date, duration};

/// Gathers columns that are in memory. Their cells mean what they would in a file.
///
/// ```
/// use genboost_data::table::TableBuilder;
///
/// let mut builder = TableBuilder::new(3, Default::default())?;
/// builder.numbers("size", [1.5, f64::NAN, 4.0])?;
/// builder.texts("soil", &["clay", "sand"], [Some(1), None, Some(0)])?;
/// assert_eq!(builder.finish()?.cells("soil")?, ["sand", "", "clay"]);
/// # Ok::<(), genboost_data::table::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TableBuilder {
    rows: usize,
    options: ReadOptions,
    names: Vec<String>,
    columns: Vec<Column>,
    nominal: Vec<usize>,
    unread: Vec<String>,
    /// The columns that hold every cell, and the bytes of their text.
    dense: usize,
    text_bytes: usize,
    has_header: bool,
}

impl TableBuilder {
    /// For so many `rows`. Of the `options`, those for cells and for memory apply.
    pub fn new(rows: usize, options: ReadOptions) -> Result<Self> {
        options.check()?;
        let builder = Self {
            rows,
            options,
            has_header: true,
            ..Self::default()
        };
        builder.room().check(rows, 1, 0).map(|()| builder)
    }

    /// Says that the names were made up, so that a table with other names is matched by position.
    pub fn without_header(&mut self) {
        self.has_header = false;
    }

    /// Adds numbers. NaN is missing.
    pub fn numbers(&mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Result<()> {
        self.add(name, values, |column, value| match value.is_nan() {
            true => column.push_text(""),
            false => column.push_number(value),
        })
    }

    /// Adds whole numbers, which keep every digit.
    pub fn integers(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<i128>>,
    ) -> Result<()> {
        self.add(name, values, |column, value| match value {
            Some(value) => column.push_whole(value as f64, || value.to_string()),
            None => column.push_text(""),
        })
    }

    /// Adds numbers that are 0 but for these `entries` of a row and its value. Their rows must ascend.
    pub fn sparse(
        &mut self,
        name: &str,
        entries: impl IntoIterator<Item = (usize, f64)>,
    ) -> Result<()> {
        let (mut column, mut next) = (Column::default(), 0);
        for (row, value) in entries {
            if !(next..self.rows).contains(&row) {
                return Err(self.other_length(row.saturating_add(1)));
            }
            column.push_zeros(row - next);
            column.push_number(value);
            next = row + 1;
        }
        column.push_zeros(self.rows - next);
        self.push(name, column)
    }

    /// Adds text, as each row's place among the `distinct` values. Any other place is missing.
    pub fn texts(
        &mut self,
        name: &str,
        distinct: &[impl AsRef<str>],
        places: impl IntoIterator<Item = Option<usize>, IntoIter: Clone>,
    ) -> Result<()> {
        let texts = (places.into_iter())
            .map(|place| Some(distinct.get(place?)?.as_ref().trim()))
            .map(Option::unwrap_or_default);
        self.text_bytes += texts.clone().map(str::len).sum::<usize>();
        self.add(name, texts, Column::push_text)
    }

    /// Adds times: the seconds since 1970 on the wall clock, and that clock's lead on UTC if it is known.
    pub fn times(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<(i64, Option<i32>)>>,
    ) -> Result<()> {
        self.add(name, values, |column, value| {
            let spell = |(seconds, lead): (i64, Option<i32>)| {
                let clock = DateTime::from_timestamp(seconds, 0)?.naive_utc();
                Some(match lead.and_then(FixedOffset::east_opt) {
                    None if clock.time() == NaiveTime::MIN => clock.date().to_string(),
                    offset => date::spell(clock, offset),
                })
            };
            column.push_text(&value.and_then(spell).unwrap_or_default());
        })
    }

    /// Adds durations or times of day, in nanoseconds.
    pub fn durations(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = Option<i128>>,
    ) -> Result<()> {
        self.add(name, values, |column, value| {
            column.push_text(&value.map(duration::spell).unwrap_or_default());
        })
    }

    /// Says that the column added last holds categories, whatever they look like.
    pub fn declare_categories(&mut self) {
        self.nominal.extend(self.columns.len().checked_sub(1));
    }

    /// Notes a column of a type that has no place in a table, such as lists, for a warning.
    pub fn skip(&mut self, name: &str) {
        self.unread.push(name.to_owned());
    }

    /// The table. Two columns may not have one name.
    pub fn finish(self) -> Result<Table> {
        let description = Description {
            header: self.has_header,
            ..Description::new(Format::Memory)
        };
        let mut table = Table::new(self.names, description)?;
        (table.columns, table.nominal) = (self.columns, self.nominal);
        (table.text_bytes, table.options) = (self.text_bytes, self.options);
        table.lines.extend(1..=self.rows);
        if !self.unread.is_empty() {
            (table.warnings).push(Warning::OtherTypes {
                columns: self.unread,
            });
        }
        table.learn_notation();
        Ok(table)
    }

    fn add<T>(
        &mut self,
        name: &str,
        values: impl IntoIterator<Item = T>,
        push: impl Fn(&mut Column, T),
    ) -> Result<()> {
        self.dense += 1;
        self.room().check(self.rows, self.dense, self.text_bytes)?;
        let (mut column, mut got) = (Column::default(), 0);
        for value in values {
            push(&mut column, value);
            got += 1;
        }
        match got == self.rows {
            true => self.push(name, column),
            false => Err(self.other_length(got)),
        }
    }

    fn push(&mut self, name: &str, mut column: Column) -> Result<()> {
        check_columns(self.columns.len() + 1)?;
        column.shrink_to_fit();
        self.names.push(name.trim().to_owned());
        self.columns.push(column);
        Ok(())
    }

    fn room(&self) -> Room {
        Room {
            memory: self.options.memory,
            ..Room::default()
        }
    }

    fn other_length(&self, got: usize) -> Error {
        let expected = self.rows;
        Error::Length { expected, got }
    }
}
