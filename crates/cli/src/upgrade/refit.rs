//! Format 1's checkpoints held no encoder, only a digest of the rows that it made. This fits it
//! again by that format's rules, to the bit.

use std::collections::HashMap;
use std::f64::consts::TAU;

use genboost_learn::{self as learn, Categories, Features, Scale, Values};
use ndarray::{Array2, CowArray, Ix2, s};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::encoder::{Column, Encoder, Encoding, FOLDS, Statistics, field, parse};
use crate::error::Result;
use crate::reading::Labelled;
use crate::table::{Role, Roles, Schema, Survey, Table, Warning};

const MAX_ONE_HOT: usize = 64;
const MAX_LEVELS: usize = 20_000;
const MAX_SHARES: usize = 8;
const PRIOR_ROWS: f64 = 10.0;
const PERIODS: [f64; 3] = [365.2425, 7.0, 1.0];

/// `today`'s schema of `table`, with the types and classes that format 1 found. It had no
/// durations, codes or indexes, and took a label such as `NA` as missing.
pub(super) fn schema(
    today: &Schema,
    warnings: &[Warning],
    table: &Table,
    roles: &Roles,
) -> Result<Schema> {
    let mut schema = json!(today);
    let (surveys, typed) = (table.survey(roles)?, schema["fields"].take());
    let retyped = |survey: &Survey| {
        let cycles = match survey.role {
            Role::Categorical => None,
            Role::Numeric => Some(0),
            _ if survey.is_id && surveys.len() > 1 => return None,
            _ if survey.is_numbers => Some(0),
            _ if survey.is_dates => Some(2),
            _ if survey.is_text => return None,
            _ => None,
        };
        let same = typed
            .as_array()?
            .iter()
            .find(|field| field["column"] == survey.column);
        let notation = same.map_or(json!({}), |field| field["notation"].clone());
        Some(field(
            survey.column,
            &notation,
            cycles,
            survey.has_strays || survey.role == Role::Numeric,
        ))
    };
    let is_marker = |class: &String| {
        (warnings.iter()).any(
            |warning| matches!(warning, Warning::MarkerLabels { labels } if labels.contains(class)),
        )
    };
    schema["fields"] = surveys.iter().filter_map(retyped).collect();
    schema["classes"] = today
        .classes()
        .iter()
        .filter(|class| !is_marker(class))
        .cloned()
        .collect();
    schema["word_labels"] = json!(false);
    parse(&schema)
}

impl Encoder {
    /// For the tuned recipe, numbers had a unit 1,024 times larger, so that only its networks clipped them.
    pub(super) fn fit(rows: &Labelled, classes: usize, is_tuned: bool) -> Result<Self> {
        let Features::Table(table) = &rows.features else {
            return Ok(Self::default());
        };
        let numbers = table
            .iter()
            .filter(|(_, values)| matches!(values, Values::Numbers(_)));
        let mut shared = Scale::by_quartiles(&Vec::from_iter(
            numbers.filter_map(|(_, values)| values.numbers()),
        ))
        .into_iter();
        let column = |(name, values): (&str, &Values)| {
            let (mut scale, numbers, cycles) = match values {
                Values::Numbers(numbers) => (shared.next()??, numbers, 0),
                Values::Times(days) => {
                    let has_clock = days.iter().any(|days| days.fract().abs() > 0.0);
                    (
                        Scale::by_quartiles(&[days])[0]?,
                        days,
                        2 + u8::from(has_clock),
                    )
                }
                _ => {
                    return Some(Column {
                        name: name.to_owned(),
                        encoding: levels(values.categories()?)?,
                    });
                }
            };
            if is_tuned {
                scale.spread = (scale.spread * 1024.0).min(f64::MAX);
            }
            let encoding = Encoding::Quantity {
                scale,
                flag: numbers.iter().any(f64::is_nan),
                cycles,
            };
            Some(Column {
                name: name.to_owned(),
                encoding,
            })
        };
        let mut encoder = Self {
            columns: table.iter().filter_map(column).collect(),
            image: None,
        };
        let folds = encoder.folds(&rows.features)?;
        for Column { name, encoding } in &mut encoder.columns {
            if let Encoding::Categories {
                levels,
                statistics: Some(statistics),
                ..
            } = encoding
            {
                let places = places(levels, table.get(name).and_then(Values::categories));
                statistics.fit(&places, &folds, &rows.labels, classes);
            }
        }
        Ok(encoder)
    }

    fn folds(&self, features: &Features) -> Result<Vec<usize>> {
        let hashes = parse::<learn::Encoder>(&self.converted())?.hashes(features)?;
        Ok(hashes
            .iter()
            .map(|hash| (hash % FOLDS as u64) as usize)
            .collect())
    }

