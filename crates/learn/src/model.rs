//! The fitted model: `scores = Σ_families weight · mean of the members' scores`.

use std::collections::BTreeMap;
use std::sync::Arc;

use genboost_boost::engine::Evaluator;
use genboost_boost::{Model as Network, Score, Task, best_class};
use ndarray::{Array2, ArrayView1, Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use crate::assess::Baseline;
use crate::checkpoint::{Checkpoint, Origin};
use crate::dataset::Features;
use crate::encode::{Encoded, Encoder, Statistics};
use crate::error::{Error, Result};
use crate::loss::Loss;
use crate::member::{Key, Member};
use crate::recipe::{Form, Options};
use crate::scale::Scaler;
use crate::summary::{FamilySummary, RoundScore, Summary};
use crate::training_rows::TrainedOn;

/// Bounds the memory that scaled rows take in prediction.
const ROWS_AT_ONCE: usize = 4096;

/// A blend of boosted networks and trees, or one network, with calibrated probabilities.
/// Each row is scored on its own, so a stream may be given in chunks of any size.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) header: Header,
    pub(crate) encoder: Arc<Encoder>,
    pub(crate) scalers: BTreeMap<Form, Scaler>,
    /// For each fold, if any column has them. The last serves all further members.
    pub(crate) statistics: Vec<Statistics>,
    pub(crate) parts: Vec<Part>,
    pub(crate) trained_on: TrainedOn,
    pub(crate) evaluator: Arc<dyn Evaluator>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) options: Options,
    pub(crate) origin: Origin,
    pub(crate) loss: Loss,
    pub(crate) names: Vec<String>,
    pub(crate) rows: usize,
    /// The scores of a model that has no parts.
    pub(crate) constant_scores: Vec<f32>,
    pub(crate) held_out_rows: usize,
    pub(crate) validation: Option<Score>,
    pub(crate) baseline: Option<Baseline>,
    pub(crate) cut_short: bool,
    pub(crate) curve: Vec<RoundScore>,
}

