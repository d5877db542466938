//! The blend of what a `tuned` checkpoint of format 1 holds, weighed on the rows that it held out.

use genboost_boost::Error::Resume;
use genboost_boost::Model as Network;
use genboost_learn::{Archive, Columns, Estimator, Features, Input, Scaling, Score, Target, blend};
use ndarray::{Array2, Axis};
use serde::Deserialize;
use serde_json::{Value, json};

use super::classifier::{Part, assemble};
use super::encoder::{Encoder, damaged, parse};
use super::folds;
use super::past::Past;
use crate::error::Result;
use crate::model::Model;
use crate::reading::{Labelled, Reading};

/// The piecewise-linear bins of a column, in a network that had them.
const RAMPS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub key: Key,
    /// Its `kind` and `entry`.
    pub stored: Value,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Key {
    pub family: String,
    pub number: usize,
}

/// What the fit was given.
pub(super) struct SoFar<'a> {
    pub reading: &'a Reading,
    pub encoder: &'a Encoder,
    pub rows: &'a Labelled,
    pub given: Option<&'a Labelled>,
    pub estimator: &'a Estimator,
}

struct Family<'a> {
    members: Vec<&'a Member>,
    rounds: usize,
    /// A network's own scales.
    second: Option<Vec<Input>>,
}

