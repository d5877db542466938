//! Deciding the type of each column.

use super::codes;
use super::content::{
    is_id, is_measured_index, is_named_index, is_prose, is_quantity, is_repeated_id, is_text,
    present,
};
use super::fields::{Field, Naming, Schema, Stored, Type};
use crate::table::contents::Table;
use crate::table::error::{Error, Result};
use crate::table::labels;
use crate::table::notation::Notation;
use crate::table::options::{Role, Roles};
use crate::table::reading::{Keys, Reading, Values};
use crate::table::warning::Warning;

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
enum Verdict {
    Kept(Field),
    /// It numbers the rows.
    Id(Field),
    /// It is the index that pandas or R saved.
    Index,
    Text,
    /// It is the same in every row.
    Constant,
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
        Ok(assigned.features().map(survey).collect())
    }
}

impl Schema {
    /// Finds the classes, and the type of each feature. It leaves out ids, free text and constants.
    pub fn infer(table: &Table, roles: &Roles) -> Result<(Self, Vec<Warning>)> {
        let assigned = roles.assign(&table.names, table.description.format)?;
        let offered = assigned.features().count();
        if offered == 0 {
            let target = table.names[assigned.target].clone();
            return Err(Error::NoFeatures { target });
        }
        let mut warnings = Vec::new();
        let (labels, word_labels) = labels::fit(table, &assigned, &mut warnings)?;

        let (mut fields, mut ids, mut texts, mut codes) = (vec![], vec![], vec![], vec![]);
        for (column, role) in assigned.features() {
            let name = table.names[column].clone();
            match judge(table, column, role, &mut warnings)? {
                // The only column that a user offers is meant as a feature.
                Verdict::Id(field) if offered == 1 => fields.push(field),
                Verdict::Id(_) | Verdict::Index => ids.push(name),
                Verdict::Text => texts.push(name),
                Verdict::Constant => {}
                Verdict::Kept(field) => {
                    codes.extend((field.holds == Type::Codes).then_some(name));
                    fields.push(field);
                }
            }
        }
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
            classes: labels.classes,
            word_labels,
            fields,
        };
        Ok((Self(stored), warnings))
    }
}

fn judge(table: &Table, column: usize, role: Role, warnings: &mut Vec<Warning>) -> Result<Verdict> {
    let reading = Reading::new(table, column, Notation::default(), &[]);
    let field = |holds, lenient| Field {
        column,
        notation: reading.notation,
        holds,
        lenient,
    };
    let quantity =
        |holds, values: &Values| field(holds, role == Role::Numeric || !values.words.is_empty());
    let if_varying = |holds, values: &Values| match values
        .values
        .iter()
        .all(|value| value.to_bits() == values.values[0].to_bits())
    {
        true => Verdict::Constant,
        false => Verdict::Kept(quantity(holds, values)),
    };
    let categories = |(keys, spelled): (Keys, bool), declared| match keys.distinct.len() {
        ..=1 => Verdict::Constant,
        _ => Verdict::Kept(field(Type::Categories { spelled, declared }, false)),
    };

    let is_free = role == Role::Feature;
    if table.columns[column].is_blank() {
        return Ok(Verdict::Constant);
    }
    if role == Role::Categorical || (is_free && table.nominal.contains(&column)) {
        return Ok(categories(codes::keys(&reading), true));
    }
    let is_index = column < table.index_columns || is_named_index(reading.name());
    if is_free && is_index && !is_measured_index(&reading) {
        return Ok(Verdict::Index);
    }

    let numbers = reading.numbers();
    let is_numeric = is_quantity(&reading, &numbers);
    if !is_numeric
        && let durations = reading.durations()
        && is_quantity(&reading, &durations)
    {
        return Ok(if_varying(Type::Durations, &durations));
    }
    if is_numeric || !is_free {
        reading.unambiguous(&numbers, false)?;
        let values = &numbers.values;
        return Ok(
            match is_free
                .then(|| codes::among_numbers(&reading, values))
                .flatten()
            {
                Some(keys) if is_text(&keys) => Verdict::Text,
                Some(_) => Verdict::Kept(quantity(Type::Codes, &numbers)),
                None if is_free
                    && (is_id(reading.name(), column, values)
                        || is_repeated_id(table, column, values)) =>
                {
                    Verdict::Id(quantity(Type::Numbers, &numbers))
                }
                None => if_varying(Type::Numbers, &numbers),
            },
        );
    }
    let dates = reading.dates(true);
    if is_quantity(&reading, &dates) {
        reading.unambiguous(&dates, true)?;
        return Ok(if_varying(Type::Times { wall_clock: true }, &dates));
    }

    let keys = codes::keys(&reading);
    if is_text(&keys.0) || is_prose(&keys.0) {
        return Ok(Verdict::Text);
    }
    let mixed = [numbers, dates]
        .into_iter()
        .find(|values| present(values) >= values.words.len());
    warnings.extend(mixed.map(|mixed| Warning::MixedColumn {
        words: mixed.words.len(),
        first: reading.place(mixed.words[0]),
    }));
    Ok(categories(keys, false))
}
