//! Taking out of a model the rare categories that format 1 stored.

use genboost_learn::{self as learn, Archive, Features, LEAST_LEVEL_ROWS, Values};
use serde_json::{Value, json};

use super::encoder::parse;
use super::refit::{counts, rows_for_one_hot};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::model::Model;

impl Model {
    /// Whether it holds hashes of rows, or may hold rare categories, as a model of format 1 does.
    pub fn needs_stripping(&self) -> bool {
        (self.past.as_ref()).is_some_and(|past| {
            past.holds_rare_levels || (self.format < Self::FORMAT && !past.is_bare)
        })
    }

    /// Forgets the rare categories that a model from format 1 holds, so that it can be saved and
    /// shared. Without its `training` rows some cannot be counted; their columns are returned.
    pub fn strip(&mut self, training: Option<&Data>) -> Result<Vec<String>> {
        let Some(data) = training.filter(|_| self.schema().is_some()) else {
            return self.forget_rare_levels(None);
        };
        // Counts from other rows would forget the wrong categories.
        let (dataset, _) = self.dataset(data)?;
        let hashes = self.fitted.encoder().fingerprints(&dataset)?;
        let is_other = |known: Vec<u64>| {
            hashes.len() < self.fitted.summary().rows
                || hashes.iter().any(|hash| known.binary_search(hash).is_err())
        };
        if self.fitted.training_rows().is_some_and(is_other) {
            return Err(Error::NotTrainingRows);
        }
        self.forget_rare_levels(Some(dataset.features()))
    }

    /// The same, by `training` rows that are known to be the model's.
    pub(crate) fn forget_rare_levels(
        &mut self,
        training: Option<&Features>,
    ) -> Result<Vec<String>> {
        let Some(past) = self.past.as_mut().filter(|past| past.holds_rare_levels) else {
            return Ok(Vec::new());
        };
        let (mut archive, mut doubtful) = (Archive::default(), Vec::new());
        self.fitted.store(&mut archive)?;
        let mut layout: Value = archive.get(learn::Model::ENTRY)?;
        let (rows, each): (usize, usize) = (
            parse(&layout["header"]["rows"])?,
            parse(&layout["encoder"]["statistics"])?,
        );
        for (index, column) in parse::<Vec<Value>>(&layout["encoder"]["columns"])?
            .iter()
            .enumerate()
        {
            let Some(stored) = column["encoding"].get("levels") else {
                continue;
            };
            let (name, levels): (String, Vec<Option<String>>) =
                (parse(&column["name"])?, parse(&stored["levels"])?);
            let (one_hot, frequencies): (usize, Vec<f64>) =
                (parse(&stored["one_hot"])?, parse(&stored["frequencies"])?);
            let counted = match training {
                Some(Features::Table(table)) => {
                    table.get(&name).and_then(Values::categories).map(counts)
                }
                _ => None,
            };
            // A missing value and the two truth values are nobody's text.
            let private = (0..)
                .zip(&levels)
                .filter_map(|(place, level)| Some((place, level.as_deref()?)));
            let private = private.filter(|(_, level)| !matches!(*level, "" | "0" | "1"));
            let scale = frequencies
                .first()
                .map(|&first| commonest_count(first) + 1.0);
            for (place, level) in private {
                let is_rare = match (&counted, scale) {
                    (Some(counted), _) => counted
                        .get(level)
                        .is_none_or(|&rows| rows < LEAST_LEVEL_ROWS),
                    (None, Some(scale)) => {
                        scale.powf(frequencies[place]) < LEAST_LEVEL_ROWS as f64 - 0.5
                    }
                    // These share an indicator with the unknown levels, so no prediction changes.
                    (None, None) => place >= one_hot,
                };
                if !is_rare {
                    let is_doubtful = counted.is_none()
                        && scale.is_none()
                        && rows_for_one_hot(levels.len(), rows) < LEAST_LEVEL_ROWS;
                    doubtful.extend(
                        (is_doubtful && doubtful.last() != Some(&name)).then(|| name.clone()),
                    );
                    continue;
                }
                let stored = &mut layout["encoder"]["columns"][index]["encoding"]["levels"];
                stored["levels"][place] = Value::Null;
                if scale.is_some() {
                    stored["frequencies"][place] = json!(0.0);
                    for table in layout["statistics"].as_array_mut().into_iter().flatten() {
                        (place * each..(place + 1) * each)
                            .for_each(|at| table[index][at] = json!(0));
                    }
                }
            }
        }
        archive.put(learn::Model::ENTRY, &layout)?;
        let (stripped, hashes) = (
            learn::Model::restore(&archive, "model")?,
            self.fitted.training_rows(),
        );
        self.fitted = hashes
            .into_iter()
            .fold(stripped, learn::Model::with_training_rows);
        past.holds_rare_levels = !doubtful.is_empty();
        Ok(doubtful)
    }
}

/// About how many rows the commonest level had, from its `frequency`: `ln(rows) / ln(rows + 1)`.
fn commonest_count(frequency: f64) -> f64 {
    let mut rows = 1.0_f64;
    while rows < 1e7 && rows.ln() / (rows + 1.0).ln() < frequency - 1e-7 {
        rows = (rows * 1.01).ceil();
    }
    rows
}
