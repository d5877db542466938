//! Giving a table's cells the types of a schema.

use std::iter::repeat_n;

use genboost_learn::{Categories, Columns, Numbers, Values};

use super::fields::{Field, Schema, Type};
use super::matching::{Matched, counts_from_zero};
use crate::table::contents::Table;
use crate::table::error::{Error, Place, Result};
use crate::table::labels::{self, Labels};
use crate::table::notation::Notation;
use crate::table::reading::Reading;
use crate::table::warning::Warning;

/// So many words and no value mean that a column holds something else. They are no strays.
const WRONG_COLUMN_WORDS: usize = 10;

/// The rows of a table that have a label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// Their features.
    pub columns: Columns,
    /// Indices into [`Schema::classes`].
    pub labels: Vec<usize>,
    /// The weights, if training had a weight column and so does this table.
    pub weights: Option<Vec<f32>>,
    /// What was left out or treated as missing.
    pub warnings: Vec<Warning>,
}

/// Counts odd cells, so that a whole file gives one warning of each kind.
#[derive(Default)]
pub(super) struct Tally {
    /// Whether a stream has handed on rows. From then on no word stops it.
    past_first_rows: bool,
    matching: Option<Warning>,
    words: Odd,
    infinite: Odd,
}

/// How many cells, and the first.
#[derive(Default)]
struct Odd(Option<(usize, Place)>);

impl Odd {
    fn add(&mut self, reading: &Reading, rows: &[usize]) {
        if let Some(&first) = rows.first() {
            self.0.get_or_insert_with(|| (0, reading.place(first))).0 += rows.len();
        }
    }
}

impl Tally {
    pub fn warnings(&self) -> Vec<Warning> {
        let all = [
            self.matching.clone(),
            (self.words.0.clone()).map(|(cells, first)| Warning::StrayWords { cells, first }),
            (self.infinite.0.clone()).map(|(cells, first)| Warning::Infinite { cells, first }),
        ];
        all.into_iter().flatten().collect()
    }
}

impl Schema {
    /// The features of every row. The target is not needed.
    pub fn columns(&self, table: &Table) -> Result<(Columns, Vec<Warning>)> {
        let mut tally = Tally::default();
        Ok((self.all_rows(table, &mut tally)?, tally.warnings()))
    }

    /// The rows that have a label. A label that training never saw is an error.
    pub fn labelled(&self, table: &Table) -> Result<Labelled> {
        let (stored, matched) = (&self.0, Matched::new(self, table)?);
        let read = |column: usize| {
            matched.columns[column]
                .map(|found| Reading::new(table, found, Notation::default(), &stored.missing))
        };
        let target = read(stored.target).ok_or_else(|| Error::MissingColumns {
            missing: vec![self.target().to_owned()],
            found: table.names.clone(),
        })?;
        let (mut warnings, mut tally) = (Vec::new(), Tally::default());
        let Labels { rows, labels, .. } =
            labels::look_up(&target, &stored.classes, stored.word_labels, &mut warnings)?;
        let weights = (stored.weight.and_then(read))
            .map(|column| weights(&column, &rows))
            .transpose()?;
        let columns = self.typed(table, &matched, &rows, &mut tally)?;
        warnings.extend(tally.warnings());
        Ok(Labelled {
            columns,
            labels,
            weights,
            warnings,
        })
    }

    pub(super) fn all_rows(&self, table: &Table, tally: &mut Tally) -> Result<Columns> {
        let rows = Vec::from_iter(0..table.rows());
        self.typed(table, &Matched::new(self, table)?, &rows, tally)
    }

    fn typed(
        &self,
        table: &Table,
        matched: &Matched,
        rows: &[usize],
        tally: &mut Tally,
    ) -> Result<Columns> {
        if tally.matching == Some(Warning::IndicesFromOne) && counts_from_zero(&table.names) {
            return Err(Error::LateIndexZero);
        }
        tally.matching.clone_from(&matched.warning);
        let stored = &self.0;
        let mut columns = Columns::numbered(rows.iter().map(|&row| table.lines[row]).collect());
        for field in &stored.fields {
            let mut notation = field.notation;
            notation
                .decimal
                .take_if(|_| stored.delimiter != table.description.delimiter);
            // Only LIBSVM may lack a column, which then holds zeros.
            let reading = matched.columns[field.column]
                .map(|found| Reading::new(table, found, notation, &stored.missing));
            let mut numbers = || match &reading {
                Some(reading) => numbers(reading, field, rows, tally),
                None => Ok(repeat_n(0.0, rows.len()).collect()),
            };
            let categories = |spelled| match reading.as_ref().map(|reading| reading.keys(spelled)) {
                Some(keys) => {
                    Categories::new(rows.iter().map(|&row| &*keys.distinct[keys.rows[row]]))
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
            };
            columns = columns.with(&stored.names[field.column], values)?;
        }
        tally.past_first_rows = true;
        Ok(columns)
    }
}

fn numbers(reading: &Reading, field: &Field, rows: &[usize], tally: &mut Tally) -> Result<Numbers> {
    let (mut found, expected) = match field.holds {
        Type::Times { wall_clock } => (reading.dates(wall_clock), "date"),
        Type::Durations => (reading.durations(), "duration or a time of day"),
        _ => (reading.numbers(), "number"),
    };
    let is_date = matches!(field.holds, Type::Times { .. });
    reading.unambiguous(&found, is_date)?;
    if !is_date && !field.lenient {
        reading.read_truths(&mut found);
    }
    for odd in [&mut found.words, &mut found.infinite] {
        odd.retain(|row| rows.binary_search(row).is_ok());
    }
    let is_checked = !field.lenient && !tally.past_first_rows;
    if is_checked
        && found.words.len() >= WRONG_COLUMN_WORDS
        && found.values.iter().all(|value| value.is_nan())
    {
        let place = reading.place(found.words[0]);
        return Err(Error::WrongType { place, expected });
    }
    tally.words.add(reading, &found.words);
    tally.infinite.add(reading, &found.infinite);
    Ok(rows.iter().map(|&row| found.values[row]).collect())
}

fn weights(reading: &Reading, rows: &[usize]) -> Result<Vec<f32>> {
    let values = reading.numbers();
    reading.unambiguous(&values, false)?;
    let weight = |&row: &usize| match values.values[row] as f32 {
        weight if weight.is_finite() && weight >= 0.0 => Ok(weight),
        _ => Err(Error::Weight(reading.place(row))),
    };
    let weights = rows.iter().map(weight).collect::<Result<Vec<_>>>()?;
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::ZeroWeights {
            column: reading.name().to_owned(),
        });
    }
    Ok(weights)
}
