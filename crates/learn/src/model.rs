//! The fitted model: `scores = Σ_families weight · mean of the members' scores`.

use std::collections::BTreeMap;
use std::sync::Arc;

use genboost_boost::engine::Evaluator;
use genboost_boost::{Model as Network, Score, Task};
use genboost_cpu::CpuEngine;
use genboost_trees::{Threads, share};
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Order};
use serde::{Deserialize, Serialize};

use crate::assess::{Baseline, Figure, Misses};
use crate::checkpoint::{Checkpoint, Origin};
use crate::dataset::Features;
use crate::decide::{Calibration, Decision, Spread, Threshold, usual_positive};
use crate::encode::{Background, Encoded, Encoder, Statistics};
use crate::error::{Error, Result};
use crate::loss::Loss;
use crate::member::{Key, Member};
use crate::numbers::Warp;
use crate::recipe::{Form, Options};
use crate::repeated_id::RepeatedId;
use crate::scale::Scaler;
use crate::scorer::Scorer;
use crate::summary::{FamilySummary, RoundScore, Summary};
use crate::times::LastTime;
use crate::training_rows::TrainedOn;

/// The rows that a thread scores at a time, whose inputs stay in its cache.
const ROWS_AT_ONCE: usize = 1024;
/// The rows and the multiply-adds that repay starting a thread.
const ROWS_PER_THREAD: usize = 32;
const WORK_PER_THREAD: usize = 20_000_000;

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
    /// It reads the form [`Form::Unclipped`].
    pub(crate) spread: Option<Spread>,
    pub(crate) trained_on: TrainedOn,
    /// What computes the networks in place of the CPU engine.
    pub(crate) evaluator: Option<Arc<dyn Evaluator>>,
    pub(crate) threads: usize,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) misses: Vec<Misses>,
    pub(crate) cut_short: bool,
    pub(crate) curve: Vec<RoundScore>,
    /// On the held-out rows, for the class that was of interest in the fit.
    pub(crate) roc_auc: Option<Figure>,
    pub(crate) group_column: Option<String>,
    pub(crate) last_time: Option<LastTime>,
    pub(crate) repeated_id: Option<RepeatedId>,
    #[serde(default)]
    pub(crate) decision: Decision,
    /// The digest of the rows from outside the fit that chose the threshold.
    pub(crate) threshold_rows: Option<String>,
    pub(crate) calibration: Option<Calibration>,
    #[serde(default, skip_serializing_if = "Background::is_empty")]
    pub(crate) background: Background,
}

/// The members of one family, each with its number.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) header: PartHeader,
    pub(crate) members: Vec<(usize, Arc<Member>)>,
    /// One for each member. Copies of the model share what they have laid out.
    scorers: Arc<[Scorer]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PartHeader {
    pub(crate) family: String,
    pub(crate) form: Option<Form>,
    pub(crate) rounds: usize,
    /// The scale on which its members answer, unless that is the loss's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) warp: Option<Warp>,
    /// The factor on the members' mean.
    pub(crate) weight: f32,
    pub(crate) share: f64,
    pub(crate) validation: Option<Score>,
}

impl Part {
    pub(crate) fn new(header: PartHeader, members: Vec<(usize, Arc<Member>)>) -> Self {
        let scorer =
            |(_, member): &(usize, Arc<Member>)| Scorer::new(member.clone(), header.rounds);
        Self {
            scorers: members.iter().map(scorer).collect(),
            header,
            members,
        }
    }

    fn has_networks(&self) -> bool {
        (self.members.first()).is_some_and(|(_, member)| member.network().is_some())
    }
}

impl Model {
    /// Predicts on the CPU, with up to so many threads. A fitted model starts with the engine and
    /// the threads of its fit, and a loaded one on all the CPU's cores.
    #[must_use]
    pub fn on_cpu(self, threads: usize) -> Self {
        Self {
            evaluator: None,
            threads: threads.max(1),
            ..self
        }
    }

