//! Format 1's encoder of a table, as today's schema, encoder and scalers.

use std::iter::repeat_n;

use genboost_learn::{Expansion, Input, Scale, Scaler, Shape};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result};

/// A row's features hashed to one of this many folds, each with class shares of its own.
pub(super) const FOLDS: usize = 5;
/// The bound of the encoder's smooth clip.
pub(super) const CLIP: f64 = 3.0;

/// The columns in use. Images have none.
#[derive(Default)]
pub(super) struct Encoder {
    pub columns: Vec<Column>,
    pub image: Option<Shape>,
}

pub(super) struct Column {
    pub name: String,
    pub encoding: Encoding,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Encoding {
    /// The scaled value, then any flag for a missing one, then a sine and a cosine for each cycle.
    Quantity {
        scale: Scale,
        flag: bool,
        cycles: u8,
    },
    /// The indicators, then any frequency and shares.
    Categories {
        levels: Vec<String>,
        one_hot: u8,
        statistics: Option<Statistics>,
    },
}

#[derive(Deserialize)]
pub(super) struct Statistics {
    pub frequencies: Vec<f32>,
    pub classes: u8,
    /// By level, fold and class, in hundredths.
    pub shares: Vec<i16>,
}

pub(super) fn damaged(cause: impl ToString) -> Error {
    genboost_boost::Error::Damaged(cause.to_string()).into()
}

pub(super) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(damaged)
}

/// How format 1 read a column, as a field of a schema. It knew no codes, and brought times to UTC.
pub(super) fn field(column: usize, notation: &Value, cycles: Option<u8>, lenient: bool) -> Value {
    let holds = match cycles {
        Some(0) => json!("numbers"),
        Some(_) => json!({ "times": { "wall_clock": false } }),
        None => json!({ "categories": { "spelled": false, "declared": true } }),
    };
    json!({ "column": column, "notation": notation, "holds": holds, "lenient": lenient })
}

impl Encoder {
    /// The stored encoder, and the schema that it held too.
    pub fn read(mut stored: Value) -> Result<(Self, Value)> {
        let names: Vec<String> = parse(&stored["names"])?;
        let (mut encoder, mut fields) = (Self::default(), Vec::new());
        for feature in parse::<Vec<Value>>(&stored["features"])? {
            let (column, mut encoding): (usize, _) =
                (parse(&feature["column"])?, parse(&feature["encoding"])?);
            let mut cycles = None;
            if let Encoding::Quantity {
                scale, cycles: own, ..
            } = &mut encoding
            {
                (scale.clip, cycles) = (Some(CLIP), Some(*own));
            }
            let lenient = feature["encoding"]["quantity"]["lenient"] == true;
            fields.push(field(column, &feature["notation"], cycles, lenient));
            let name = names
                .get(column)
                .cloned()
                .ok_or_else(|| damaged("it uses a column that it does not name"))?;
            encoder.columns.push(Column { name, encoding });
        }
        (stored["fields"], stored["word_labels"]) = (fields.into(), false.into());
        Ok((encoder, stored))
    }

    /// For features that were given as an array.
    pub fn identity(names: impl Iterator<Item = String>) -> Self {
        let encoding = || Encoding::Quantity {
            scale: Scale::IDENTITY,
            flag: false,
            cycles: 0,
        };
        let columns = names
            .map(|name| Column {
                name,
                encoding: encoding(),
            })
            .collect();
        Self {
            columns,
            image: None,
        }
    }

    pub fn has_levels(&self) -> bool {
        (self.columns.iter()).any(|column| matches!(column.encoding, Encoding::Categories { .. }))
    }

    /// Today's encoder, as its file has it.
    pub fn converted(&self) -> Value {
        let column = |Column { name, encoding }: &Column| {
            let encoding = match encoding {
                Encoding::Quantity {
                    scale,
                    flag,
                    cycles,
                } => {
                    json!({ "number": { "fill": scale.centre, "flag": flag, "cycles": cycles } })
                }
                Encoding::Categories {
                    levels,
                    one_hot,
                    statistics,
                } => {
                    let frequencies = statistics.as_ref().map_or(&[][..], |of| &of.frequencies);
                    json!({ "levels": { "levels": levels, "spelled": false, "one_hot": one_hot, "frequencies": frequencies } })
                }
            };
            json!({ "name": name, "encoding": encoding })
        };
        let statistics = self
            .columns
            .iter()
            .find_map(Column::statistics)
            .map_or(0, |of| of.classes);
        json!({ "columns": Vec::from_iter(self.columns.iter().map(column)), "statistics": statistics, "image": self.image })
    }

