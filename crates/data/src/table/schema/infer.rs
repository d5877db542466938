//! Deciding the type of each column.

use genboost_learn::Columns;
use genboost_learn::threads::map_columns;

use super::apply::Labelled;
use super::codes;
use super::content::{
    is_id, is_language, is_measured_index, is_named_index, is_prose, is_quantity, is_repeated_id,
    is_text, present,
};
use super::design;
use super::fields::{Field, Naming, Schema, Stored, Type};
use super::matching::Matched;
use super::spellings;
use super::typed::{Parsed, Typed};
use crate::table::contents::Table;
use crate::table::error::{Error, Result};
use crate::table::labels::{self, Labels};
use crate::table::notation::Notation;
use crate::table::options::{Role, Roles};
use crate::table::reading::{Keys, Reading, Values};
use crate::table::warning::Warning;

/// The columns that are no features, but are handed on as they may hold repeated ids.
const MOST_LEFT_OUT: usize = 8;

/// What a feature's cells could be read as, from [`Table::survey`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// The column's position, from 0.
    pub column: usize,
    /// What the user said of it.
    pub role: Role,
    /// Whether they are numbers, but for stray words.
    pub is_numbers: bool,
    /// Whether they are dates, but for stray words.
    pub is_dates: bool,
    /// Whether there are such words.
    pub has_strays: bool,
    /// Whether they number the rows.
    pub is_id: bool,
    /// Whether most of them stand only once.
    pub is_text: bool,
}

/// What becomes of a column.
enum Verdict<T> {
    /// With its cells, as far as they were made sense of.
    Kept(Field, T),
    /// It numbers the rows, or is the index that pandas or R saved.
    Id,
    /// It holds codes or single words that few rows share.
    Text,
    /// It is the same in every row.
    Constant,
}

/// A schema with its warnings, and what was found of the table's rows on the way.
struct Inferred {
    schema: Schema,
    warnings: Vec<Warning>,
    labels: (Labels, Option<Warning>),
    typed: Vec<Result<Typed>>,
    /// The columns that look like ids, and then the ignored ones.
    left_out: Vec<usize>,
}

impl Table {
    /// What each feature looks like, before any type is chosen for it.
    pub fn survey(&self, roles: &Roles) -> Result<Vec<Survey>> {
        let survey = |(column, role)| {
            let reading = Reading::new(self, column, Notation::default(), &[]);
            let (numbers, dates) = (reading.numbers(), reading.dates(true));
            let is_numbers = is_quantity(&reading, &numbers);
            Survey {
                column,
                role,
                is_numbers,
                is_dates: is_quantity(&reading, &dates),
                has_strays: !(if is_numbers { &numbers } else { &dates })
                    .words
                    .is_empty(),
                is_id: is_numbers && is_id(reading.name(), column, &numbers.values),
                is_text: is_text(&reading.keys(false)),
            }
        };
        let assigned = roles.assign(&self.names, self.description.format)?;
        Ok(map_columns(self.rows(), assigned.features(), survey))
    }
}

impl Schema {
    /// Finds the classes, and the type of each feature. It leaves out ids and constants.
    pub fn infer(table: &Table, roles: &Roles) -> Result<(Self, Vec<Warning>)> {
        let Inferred {
            schema, warnings, ..
        } = Inferred::new(table, roles)?;
        Ok((schema, warnings))
    }

    /// [`Schema::infer`] and then [`Schema::labelled`], with each cell parsed once.
    pub fn infer_labelled(table: &Table, roles: &Roles) -> Result<(Self, Vec<Warning>, Labelled)> {
        let Inferred {
            schema,
            warnings,
            labels,
            typed,
            left_out,
        } = Inferred::new(table, roles)?;
        let mut rows = schema.with_labels(table, &Matched::new(&schema, table)?, labels, typed)?;
        let mut columns = Columns::new(rows.rows.len());
        for column in left_out
            .into_iter()
            .take(MOST_LEFT_OUT)
            .filter(|_| schema.group().is_none())
        {
            let reading = Reading::new(table, column, Notation::default(), &[]);
            columns = columns.with(reading.name(), design::left_out(&reading, &rows.rows))?;
        }
        rows.left_out = Some(columns);
        Ok((schema, warnings, rows))
    }
}

