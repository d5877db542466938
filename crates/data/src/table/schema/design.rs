//! The columns that say how rows depend on each other: groups, times, and ids that are no features.

use genboost_learn::{Categories, Values};

use super::content::is_quantity;
use super::fields::{Field, Type};
use crate::table::error::{Error, Result};
use crate::table::reading::Reading;

/// Whole numbers from this size on lose digits as floats.
const LONG: f64 = 1e15;

/// The group of each of some `rows`. Numerals go by their value, as a spreadsheet drops their zeros.
pub(super) fn groups(reading: &Reading, rows: &[usize]) -> Categories {
    let keys = reading.keys(false);
    Categories::indexed(&keys.distinct, rows.iter().map(|&row| keys.rows[row]))
}

/// How to read a column of times. Each of the training `rows` must have one.
pub(super) fn time_field(reading: &Reading, rows: &[usize]) -> Result<Field> {
    let types = [
        Type::Times { wall_clock: false },
        Type::Numbers,
        Type::Durations,
    ];
    let (mut fewest, mut first_gap) = (usize::MAX, 0);
    for holds in types {
        let field = Field {
            column: reading.index,
            notation: reading.notation,
            holds,
            lenient: true,
            spellings: Vec::new(),
        };
        let values = time_values(reading, &field)?;
        let gaps = Vec::from_iter(rows.iter().filter(|&&row| values[row].is_nan()));
        match gaps.first() {
            None => return Ok(field),
            Some(&&row) if gaps.len() < fewest => (fewest, first_gap) = (gaps.len(), row),
            Some(_) => {}
        }
    }
    Err(Error::Time(reading.place(first_gap)))
}

fn time_values(reading: &Reading, field: &Field) -> Result<Vec<f64>> {
    let (values, are_dates) = match field.holds {
        Type::Times { .. } => (reading.dates_or_periods(), true),
        Type::Durations => (reading.durations(), false),
        _ => (reading.numbers(), false),
    };
    reading.unambiguous(&values, are_dates)?;
    Ok(values.values)
}

pub(super) fn times(reading: &Reading, field: &Field, rows: &[usize]) -> Result<Values> {
    let values = time_values(reading, field)?;
    let values = rows.iter().map(|&row| values[row]).collect();
    Ok(match field.holds {
        Type::Times { .. } => Values::Times(values),
        _ => Values::Numbers(values),
    })
}

/// A column that is no feature, as far as it may hold ids.
pub(super) fn left_out(reading: &Reading, rows: &[usize]) -> Values {
    let numbers = reading.numbers();
    let is_long = numbers.values.iter().any(|value| value.abs() >= LONG);
    match is_quantity(reading, &numbers) && !is_long {
        true => Values::Numbers(rows.iter().map(|&row| numbers.values[row]).collect()),
        false => Values::Categories(groups(reading, rows)),
    }
}