    /// Today's tables of statistics: one, the mean of the folds, or else none.
    pub fn statistics(&self) -> Value {
        let means = |of: &Statistics| {
            let classes = usize::from(of.classes).max(1);
            let mean = move |level: &[i16], class: usize| {
                let sum: f64 = level
                    .iter()
                    .skip(class)
                    .step_by(classes)
                    .map(|&share| f64::from(share))
                    .sum();
                (sum / FOLDS as f64).round() as i16
            };
            let levels = of.shares.chunks(FOLDS * classes);
            Vec::from_iter(
                levels.flat_map(|level| (0..classes).map(move |class| mean(level, class))),
            )
        };
        let table = Vec::from_iter(
            self.columns
                .iter()
                .map(|column| column.statistics().map(means).unwrap_or_default()),
        );
        json!(Vec::from_iter(
            table
                .iter()
                .any(|means| !means.is_empty())
                .then_some(&table)
        ))
    }

    /// The scale of each feature.
    pub fn scales(&self) -> Vec<Scale> {
        let scales = self.columns.iter().flat_map(|column| {
            let first = match column.encoding {
                Encoding::Quantity { scale, .. } => scale,
                Encoding::Categories { .. } => Scale::IDENTITY,
            };
            [first]
                .into_iter()
                .chain(repeat_n(Scale::IDENTITY, column.width().saturating_sub(1)))
        });
        scales.collect()
    }

    /// What trees and the paper's network read: the features as they left the encoder.
    pub fn scaler(&self) -> Result<Scaler> {
        let inputs = Vec::from_iter(
            (0..)
                .zip(self.scales())
                .map(|(feature, scale)| Input::new(feature, scale)),
        );
        Ok(Scaler::new(inputs.len(), inputs)?)
    }

    /// What a tuned network read: `second`, of the features as they left the encoder.
    ///
    /// Two smooth clips with one centre are one clip. Where the centres differ, the first has a
    /// unit 1,024 times too large, and is as good as straight.
    pub fn scaler_before(&self, second: &[Input]) -> Result<Scaler> {
        let scales = self.scales();
        let composed = |Input {
                            feature,
                            scale: outer,
                            expansion,
                        }: &Input| {
            let inner = scales
                .get(*feature)
                .ok_or_else(|| damaged("its encoding does not fit its weights"))?;
            let bend = |clip: Option<f64>| clip.map_or(0.0, |clip| clip.powi(-2));
            let unbent = outer.centre / (1.0 - outer.centre.powi(2) * bend(inner.clip)).sqrt();
            let mut scale = Scale::new(inner.centre + inner.spread * unbent, f64::MAX);
            if outer.spread < f64::MAX {
                let total = outer.spread.powi(2) * bend(inner.clip) + bend(outer.clip);
                scale.spread = (inner.spread * outer.spread).clamp(f64::MIN_POSITIVE, f64::MAX);
                scale.clip = (total > 0.0).then(|| total.sqrt().recip());
            }
            Ok(Input {
                feature: *feature,
                scale,
                expansion: expansion.clone(),
            })
        };
        Ok(Scaler::new(
            scales.len(),
            second.iter().map(composed).collect::<Result<_>>()?,
        )?)
    }
}

impl Column {
    fn statistics(&self) -> Option<&Statistics> {
        match &self.encoding {
            Encoding::Categories { statistics, .. } => statistics.as_ref(),
            Encoding::Quantity { .. } => None,
        }
    }

    pub fn width(&self) -> usize {
        match &self.encoding {
            Encoding::Quantity { flag, cycles, .. } => {
                1 + usize::from(*flag) + 2 * usize::from(*cycles)
            }
            Encoding::Categories {
                levels,
                one_hot,
                statistics,
            } => {
                levels.len().min(usize::from(*one_hot) + 1)
                    + statistics
                        .as_ref()
                        .map_or(0, |of| 1 + usize::from(of.classes))
            }
        }
    }
}

/// A tuned network's own scale of one feature.
#[derive(Deserialize)]
pub(super) struct SecondScale {
    median: f64,
    /// The inverse of the spread.
    factor: f64,
    knots: Vec<f64>,
}

impl SecondScale {
    pub fn inputs(&self, feature: usize) -> Vec<Input> {
        let scale = Scale::new(self.median, self.factor.recip().min(f64::MAX));
        let mut inputs = vec![Input::new(
            feature,
            Scale {
                clip: Some(4.0),
                ..scale
            },
        )];
        if self.knots.len() > 1 {
            let expansion =
                Expansion::Ramps(self.knots.iter().map(|&knot| scale.apply(knot)).collect());
            inputs.push(Input {
                feature,
                scale,
                expansion,
            });
        }
        inputs
    }
}
