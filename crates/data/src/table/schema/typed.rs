//! One column in the type of its field, and what was odd in it.

use std::iter::repeat_n;

use genboost_learn::{Categories, Numbers, Values};

use super::fields::{Field, Type};
use crate::table::error::{Place, Result};
use crate::table::reading::{self, Keys, Reading};

pub(super) struct Typed {
    pub values: Values,
    pub oddities: Oddities,
}

#[derive(Default)]
pub(super) struct Oddities {
    pub words: Odd,
    pub infinite: Odd,
    /// Whether any cell is a number or a date.
    pub has_value: bool,
}

/// How many cells, and the first.
#[derive(Clone, Default)]
pub(super) struct Odd(pub Option<(usize, Place)>);

/// What was already made of the cells in choosing their type, so that they are not parsed again.
#[derive(Default)]
pub(super) struct Parsed<'a> {
    pub values: Option<reading::Values>,
    pub keys: Option<Keys<'a>>,
}

impl Odd {
    /// The `odd` rows that are among `rows`.
    fn among(reading: &Reading, mut odd: Vec<usize>, rows: &[usize]) -> Self {
        odd.retain(|row| rows.binary_search(row).is_ok());
        Self(odd.first().map(|&first| (odd.len(), reading.place(first))))
    }

    pub fn add(&mut self, later: &Self) {
        if let Some((cells, first)) = &later.0 {
            self.0.get_or_insert_with(|| (0, first.clone())).0 += cells;
        }
    }
}

impl Typed {
    /// Types some `rows`, which ascend. Only LIBSVM may lack the column, which then holds zeros.
    pub fn new(
        reading: Option<&Reading>,
        field: &Field,
        rows: &[usize],
        parsed: Parsed,
    ) -> Result<Self> {
        let mut oddities = Oddities::default();
        let entries = match reading {
            Some(reading) => reading.entries().filter(|_| field.holds == Type::Numbers),
            None => Some(Vec::new()),
        };
        let numbers = || match (reading, entries) {
            (Some(reading), None) => numbers(reading, field, rows, parsed.values, &mut oddities),
            (_, entries) => {
                oddities.has_value = true;
                let place = |(row, value)| Some((rows.binary_search(&row).ok()?, value));
                let entries = entries.into_iter().flatten().filter_map(place);
                Ok(Numbers::sparse(rows.len(), entries)?)
            }
        };
        let categories = |spelled| match reading {
            Some(reading) => {
                let keys = parsed.keys.unwrap_or_else(|| reading.keys(spelled));
                Categories::indexed(&keys.distinct, rows.iter().map(|&row| keys.rows[row]))
                    .spelled(spelled)
            }
            None => Categories::new(repeat_n("0", rows.len())),
        };
        let values = match field.holds {
            Type::Numbers | Type::Durations => Values::Numbers(numbers()?),
            Type::Times { .. } => Values::Times(numbers()?),
            Type::Categories { spelled, declared } => {
                Values::Categories(categories(spelled).declared(declared))
            }
            Type::Codes => Values::Codes(categories(true), numbers()?),
            Type::Text => Values::Text(categories(false)),
        };
        Ok(Self { values, oddities })
    }
}

fn numbers(
    reading: &Reading,
    field: &Field,
    rows: &[usize],
    parsed: Option<reading::Values>,
    oddities: &mut Oddities,
) -> Result<Numbers> {
    let mut found = parsed.unwrap_or_else(|| field.values(reading));
    let is_date = matches!(field.holds, Type::Times { .. });
    reading.unambiguous(&found, is_date)?;
    if !is_date && !field.lenient {
        reading.read_truths(&mut found);
    }
    *oddities = Oddities {
        words: Odd::among(reading, found.words, rows),
        infinite: Odd::among(reading, found.infinite, rows),
        has_value: found.values.iter().any(|value| !value.is_nan()),
    };
    Ok(match rows.len() == found.values.len() {
        true => found.values.into(),
        false => rows.iter().map(|&row| found.values[row]).collect(),
    })
}
