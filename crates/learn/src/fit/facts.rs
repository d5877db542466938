//! What the start of a fit found out, and what its held-out rows then say of the model.

use std::collections::btree_map::Entry;
use std::sync::Arc;

use genboost_boost::Task;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use super::rows::Rows;
use crate::assess::{Baseline, Misses, Ranked};
use crate::decide::{Spread, Threshold, ThresholdRule};
use crate::draws::Draws;
use crate::error::Result;
use crate::loss::{self, Loss};
use crate::model::Model;
use crate::recipe::Form;
use crate::repeated_id::RepeatedId;
use crate::split;
use crate::times::LastTime;
use crate::training_rows::TrainingRows;

/// The values in the sample of training rows that stands in for held-out ones.
const SAMPLE_VALUES: usize = 1 << 18;
/// The values of the held-out rows that the spread is learnt from, as far as these rows allow.
const SPREAD_VALUES: usize = 1 << 20;
const SPREAD_ROWS: [usize; 2] = [200, 10_000];

pub(super) struct Facts {
    pub(super) names: Vec<String>,
    pub(super) loss: Loss,
    /// The target's numbers and the rows' weights as they were given, outliers included.
    pub(super) numbers: Array2<f64>,
    pub(super) weights: Vec<f32>,
    /// The rows that some member may train on.
    pub(super) fitted: Vec<usize>,
    pub(super) given_rows: usize,
    pub(super) training_rows: Arc<TrainingRows>,
    pub(super) group_column: Option<String>,
    pub(super) last_time: Option<LastTime>,
    pub(super) repeated_id: Option<RepeatedId>,
    pub(super) positive: Option<usize>,
    pub(super) threshold: Option<ThresholdRule>,
    pub(super) warnings: Vec<String>,
}

/// Some of a fit's rows, with the model's scores.
struct Judged {
    scores: Array2<f32>,
    rows: Vec<usize>,
    draws: Draws,
    is_held_out: bool,
}

impl Facts {
    /// Gives the model its figures, its threshold and its spread. `held_out` are the blend's scores
    /// for some rows that it did not train on, and those rows.
    pub(super) fn judge(
        &self,
        model: &mut Model,
        rows: &Rows,
        held_out: Option<(Array2<f32>, Vec<usize>)>,
    ) -> Result<()> {
        let scored =
            |some: Vec<usize>| (model.scores_of(&rows.encoded, &some)).map(|scores| (scores, some));
        // No member trained on given rows, so the whole model can be judged by them.
        let held_out = match self.given_rows {
            0 => held_out,
            _ => Some(scored(rows.fold(0).held_out.clone())?),
        };
        let is_held_out = held_out.is_some();
        let (scores, some) = held_out.map_or_else(|| scored(self.training_sample(model)), Ok)?;
        if is_held_out {
            model.header.validation = Some(loss::score(scores.view(), &rows.target.select(&some))?);
            model.header.held_out_rows = some.len();
        }
        let judged = Judged {
            draws: (rows.splitter.groups.as_ref())
                .map_or_else(|| Draws::of_rows(some.len()), |all| all.select(&some)),
            scores,
            rows: some,
            is_held_out,
        };
        match model.task() {
            Task::Classes(_) => self.judge_classes(model, rows, judged),
            Task::Numbers(_) => {
                model.header.misses = self.misses(judged.scores.view(), &judged)?;
                self.fit_spread(model, rows, &judged)
            }
        }
    }

    fn judge_classes(&self, model: &mut Model, rows: &Rows, judged: Judged) -> Result<()> {
        let (target, probabilities) = (
            rows.target.select(&judged.rows),
            self.loss.probabilities(judged.scores)?,
        );
        let labels = target.labels()?;
        if let Some(class) = model.positive() {
            let ranked = Ranked::new(&probabilities.column(class).to_vec(), labels, class);
            let ranked = ranked.filter(|_| judged.is_held_out);
            model.header.roc_auc = ranked.as_ref().map(|ranked| ranked.roc_auc(&judged.draws));
            model.header.decision.threshold =
                (self.threshold).map(|rule| Threshold::new(class, rule, ranked.as_ref()));
        }
        let classes = model.decide(probabilities.view());
        let answer = |row: usize| (labels[row], classes[row], target.weights()[row].into());
        let baseline = Baseline::of_draws(
            (0..labels.len()).map(answer),
            self.names.len(),
            &judged.draws,
        );
        if let Some(score) = model
            .header
            .validation
            .as_mut()
            .filter(|_| self.threshold.is_some())
        {
            score.accuracy = baseline.model_accuracy;
        }
        model.header.baseline = Some(baseline);
        Ok(())
    }

    fn misses(&self, scores: ArrayView2<f32>, judged: &Judged) -> Result<Vec<Misses>> {
        let misses = |(output, predicted): (usize, ArrayView1<f64>)| {
            let answer = |(&row, &found): (&usize, &f64)| {
                (self.numbers[[row, output]], found, self.weights[row].into())
            };
            let answers = Vec::from_iter(judged.rows.iter().zip(predicted).map(answer));
            Misses::of_draws(&answers, &judged.draws)
        };
        let predicted = self.loss.numbers(scores)?;
        Ok(predicted
            .columns()
            .into_iter()
            .enumerate()
            .map(misses)
            .collect())
    }

    fn fit_spread(&self, model: &mut Model, rows: &Rows, judged: &Judged) -> Result<()> {
        let is_table = model.encoder.image().is_none();
        if !judged.is_held_out
            || !is_table
            || model.parts.is_empty()
            || model.task() != Spread::TASK
        {
            return Ok(());
        }
        let wanted = (SPREAD_VALUES / model.encoder.width()).clamp(SPREAD_ROWS[0], SPREAD_ROWS[1]);
        let mut places = split::sample(&vec![0; judged.rows.len()], wanted, 0);
        places.sort_by_key(|&place| judged.rows[place]);
        let some = Vec::from_iter(places.iter().map(|&place| judged.rows[place]));
        let scores = judged.scores.select(Axis(0), &places);
        let miss =
            |(&row, score): (&usize, &f32)| (rows.target.truth(row).numbers()[0] - score).abs();
        let scaler = match rows.scalers.get(&Form::Unclipped) {
            Some(scaler) => scaler.clone(),
            None => Form::Unclipped.fit(&rows.encoded, &self.fitted)?,
        };
        let inputs = Spread::inputs(
            &rows.encoded,
            &scaler,
            model.statistics.last(),
            &some,
            scores.view(),
        )?;
        let splitter = rows.splitter.select(&some);
        model.spread = Spread::fit(
            inputs.view(),
            &Vec::from_iter(some.iter().zip(&scores).map(miss)),
            &splitter,
        )?;
        if let (Some(_), Entry::Vacant(place)) =
            (&model.spread, model.scalers.entry(Form::Unclipped))
        {
            place.insert(scaler);
        }
        Ok(())
    }

    fn training_sample(&self, model: &Model) -> Vec<usize> {
        let wanted = (SAMPLE_VALUES / model.encoder.width().max(1)).max(128);
        let places = split::sample(&vec![0; self.fitted.len()], wanted, 0);
        places.into_iter().map(|place| self.fitted[place]).collect()
    }
}