impl Inferred {
    fn new(table: &Table, roles: &Roles) -> Result<Self> {
        let assigned = roles.assign(&table.names, table.description.format)?;
        let offered = assigned.features().count();
        if offered == 0 {
            let target = table.names[assigned.target].clone();
            return Err(Error::NoFeatures { target });
        }
        let mut warnings = Vec::new();
        let (labels, word_labels) = labels::fit(table, &assigned, &mut warnings)?;

        let of_time = |column| {
            design::time_field(
                &Reading::new(table, column, Notation::default(), &[]),
                &labels.0.rows,
            )
        };
        let time = assigned.time.map(of_time).transpose()?;

        let verdicts = map_columns(table.rows(), assigned.features(), |(column, role)| {
            let reading = Reading::new(table, column, Notation::default(), &[]);
            let mut warning = None;
            let verdict = judge(table, &reading, role, offered == 1, &mut warning)?;
            let typed =
                |field: &Field, parsed| Typed::new(Some(&reading), field, &labels.0.rows, parsed);
            Ok::<_, Error>((column, verdict.map(typed), warning))
        });
        let (mut fields, mut typed) = (Vec::new(), Vec::new());
        let (mut ids, mut texts, mut codes) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_out = Vec::new();
        for verdict in verdicts {
            let (column, verdict, warning) = verdict?;
            // Later rows have other times, so as categories they would all be unknown.
            let is_ordered = matches!(&verdict, Verdict::Kept(field, _)
                if matches!(field.holds, Type::Numbers | Type::Durations | Type::Times { .. }));
            if assigned.time == Some(column)
                && assigned.roles[column] == Role::Feature
                && !is_ordered
            {
                continue;
            }
            left_out.extend(matches!(verdict, Verdict::Id | Verdict::Text).then_some(column));
            let name = table.names[column].clone();
            warnings.extend(warning);
            match verdict {
                Verdict::Id => ids.push(name),
                Verdict::Text => texts.push(name),
                Verdict::Constant => {}
                Verdict::Kept(field, cells) => {
                    codes.extend((field.holds == Type::Codes).then_some(name));
                    fields.push(field);
                    typed.push(cells);
                }
            }
        }
        left_out.extend(
            (0..table.names.len()).filter(|&column| assigned.roles[column] == Role::Ignored),
        );
        let some = |columns: Vec<String>| Some(columns).filter(|columns| !columns.is_empty());
        warnings.extend(some(ids).map(|columns| Warning::IdColumns { columns }));
        warnings.extend(some(texts).map(|columns| Warning::TextColumns { columns }));
        warnings.extend(some(codes).map(|columns| Warning::CodeColumns { columns }));
        let stored = Stored {
            names: table.names.clone(),
            naming: Naming::of(table),
            delimiter: table.description.delimiter,
            missing: table.options.missing.clone(),
            target: assigned.target,
            weight: assigned.roles.iter().position(|&role| role == Role::Weight),
            group: assigned.group,
            time,
            classes: labels.0.classes.clone(),
            word_labels,
            fields,
        };
        Ok(Self {
            schema: Schema(stored),
            warnings,
            labels,
            typed,
            left_out,
        })
    }
}

impl<T> Verdict<T> {
    fn map<U>(self, change: impl FnOnce(&Field, T) -> U) -> Verdict<U> {
        match self {
            Self::Kept(field, cells) => {
                let cells = change(&field, cells);
                Verdict::Kept(field, cells)
            }
            Self::Id => Verdict::Id,
            Self::Text => Verdict::Text,
            Self::Constant => Verdict::Constant,
        }
    }
}

/// A column that `is_alone` among the features is meant as one, even if it looks like an id.
fn judge<'a>(
    table: &Table,
    reading: &Reading<'a>,
    role: Role,
    is_alone: bool,
    warning: &mut Option<Warning>,
) -> Result<Verdict<Parsed<'a>>> {
    let column = reading.index;
    let kept = |holds, values: Option<Values>, keys: Option<Keys<'a>>| {
        let is_lenient = |values: &Values| role == Role::Numeric || !values.words.is_empty();
        let field = Field {
            column,
            notation: reading.notation,
            holds,
            lenient: values.as_ref().is_some_and(is_lenient),
            spellings: keys.as_ref().map(spellings::unusual).unwrap_or_default(),
        };
        Verdict::Kept(field, Parsed { values, keys })
    };
    let if_varying = |holds, values: Values| match values
        .values
        .iter()
        .all(|value| value.to_bits() == values.values[0].to_bits())
    {
        true => Verdict::Constant,
        false => kept(holds, Some(values), None),
    };
    let categories = |(keys, spelled): (Keys<'a>, bool), declared| match keys.distinct.len() {
        ..=1 => Verdict::Constant,
        _ => kept(Type::Categories { spelled, declared }, None, Some(keys)),
    };

    let is_free = role == Role::Feature;
    if table.columns[column].is_blank() {
        return Ok(Verdict::Constant);
    }
    if role == Role::Categorical || (is_free && table.nominal.contains(&column)) {
        return Ok(categories(codes::keys(reading), true));
    }
    let is_index = column < table.index_columns || is_named_index(reading.name());
    if is_free && is_index && !is_measured_index(reading) {
        return Ok(Verdict::Id);
    }

    if role == Role::Text {
        return Ok(kept(Type::Text, None, None));
    }
    if let Some(entries) = reading.entries() {
        return Ok(match entries.is_empty() {
            true => Verdict::Constant,
            false => kept(Type::Numbers, None, None),
        });
    }

    let numbers = reading.numbers();
    let is_numeric = is_quantity(reading, &numbers);
    if !is_numeric
        && let durations = reading.durations()
        && is_quantity(reading, &durations)
    {
        return Ok(if_varying(Type::Durations, durations));
    }
    if is_numeric || !is_free {
        reading.unambiguous(&numbers, false)?;
        let values = &numbers.values;
        return Ok(
            match is_free
                .then(|| codes::among_numbers(reading, values))
                .flatten()
            {
                Some(keys) if is_text(&keys) => Verdict::Text,
                Some(keys) => kept(Type::Codes, Some(numbers), Some(keys)),
                None if is_free
                    && (is_id(reading.name(), column, values)
                        || is_repeated_id(table, column, values)) =>
                {
                    match is_alone {
                        true => kept(Type::Numbers, Some(numbers), None),
                        false => Verdict::Id,
                    }
                }
                None => if_varying(Type::Numbers, numbers),
            },
        );
    }
    let dates = reading.dates(true);
    if is_quantity(reading, &dates) {
        reading.unambiguous(&dates, true)?;
        return Ok(if_varying(Type::Times { wall_clock: true }, dates));
    }

    let keys = codes::keys(reading);
    if is_text(&keys.0) || is_prose(&keys.0) {
        return Ok(match is_language(&keys.0) {
            true => kept(Type::Text, None, None),
            false => Verdict::Text,
        });
    }
    let mixed = [numbers, dates]
        .into_iter()
        .find(|values| present(values) >= values.words.len());
    *warning = mixed.map(|mixed| Warning::MixedColumn {
        words: mixed.words.len(),
        first: reading.place(mixed.words[0]),
    });
    Ok(categories(keys, false))
}
