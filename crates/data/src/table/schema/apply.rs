//! Giving a table's cells the types of a schema.

use genboost_learn::threads::map_columns;
use genboost_learn::{Categories, Columns, Values};

use super::design;
use super::fields::{Field, Naming, Schema, Type};
use super::matching::{Matched, counts_from_zero};
use super::typed::{Odd, Oddities, Parsed, Typed};
use crate::table::contents::Table;
use crate::table::error::{Error, Result};
use crate::table::labels::{self, Labels};
use crate::table::names::Names;
use crate::table::notation::Notation;
use crate::table::reading::Reading;
use crate::table::warning::Warning;

/// So many words and no value mean that a column holds something else. They are no strays.
const WRONG_COLUMN_WORDS: usize = 10;

/// The rows of a table that have a label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// Their places among the table's rows, counted from 0.
    pub rows: Vec<usize>,
    /// Their features.
    pub columns: Columns,
    /// Indices into [`Schema::classes`].
    pub labels: Vec<usize>,
    /// Or else the numbers, if the schema has no classes.
    pub numbers: Vec<f64>,
    /// The weights, if training had a weight column and so does this table.
    pub weights: Option<Vec<f32>>,
    /// The groups, likewise.
    pub groups: Option<Categories>,
    /// The times, likewise.
    pub times: Option<Values>,
    /// From [`Schema::infer_labelled`], some columns that were ignored or left out as ids.
    pub left_out: Option<Columns>,
    /// What was left out or treated as missing.
    pub warnings: Vec<Warning>,
}

/// Counts odd cells, so that a whole file gives one warning of each kind.
#[derive(Default)]
pub(super) struct Tally {
    /// Whether a stream has handed on its first chunk. From then on no word stops it.
    past_first_rows: bool,
    /// What each field has shown in that chunk, which a pipe may give in parts.
    first_rows: Vec<Oddities>,
    matching: Option<Warning>,
    words: Odd,
    infinite: Odd,
}

impl Tally {
    /// Counts what was `found` in the field of this `index`, in part or all of a chunk.
    fn add(&mut self, index: usize, field: &Field, found: &Oddities, is_part: bool) -> Result<()> {
        self.words.add(&found.words);
        self.infinite.add(&found.infinite);
        if field.lenient || self.past_first_rows {
            return Ok(());
        }
        let so_far = &mut self.first_rows[index];
        so_far.words.add(&found.words);
        so_far.has_value |= found.has_value;
        match &so_far.words.0 {
            Some((WRONG_COLUMN_WORDS.., first)) if !so_far.has_value && !is_part => {
                let expected = match field.holds {
                    Type::Times { .. } => "date",
                    Type::Durations => "duration or a time of day",
                    _ => "number",
                };
                let place = first.clone();
                Err(Error::WrongType { place, expected })
            }
            _ => Ok(()),
        }
    }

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

    /// The cells of some columns of a `table`, as they were spelled. The name of a training column
    /// finds it as prediction does, and any other is taken as by [`Table::cells`].
    pub fn cells(&self, table: &Table, columns: &[impl AsRef<str>]) -> Result<Vec<Vec<String>>> {
        let (matched, trained) = (Matched::new(self, table)?, Names::new(&self.0.names));
        let cells = |name: &str| match trained.exactly(name).map(|column| matched.columns[column]) {
            Some(Some(found)) => Ok(table.spellings(found)),
            Some(None) if Naming::of(table) == Naming::Libsvm => {
                Ok(vec!["0".to_owned(); table.rows()])
            }
            _ => table.cells(name),
        };
        columns.iter().map(|name| cells(name.as_ref())).collect()
    }

    /// The rows that have a label. A label that training never saw is an error.
    pub fn labelled(&self, table: &Table) -> Result<Labelled> {
        let (stored, matched) = (&self.0, Matched::new(self, table)?);
        let target = self.reading(table, &matched, stored.target, Notation::default());
        let target = target.ok_or_else(|| Error::MissingColumns {
            missing: vec![self.target().to_owned()],
            found: table.names.clone(),
        })?;
        let labels = match stored.classes.is_empty() {
            true => labels::numbers(&target)?,
            false => labels::look_up(&target, &stored.classes, stored.word_labels)?,
        };
        let typed = self.typed(table, &matched, &labels.0.rows);
        self.with_labels(table, &matched, labels, typed)
    }