    /// Computes the networks with `evaluator`, such as one on a GPU. It is handed their weights
    /// at every call, so [`Self::on_cpu`] is faster than the CPU engine given here.
    #[must_use]
    pub fn with_evaluator(self, evaluator: Arc<dyn Evaluator>) -> Self {
        let evaluator = Some(evaluator);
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

    /// The class of interest, counted from 0. Unless it was named, there is one only among two
    /// classes: the one that says yes, such as `1` or `true`, or else the rarer in training.
    pub fn positive(&self) -> Option<usize> {
        let usual = || usual_positive(self.names(), &self.header.constant_scores);
        let has_classes = matches!(self.task(), Task::Classes(_));
        (self.header.decision.positive).or_else(|| usual().filter(|_| has_classes))
    }

    /// The threshold that it decides by, in place of taking the likeliest class.
    pub fn threshold(&self) -> Option<Threshold> {
        self.header.decision.threshold
    }

    pub(crate) fn decision(&self) -> Decision {
        Decision {
            positive: self.positive(),
            ..self.header.decision
        }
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
        let family = |Part {
                          header, members, ..
                      }: &Part| {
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
            misses: self.header.misses.clone(),
            cut_short: self.header.cut_short,
            families: self.parts.iter().map(family).collect(),
            roc_auc: self.header.roc_auc.map(|figure| figure.value),
            group_column: self.header.group_column.clone(),
            last_time: self.header.last_time.clone(),
            repeated_id: self.header.repeated_id.clone(),
            positive: self.positive(),
            threshold: self.threshold(),
            calibration: (self.header.calibration.as_ref()).map(|calibration| calibration.summary),
        }
    }

    /// Its members, from which a fit can go on. What the blend left out is trained again.
    pub fn checkpoint(&self) -> Checkpoint {
        let members = self.parts.iter().flat_map(
            |Part {
                 header, members, ..
             }| {
                (members.iter())
                    .map(|(number, member)| (Key::new(&header.family, *number), member.clone()))
            },
        );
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

    /// Each row's probability of each class. Columns match by name.
    pub fn predict(&self, features: &Features) -> Result<Array2<f32>> {
        self.header.loss.probabilities(self.scores(features)?)
    }

    /// Each row's numbers, which stay within the range of the training rows'.
    pub fn predict_numbers(&self, features: &Features) -> Result<Array2<f64>> {
        self.header.loss.numbers(self.scores(features)?.view())
    }

    /// The class of each row: by its [threshold](Self::threshold), or else the likeliest, and of
    /// equals the first.
    pub fn classify(&self, features: &Features) -> Result<Vec<usize>> {
        Ok(self.decide(self.predict(features)?.view()))
    }

    /// The scores whose softmax is the probabilities, or the numbers in standard deviations.
    pub fn scores(&self, features: &Features) -> Result<Array2<f32>> {
        self.scores_of_all(&Encoded::new(&self.encoder, features)?)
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
        let inputs = self.inputs(part, part.members[0].0, &encoded, &all)?;
        let engine = CpuEngine::new(self.threads);
        let evaluator = self.evaluator.as_deref().unwrap_or(&engine);
        Ok(network.embed_with(evaluator, inputs.view(), round.unwrap_or(own_round))?)
    }

    fn leading_networks(&self) -> Option<&Part> {
        let networks = self.parts.iter().filter(|part| part.has_networks());
        networks.min_by(|a, b| b.header.share.total_cmp(&a.header.share))
    }

    pub(crate) fn probabilities_of(
        &self,
        encoded: &Encoded,
        rows: &[usize],
    ) -> Result<Array2<f32>> {
        (self.header.loss).probabilities(self.scores_of(encoded, rows)?)
    }

    /// The class of each row of its own `probabilities`.
    pub(crate) fn decide(&self, probabilities: ArrayView2<f32>) -> Vec<usize> {
        let rows = probabilities.outer_iter();
        rows.map(|row| self.header.decision.class(row)).collect()
    }

    /// How far it tends to miss each of the rows, which have these `scores`, relative to others.
    pub(crate) fn spreads_of(
        &self,
        encoded: &Encoded,
        scores: ArrayView2<f32>,
    ) -> Result<Vec<f64>> {
        let Some((spread, scaler)) = self.spread.as_ref().zip(self.scalers.get(&Form::Unclipped))
        else {
            return Ok(vec![1.0; encoded.rows()]);
        };
        let (all, mut spreads) = (Vec::from_iter(0..encoded.rows()), Vec::new());
        for (rows, scores) in
            (all.chunks(ROWS_AT_ONCE)).zip(scores.axis_chunks_iter(Axis(0), ROWS_AT_ONCE))
        {
            let inputs = Spread::inputs(encoded, scaler, self.statistics.last(), rows, scores)?;
            spreads.extend(spread.of(inputs.view())?);
        }
        Ok(spreads)
    }

    pub(crate) fn scores_of_all(&self, encoded: &Encoded) -> Result<Array2<f32>> {
        self.scores_of(encoded, &Vec::from_iter(0..encoded.rows()))
    }

    /// The numbers of all the rows.
    pub(crate) fn numbers_of(&self, encoded: &Encoded) -> Result<Array2<f64>> {
        self.header
            .loss
            .numbers(self.scores_of_all(encoded)?.view())
    }

    /// The one way from encoded rows, which ascend, to an answer.
    pub(crate) fn scores_of(&self, encoded: &Encoded, rows: &[usize]) -> Result<Array2<f32>> {
        let mut scores = Array2::zeros((rows.len(), self.task().outputs()));
        if self.parts.is_empty() {
            scores += &ArrayView1::from(&self.header.constant_scores);
        }
        // A predictor has only dense blocks.
        let engine = CpuEngine::new(self.threads);
        let for_images = (self.encoder.image()).map(|_| &engine as &dyn Evaluator);
        let evaluator = self.evaluator.as_deref().or(for_images);
        let is_evaluated = |part: &&Part| evaluator.is_some() && part.has_networks();
        let (evaluated, shared): (Vec<_>, Vec<_>) = self.parts.iter().partition(is_evaluated);

        let size = self.encoder.rows_at_once();
        for (rows, sums) in (rows.chunks(size)).zip(scores.axis_chunks_iter_mut(Axis(0), size)) {
            self.add_scores(&evaluated, evaluator, encoded, rows, sums)?;
        }
        let threads = self.threads_for(&shared, rows.len());
        // Every thread gets as many pieces.
        let pieces = rows.len().div_ceil(ROWS_AT_ONCE).next_multiple_of(threads);
        let size = rows.len().div_ceil(pieces.max(1)).clamp(1, ROWS_AT_ONCE);
        let pieces = (rows.chunks(size)).zip(scores.axis_chunks_iter_mut(Axis(0), size));
        let add = |(rows, sums)| self.add_scores(&shared, None, encoded, rows, sums);
        let outcomes = Threads::new(threads).run(|| share(pieces, add));
        outcomes.into_iter().collect::<Result<()>>()?;
        match scores.iter().all(|score| score.is_finite()) {
            true => Ok(scores),
            false => Err(Error::NotFinite),
        }
    }

    fn threads_for(&self, parts: &[&Part], rows: usize) -> usize {
        let scorers = parts.iter().flat_map(|part| &*part.scorers);
        let work = rows.saturating_mul(scorers.map(Scorer::work).sum());
        let wanted = (work / WORK_PER_THREAD).min(rows / ROWS_PER_THREAD);
        wanted.min(self.threads).max(1)
    }

    fn add_scores(
        &self,
        parts: &[&Part],
        evaluator: Option<&dyn Evaluator>,
        encoded: &Encoded,
        rows: &[usize],
        mut sums: ArrayViewMut2<f32>,
    ) -> Result<()> {
        for alike in parts.chunk_by(|a, b| a.header.form == b.header.form) {
            let mut inputs = self.inputs(alike[0], 0, encoded, rows)?;
            let mut fold = 0;
            for part in alike {
                let weight = part.header.weight / part.members.len() as f32;
                for (&(number, _), scorer) in part.members.iter().zip(&*part.scorers) {
                    // Members of one form read the same inputs, but for their folds' statistics.
                    let own = self.fold_of(number);
                    if let Some(scaler) = self.scaler(part).filter(|_| own != fold) {
                        encoded.change_statistics(scaler, &self.statistics[own], rows, &mut inputs);
                        fold = own;
                    }
                    let mut scores = scorer.scores(evaluator, inputs.view())?;
                    if let Some(warp) = part.header.warp {
                        warp.undo(&mut scores);
                    }
                    sums.scaled_add(weight, &scores);
                }
            }
        }
        Ok(())
    }

    /// The place of the statistics that a member of this `number` reads.
    pub(crate) fn fold_of(&self, number: usize) -> usize {
        number.min(self.statistics.len().saturating_sub(1))
    }

    pub(crate) fn scaler(&self, part: &Part) -> Option<&Scaler> {
        self.scalers.get(&part.header.form?)
    }

    fn inputs(
        &self,
        part: &Part,
        member: usize,
        encoded: &Encoded,
        rows: &[usize],
    ) -> Result<Array2<f32>> {
        let none = Statistics::default();
        let statistics = self.statistics.get(member).or(self.statistics.last());
        let statistics = statistics.unwrap_or(&none);
        match self.scaler(part) {
            // Trees test a column at a time.
            Some(scaler) if !part.has_networks() => {
                Ok(encoded.scaled(scaler, statistics, rows, Order::ColumnMajor))
            }
            scaler => encoded.inputs(scaler, statistics, rows),
        }
    }
}