    /// The rows as they left the encoder. If it has no columns, they have one of zeros.
    pub(super) fn encode<'f>(&self, features: &'f Features) -> Result<CowArray<'f, f32, Ix2>> {
        let table = match features {
            Features::Table(table) => table,
            Features::Images { pixels, .. } => return Ok(pixels.to_array()?.into()),
            _ => return Ok(Array2::zeros((features.rows(), 1)).into()),
        };
        let (folds, mut start) = (self.folds(features)?, 0);
        let mut encoded = Array2::zeros((table.rows(), self.scales().len().max(1)));
        for column in &self.columns {
            let (values, mut own) = (
                table.get(&column.name),
                encoded.slice_mut(s![.., start..start + column.width()]),
            );
            start += column.width();
            match &column.encoding {
                &Encoding::Quantity {
                    scale,
                    flag,
                    cycles,
                } => {
                    let numbers = values
                        .and_then(Values::numbers)
                        .into_iter()
                        .flat_map(|numbers| numbers.iter());
                    for (value, mut row) in numbers.zip(own.rows_mut()) {
                        if value.is_nan() {
                            row.iter_mut()
                                .skip(1)
                                .take(flag.into())
                                .for_each(|flag| *flag = 1.0);
                            continue;
                        }
                        row[0] = scale.apply(value) as f32;
                        for (cycle, period) in PERIODS.iter().take(cycles.into()).enumerate() {
                            let ((sine, cosine), place) = (
                                (TAU * (value / period).fract()).sin_cos(),
                                1 + usize::from(flag) + 2 * cycle,
                            );
                            (row[place], row[place + 1]) = (sine as f32, cosine as f32);
                        }
                    }
                }
                Encoding::Categories {
                    levels,
                    one_hot,
                    statistics,
                } => {
                    let (places, one_hot) = (
                        places(levels, values.and_then(Values::categories)),
                        usize::from(*one_hot),
                    );
                    for ((level, fold), mut row) in
                        places.into_iter().zip(&folds).zip(own.rows_mut())
                    {
                        if level.is_some() || levels.len() > one_hot {
                            row[level.unwrap_or(one_hot).min(one_hot)] = 1.0;
                        }
                        if let Some((level, of)) = level.zip(statistics.as_ref()) {
                            let shares = of.shares
                                [(level * FOLDS + fold) * usize::from(of.classes)..]
                                .iter();
                            let values = [of.frequencies[level]]
                                .into_iter()
                                .chain(shares.map(|&share| f32::from(share) / 100.0));
                            (row.iter_mut().skip(one_hot + 1).zip(values))
                                .for_each(|(output, value)| *output = value);
                        }
                    }
                }
            }
        }
        Ok(encoded.into())
    }

    pub(super) fn digest(&self, rows: &Labelled) -> Result<String> {
        let mut digest = Sha256::new();
        if let Some(image) = self.image {
            digest.update(format!("{}x{}", image.height, image.width));
        }
        for (index, row) in self.encode(&rows.features)?.outer_iter().enumerate() {
            let mut bytes = Vec::from_iter(row.iter().map(|value| value.to_le_bytes()));
            bytes.push((rows.labels[index] as u32).to_le_bytes());
            bytes.push(
                rows.weights
                    .as_ref()
                    .map_or(1.0, |weights| weights[index])
                    .to_le_bytes(),
            );
            digest.update(bytes.as_flattened());
        }
        Ok(hex::encode(digest.finalize()))
    }
}

/// How many rows have each level.
pub(super) fn counts(categories: &Categories) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    categories
        .iter()
        .for_each(|level| *counts.entry(level).or_default() += 1);
    counts
}

/// The rows that one of so many `levels` needed for an indicator of its own.
pub(super) fn rows_for_one_hot(levels: usize, rows: usize) -> usize {
    if levels <= 8 {
        1
    } else {
        (rows / 200).clamp(2, 5)
    }
}

fn levels(categories: &Categories) -> Option<Encoding> {
    let mut counted = Vec::from_iter(counts(categories));
    counted.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
    counted.truncate(MAX_LEVELS);
    let top = counted.first().filter(|_| counted.len() > 1)?.1 as f64;
    let enough = rows_for_one_hot(counted.len(), categories.rows());
    Some(Encoding::Categories {
        levels: counted.iter().map(|&(level, _)| level.to_owned()).collect(),
        one_hot: counted
            .iter()
            .take(MAX_ONE_HOT)
            .take_while(|(_, count)| *count >= enough)
            .count() as u8,
        statistics: (counted.len() > MAX_ONE_HOT).then(|| Statistics {
            frequencies: counted
                .iter()
                .map(|&(_, count)| ((count as f64).ln() / (top + 1.0).ln()) as f32)
                .collect(),
            classes: 0,
            shares: Vec::new(),
        }),
    })
}

/// Each row's place among `levels`.
fn places(levels: &[String], categories: Option<&Categories>) -> Vec<Option<usize>> {
    let known = HashMap::<_, _>::from_iter(levels.iter().map(String::as_str).zip(0..));
    categories
        .into_iter()
        .flat_map(Categories::iter)
        .map(|level| known.get(level).copied())
        .collect()
}

impl Statistics {
    /// Each fold has the shares of the commonest classes among the other folds' rows.
    fn fit(&mut self, levels: &[Option<usize>], folds: &[usize], labels: &[usize], classes: usize) {
        let mut sizes = Vec::from_iter((0..classes).map(|class| (0_usize, class)));
        labels.iter().for_each(|&label| sizes[label].0 += 1);
        sizes.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
        sizes.truncate(if classes == 2 { 1 } else { MAX_SHARES });
        let mut by_level = vec![Vec::new(); self.frequencies.len()];
        for (row, level) in levels.iter().enumerate() {
            level.iter().for_each(|&level| by_level[level].push(row));
        }
        self.classes = sizes.len() as u8;
        for (rows, fold) in by_level
            .iter()
            .flat_map(|rows| (0..FOLDS).map(move |fold| (rows, fold)))
        {
            let others = || rows.iter().filter(|&&row| folds[row] != fold);
            for &(size, class) in &sizes {
                let prior = (size as f64 + 0.5) / (labels.len() as f64 + 1.0);
                let hits = others().filter(|&&row| labels[row] == class).count() as f64;
                let share = (hits + PRIOR_ROWS * prior) / (others().count() as f64 + PRIOR_ROWS);
                let lift = 2.0 * (share - prior) / (prior * (1.0 - prior)).sqrt();
                self.shares
                    .push((lift.clamp(-3.0, 3.0) * 100.0).round() as i16);
            }
        }
    }
}