    /// Joins the labels, and their warning, to the `typed` fields of their rows.
    pub(super) fn with_labels(
        &self,
        table: &Table,
        matched: &Matched,
        (
            Labels {
                rows,
                labels,
                numbers,
                ..
            },
            unlabelled,
        ): (Labels, Option<Warning>),
        typed: Vec<Result<Typed>>,
    ) -> Result<Labelled> {
        let weights = (self.0.weight)
            .and_then(|column| self.reading(table, matched, column, Notation::default()))
            .map(|column| weights(&column, &rows))
            .transpose()?;
        let groups = (self.0.group)
            .and_then(|column| self.reading(table, matched, column, Notation::default()))
            .map(|column| design::groups(&column, &rows));
        let times = (self.0.time.as_ref())
            .and_then(|field| {
                Some(design::times(
                    &self.field_reading(table, matched, field)?,
                    field,
                    &rows,
                ))
            })
            .transpose()?;
        let mut tally = Tally::default();
        let columns = self.joined(table, matched, &rows, typed, &mut tally)?;
        Ok(Labelled {
            rows,
            groups,
            times,
            left_out: None,
            columns,
            labels,
            numbers,
            weights,
            warnings: unlabelled.into_iter().chain(tally.warnings()).collect(),
        })
    }

    pub(super) fn all_rows(&self, table: &Table, tally: &mut Tally) -> Result<Columns> {
        let (rows, matched) = (Vec::from_iter(0..table.rows()), Matched::new(self, table)?);
        let typed = self.typed(table, &matched, &rows);
        self.joined(table, &matched, &rows, typed, tally)
    }

    /// Fails if a cell of `earlier` would be typed otherwise by what is known in `later`, which has
    /// the same columns.
    pub(super) fn check_notation(&self, earlier: &Table, later: &Table) -> Result<()> {
        if (earlier.notation, &earlier.notations) == (later.notation, &later.notations) {
            return Ok(());
        }
        let matched = Matched::new(self, later)?;
        self.0.fields.iter().try_for_each(|field| {
            let dates = matches!(field.holds, Type::Times { .. });
            match [earlier, later].map(|table| self.field_reading(table, &matched, field)) {
                [Some(earlier), Some(later)] => earlier.agrees_with(&later, dates),
                _ => Ok(()),
            }
        })
    }

    /// The training table's `column` in `table`, if it is there.
    fn reading<'a>(
        &'a self,
        table: &'a Table,
        matched: &Matched,
        column: usize,
        trained: Notation,
    ) -> Option<Reading<'a>> {
        matched.columns[column].map(|found| Reading::new(table, found, trained, &self.0.missing))
    }

    fn field_reading<'a>(
        &'a self,
        table: &'a Table,
        matched: &Matched,
        field: &Field,
    ) -> Option<Reading<'a>> {
        let mut notation = field.notation;
        (notation.decimal).take_if(|_| self.0.delimiter != table.description.delimiter);
        self.reading(table, matched, field.column, notation)
    }

    fn typed(&self, table: &Table, matched: &Matched, rows: &[usize]) -> Vec<Result<Typed>> {
        map_columns(table.rows(), &self.0.fields, |field| {
            let reading = self.field_reading(table, matched, field);
            Typed::new(reading.as_ref(), field, rows, Parsed::default())
        })
    }

    /// Counts and fails in the order of the fields, whichever thread typed them.
    fn joined(
        &self,
        table: &Table,
        matched: &Matched,
        rows: &[usize],
        typed: Vec<Result<Typed>>,
        tally: &mut Tally,
    ) -> Result<Columns> {
        if tally.matching == Some(Warning::IndicesFromOne) && counts_from_zero(&table.names) {
            return Err(Error::LateIndexZero);
        }
        tally.matching.clone_from(&matched.warning);
        tally.first_rows.resize_with(typed.len(), Oddities::default);
        let mut columns = Columns::numbered(rows.iter().map(|&row| table.lines[row]).collect());
        for (index, (field, typed)) in self.0.fields.iter().zip(typed).enumerate() {
            let Typed { values, oddities } = typed?;
            tally.add(index, field, &oddities, table.is_paused)?;
            columns = columns.with(&self.0.names[field.column], values)?;
        }
        tally.past_first_rows |= !table.is_paused;
        Ok(columns)
    }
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
