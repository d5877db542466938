//! Fitting an encoder on training rows.

use super::Encoder;
use super::apply::{self, Tally};
use super::category::Categories;
use super::feature::{Encoding, Feature, Quantity};
use super::infer::{Content, infer, is_id};
use super::matching::Matched;
use super::scale::{self, Summary};
use super::stored::{Naming, Stored, VERSION};
use crate::table::contents::Table;
use crate::table::error::{Error, Result};
use crate::table::labels;
use crate::table::notation::{Notation, Reading, Values};
use crate::table::options::{Role, Roles};
use crate::table::warning::Warning;

/// A feature, and for numbers the summary by which they may come to share a scale.
type Candidate = (Feature, Option<Summary>);

pub(super) fn fit(table: &Table, roles: &Roles, rows: &[usize]) -> Result<(Encoder, Vec<Warning>)> {
    let assigned = roles.assign(&table.names)?;
    let target = table.names[assigned.target].clone();
    let is_feature =
        |role: &Role| matches!(role, Role::Feature | Role::Categorical | Role::Numeric);
    if !assigned.roles.iter().any(is_feature) {
        return Err(Error::NoFeatures { target });
    }
    let mut warnings = Vec::new();
    let all = labels::fit(table, &assigned, &mut warnings)?;
    let labelled = |row: &usize| {
        all.rows
            .binary_search(row)
            .ok()
            .map(|index| (*row, all.labels[index]))
    };
    let (rows, labels): (Vec<_>, Vec<_>) = rows.iter().filter_map(labelled).unzip();
    if rows.is_empty() {
        return Err(Error::NoLabels { column: target });
    }

    let (mut kept, mut ids, mut texts) = (Vec::new(), Vec::new(), Vec::new());
    for (column, &role) in assigned
        .roles
        .iter()
        .enumerate()
        .filter(|(_, role)| is_feature(role))
    {
        let reading = Reading::new(table, column, Notation::default(), &[]);
        let candidate = |(encoding, summary)| {
            (
                Feature {
                    column,
                    notation: reading.notation,
                    encoding,
                },
                summary,
            )
        };
        match infer(&reading, role, &mut warnings)? {
            Content::Numbers(values) => {
                let id = role == Role::Feature && is_id(reading.name(), column, &values.values);
                if id { &mut ids } else { &mut kept }
                    .extend(quantity(&values, &rows, false, role).map(candidate));
            }
            Content::Dates(values) => {
                kept.extend(quantity(&values, &rows, true, role).map(candidate))
            }
            Content::Categories(keys) => {
                kept.extend(
                    Categories::fit(&keys, &rows)
                        .map(|categories| candidate((Encoding::Categories(categories), None))),
                );
            }
            Content::Text => texts.push(reading.name().to_owned()),
        }
    }
    if assigned
        .roles
        .iter()
        .filter(|role| is_feature(role))
        .count()
        == 1
    {
        // The only column that a user offers is meant as a feature.
        kept.append(&mut ids);
    }
    if !ids.is_empty() {
        let columns = ids
            .iter()
            .map(|(feature, _)| table.names[feature.column].clone())
            .collect();
        warnings.push(Warning::IdColumns { columns });
    }
    if !texts.is_empty() {
        warnings.push(Warning::TextColumns { columns: texts });
    }
    if kept.is_empty() {
        warnings.push(Warning::NothingVaries);
    }

    let mut encoder = Encoder(Stored {
        version: VERSION,
        names: table.names.clone(),
        naming: Naming::of(table),
        delimiter: table.description.delimiter,
        missing: table.options.missing.clone(),
        target: assigned.target,
        weight: assigned.roles.iter().position(|&role| role == Role::Weight),
        classes: all.classes,
        features: share_scales(kept),
    });
    fit_shares(&mut encoder, table, &rows, &labels)?;
    Ok((encoder, warnings))
}

/// `None` for a column that is the same in every training row.
fn quantity(
    values: &Values,
    rows: &[usize],
    date: bool,
    role: Role,
) -> Option<(Encoding, Option<Summary>)> {
    let training = || rows.iter().map(|&row| values.values[row]);
    let summary = Summary::new(training().collect())
        .filter(|summary| summary.varies || summary.has_missing)?;
    let cycles = if date {
        2 + usize::from(training().any(|days| days.fract().abs() > 0.0))
    } else {
        0
    };
    let lenient = role == Role::Numeric || !values.words.is_empty();
    let quantity = Quantity {
        scale: summary.scale,
        flag: summary.has_missing,
        lenient,
        cycles,
    };
    Some((Encoding::Quantity(quantity), (!date).then_some(summary)))
}

fn share_scales(mut candidates: Vec<Candidate>) -> Vec<Feature> {
    scale::share(
        &mut candidates
            .iter_mut()
            .filter_map(|(_, summary)| summary.as_mut())
            .collect::<Vec<_>>(),
    );
    let finish = |(mut feature, summary): Candidate| {
        if let (Encoding::Quantity(quantity), Some(summary)) = (&mut feature.encoding, summary) {
            quantity.scale = summary.scale;
        }
        feature
    };
    candidates.into_iter().map(finish).collect()
}

/// Class shares come last, as a row's fold depends on all of its features.
fn fit_shares(
    encoder: &mut Encoder,
    table: &Table,
    rows: &[usize],
    labels: &[usize],
) -> Result<()> {
    let needs_shares = |feature: &Feature| matches!(&feature.encoding, Encoding::Categories(categories) if categories.needs_shares());
    if !encoder.0.features.iter().any(needs_shares) {
        return Ok(());
    }
    let matched = Matched::new(encoder, table)?;
    let scan = apply::scan(
        encoder,
        table,
        &matched,
        rows,
        &mut Tally::default(),
        |_, _, _| {},
    )?;
    let classes = encoder.0.classes.len();
    for (index, levels) in scan.levels {
        if let Encoding::Categories(categories) = &mut encoder.0.features[index].encoding {
            categories.fit_shares(&levels, &scan.hashes, labels, classes);
        }
    }
    Ok(())
}