/// The members of one family, each with its number.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) header: PartHeader,
    pub(crate) members: Vec<(usize, Arc<Member>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PartHeader {
    pub(crate) family: String,
    pub(crate) form: Option<Form>,
    pub(crate) rounds: usize,
    /// The factor on the members' mean.
    pub(crate) weight: f32,
    pub(crate) share: f64,
    pub(crate) validation: Option<Score>,
}

impl Model {
    /// Computes the networks with `evaluator`. A fitted model starts with the engine of its fit,
    /// and a loaded one with the CPU engine on all cores.
    #[must_use]
    pub fn with_evaluator(self, evaluator: Arc<dyn Evaluator>) -> Self {
        Self { evaluator, ..self }
    }

    /// What it predicts.
    pub fn task(&self) -> Task {
        self.header.loss.task()
    }

    /// The names of its classes, or of its outputs.
    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    /// The columns or the images that it reads.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The learning curve of every family that was tried.
    pub fn curve(&self) -> &[RoundScore] {
        &self.header.curve
    }

    /// What it holds, and how it was made.
    pub fn summary(&self) -> Summary {
        let family = |Part { header, members }: &Part| {
            let members = || members.iter().map(|(_, member)| member);
            let network = members().find_map(|member| member.network()?.network(1).ok());
            FamilySummary {
                name: header.family.clone(),
                members: members().count(),
                rounds: members()
                    .map(|member| member.blocks(header.rounds))
                    .max()
                    .unwrap_or(0),
                width: network.map(|(stages, _)| stages[0].width),
                parameters: members().map(|member| member.parameters()).sum(),
                share: header.share,
                validation: header.validation,
            }
        };
        Summary {
            options: self.header.options.clone(),
            rows: self.header.rows,
            held_out_rows: self.header.held_out_rows,
            validation: self.header.validation,
            baseline: self.header.baseline.clone(),
            cut_short: self.header.cut_short,
            families: self.parts.iter().map(family).collect(),
        }
    }

    /// Its members, from which a fit can go on. What the blend left out is trained again.
    pub fn checkpoint(&self) -> Checkpoint {
        let members = self.parts.iter().flat_map(|Part { header, members }| {
            (members.iter())
                .map(|(number, member)| (Key::new(&header.family, *number), member.clone()))
        });
        let checkpoint = Checkpoint {
            options: self.header.options.clone(),
            task: self.task(),
            origin: self.header.origin.clone(),
            encoder: self.encoder.clone(),
            scalers: self.scalers.clone(),
            members: members.collect(),
        };
        checkpoint.whole_rounds()
    }

    /// Each row's probability of each class, or its numbers. Columns match by name.
    pub fn predict(&self, features: &Features) -> Result<Array2<f32>> {
        Ok(self.header.loss.response(self.scores(features)?))
    }

    /// The likeliest class of each row, and of equals the first.
    pub fn classify(&self, features: &Features) -> Result<Vec<usize>> {
        self.check_classes()?;
        Ok(self
            .predict(features)?
            .outer_iter()
            .map(best_class)
            .collect())
    }

    /// The scores whose softmax is the probabilities, or the numbers in standard deviations.
    pub fn scores(&self, features: &Features) -> Result<Array2<f32>> {
        let all = Vec::from_iter(0..features.rows());
        self.scores_of(&Encoded::new(&self.encoder, features)?, &all)
    }

    /// The network whose features [`Self::embed`] gives, and the round with which it predicts: the
    /// first of the family of networks that has most of the blend. It reads scaled features.
    pub fn network(&self) -> Option<(&Network, usize)> {
        let part = self.leading_networks()?;
        let network = part.members[0].1.network()?;
        Some((network, part.header.rounds.min(network.reports().len())))
    }

    /// That network's features `φ_t(x)` after `round`, or after the one with which it predicts.
    pub fn embed(&self, features: &Features, round: Option<usize>) -> Result<Array2<f32>> {
        let (part, (network, own_round)) = self
            .leading_networks()
            .zip(self.network())
            .ok_or(Error::NoNetwork)?;
        let (encoded, all) = (
            Encoded::new(&self.encoder, features)?,
            Vec::from_iter(0..features.rows()),
        );
        let inputs = self.inputs(part, part.members[0].0, &encoded, &all);
        Ok(network.embed_with(&*self.evaluator, inputs.view(), round.unwrap_or(own_round))?)
    }

    fn leading_networks(&self) -> Option<&Part> {
        let networks = self
            .parts
            .iter()
            .filter(|part| part.members[0].1.network().is_some());
        networks.min_by(|a, b| b.header.share.total_cmp(&a.header.share))
    }

    pub(crate) fn check_classes(&self) -> Result<()> {
        match self.task() {
            Task::Classes(_) => Ok(()),
            Task::Numbers(_) => Err(genboost_boost::Error::NotClasses.into()),
        }
    }

    pub(crate) fn responses(&self, encoded: &Encoded, rows: &[usize]) -> Result<Array2<f32>> {
        Ok(self.header.loss.response(self.scores_of(encoded, rows)?))
    }

    /// The one way from encoded rows, which ascend, to an answer.
    pub(crate) fn scores_of(&self, encoded: &Encoded, rows: &[usize]) -> Result<Array2<f32>> {
        let mut scores = Array2::zeros((rows.len(), self.task().outputs()));
        if self.parts.is_empty() {
            scores += &ArrayView1::from(&self.header.constant_scores);
        }
        for (rows, mut sum) in rows
            .chunks(ROWS_AT_ONCE)
            .zip(scores.axis_chunks_iter_mut(Axis(0), ROWS_AT_ONCE))
        {
            for part @ Part { header, members } in &self.parts {
                // Members read the same inputs, unless their folds have statistics.
                for alike in members.chunk_by(|_, _| self.statistics.len() <= 1) {
                    let inputs = self.inputs(part, alike[0].0, encoded, rows);
                    for (_, member) in alike {
                        let scores =
                            member.scores(&*self.evaluator, inputs.view(), header.rounds)?;
                        sum.scaled_add(header.weight / members.len() as f32, &scores);
                    }
                }
            }
        }
        match scores.iter().all(|score| score.is_finite()) {
            true => Ok(scores),
            false => Err(Error::NotFinite),
        }
    }

    fn inputs<'e>(
        &self,
        part: &Part,
        member: usize,
        encoded: &'e Encoded,
        rows: &[usize],
    ) -> CowArray<'e, f32, Ix2> {
        let (scaler, none) = (
            part.header.form.and_then(|form| self.scalers.get(&form)),
            Statistics::default(),
        );
        let statistics = self.statistics.get(member).or(self.statistics.last());
        encoded.inputs(scaler, statistics.unwrap_or(&none), rows)
    }
}