impl SoFar<'_> {
    pub fn model(&self, mut archive: Archive, members: &[Member], past: &Past) -> Result<Model> {
        let folds = match self.given {
            Some(given) => {
                vec![given.with_weight(); if self.encoder.image.is_some() { 1 } else { 2 }]
            }
            None => folds::after_encoding(
                self.rows,
                &self.estimator.validation,
                &self.estimator.options,
            ),
        };
        let mut families = Vec::new();
        for members in members.chunk_by(|a, b| a.key.family == b.key.family) {
            families.extend(self.family(&archive, members, folds.len().max(1))?);
        }
        if families.is_empty() {
            return Err(Resume("no whole round").into());
        }

        let (mut header, mut parts) = (self.header(), Vec::new());
        if folds.is_empty() {
            parts.push(families[0].part(self.encoder, &families[0].members)?);
        } else {
            let judged = self.given.unwrap_or(self.rows);
            let target = self
                .reading
                .dataset(judged.clone())?
                .0
                .target()
                .select(&folds.concat());
            let mut calibrated = Vec::new();
            for family in &families {
                let scores = self.held_out_scores(&mut archive, family, judged, &folds)?;
                let factor = blend::calibrate(scores.view(), &target)?;
                calibrated.push((scores * factor, factor));
            }
            let weights = blend::weigh(
                &Vec::from_iter(calibrated.iter().map(|(scores, _)| scores.view())),
                &target,
            )?;
            let total = weights.iter().flatten().sum::<f32>().max(f32::MIN_POSITIVE);
            let mut sum = Array2::zeros(calibrated[0].0.dim());
            for ((family, (scores, factor)), weight) in
                families.iter().zip(&calibrated).zip(weights)
            {
                let Some(weight) = weight else { continue };
                let mut part = family.part(self.encoder, &family.members)?;
                (part.header["weight"], part.header["share"]) =
                    (json!(weight * factor), json!(weight / total));
                part.header["validation"] = json!(score(scores, &target)?);
                parts.push(part);
                sum.scaled_add(weight, scores);
            }
            header["validation"] = json!(score(&sum, &target)?);
            header["held_out_rows"] =
                json!(self.given.map_or(target.rows(), |given| given.labels.len()));
        }

        let fitted = assemble(
            &mut archive,
            header,
            self.encoder,
            self.reading.classes(),
            parts,
        )?;
        let mut hashes = Vec::new();
        for rows in [Some(self.rows), self.given].into_iter().flatten() {
            hashes.extend(
                fitted
                    .encoder()
                    .fingerprints(&self.reading.dataset(rows.clone())?.0)?,
            );
        }
        Ok(Model {
            reading: self.reading.clone().of_sources(fitted.encoder()),
            fitted: fitted.with_training_rows(hashes),
            past: Some(past.clone()),
            format: Model::FORMAT,
            annotation: None,
        })
    }

    fn header(&self) -> Value {
        json!({
            "options": self.estimator.options, "rows": self.rows.with_weight().len(), "held_out_rows": 0,
            "constant_scores": vec![0.0; self.reading.classes().len()], "cut_short": true, "curve": [],
        })
    }

    /// The member of each fold, if all have begun, at the round of least held-out loss or else the last.
    fn family<'m>(
        &self,
        archive: &Archive,
        members: &'m [Member],
        folds: usize,
    ) -> Result<Option<Family<'m>>> {
        let (members, mut curves) = (
            Vec::from_iter(members.iter().filter(|member| member.key.number < folds)),
            Vec::new(),
        );
        for member in &members {
            let header: Value = archive.get(&parse::<String>(&member.stored["entry"])?)?;
            let loss = |report: &Value| {
                report.get("validation").unwrap_or(&report[1])["loss"]
                    .as_f64()
                    .unwrap_or(0.0)
            };
            curves.push(Vec::from_iter(
                parse::<Vec<Value>>(&header["reports"])?.iter().map(loss),
            ));
        }
        let loss = |round: usize| curves.iter().map(|curve| curve[round - 1]).sum::<f64>();
        let whole = curves
            .iter()
            .map(Vec::len)
            .min()
            .filter(|_| members.len() == folds)
            .unwrap_or(0);
        let Some(rounds) = (1..=whole)
            .rev()
            .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
        else {
            return Ok(None);
        };
        let mut second = None;
        if members[0].stored["kind"] == "network" && self.encoder.image.is_none() {
            let used = self.rows.features.select(&self.rows.with_weight())?;
            let features = self.encoder.encode(&used)?;
            let network =
                Network::restore(archive, &parse::<String>(&members[0].stored["entry"])?)?;
            let ramps = if network.input_width() > features.ncols() {
                RAMPS
            } else {
                0
            };
            second = Some(
                Scaling::Robust { ramps }
                    .fit(features.view())?
                    .inputs()
                    .to_vec(),
            );
        }
        Ok(Some(Family {
            members,
            rounds,
            second,
        }))
    }

    /// Fold after fold. The rows keep their own folds' class shares here, as the mean of all folds
    /// holds their labels.
    fn held_out_scores(
        &self,
        archive: &mut Archive,
        family: &Family,
        judged: &Labelled,
        folds: &[Vec<usize>],
    ) -> Result<Array2<f32>> {
        let mut scores = Array2::zeros((0, self.reading.classes().len()));
        for (member, rows) in family.members.iter().zip(folds) {
            let (mut features, mut encoder) = (
                judged.features.select(rows)?,
                Encoder {
                    image: self.encoder.image,
                    ..Encoder::default()
                },
            );
            if encoder.image.is_none() {
                let encoded = Columns::from_array(self.encoder.encode(&features)?.view());
                encoder = Encoder::identity(encoded.iter().map(|(name, _)| name.to_owned()));
                features = Features::Table(encoded);
            }
            let alone = assemble(
                archive,
                self.header(),
                &encoder,
                self.reading.classes(),
                vec![family.part(&encoder, &[member])?],
            )?;
            scores
                .append(Axis(0), alone.scores(&features)?.view())
                .map_err(damaged)?;
        }
        Ok(scores)
    }
}

impl Family<'_> {
    /// With the whole weight.
    fn part(&self, encoder: &Encoder, members: &[&Member]) -> Result<Part> {
        Ok(Part {
            header: json!({ "family": self.members[0].key.family, "rounds": self.rounds, "weight": 1.0, "share": 1.0 }),
            scaler: (self.second.as_ref())
                .map_or_else(|| encoder.scaler(), |second| encoder.scaler_before(second))?,
            members: members
                .iter()
                .map(|member| (member.key.number, member.stored.clone()))
                .collect(),
        })
    }
}

fn score(scores: &Array2<f32>, target: &Target) -> Result<Score> {
    Ok(genboost_boost::Loss::CrossEntropy
        .objective(0.0)?
        .score(scores.view(), target)?)
}
