//! A fit under way.

use std::collections::BTreeMap;
use std::fmt;

use super::choice::Choice;
use super::early_stopping::{Candidate, prune};
use super::facts::Facts;
use super::mirror::choose_flips;
use super::pool::Pool;
use super::timetable;
use crate::checkpoint::Checkpoint;
use crate::decide::Decision;
use crate::encode::{Background, Encoder};
use crate::error::Result;
use crate::loss;
use crate::model::{Header, Model, Part};
use crate::monitor::Monitor;
use crate::recipe::Family;
use crate::summary::RoundScore;
use crate::training_rows::TrainedOn;

/// A fit under way, from [`Estimator::start`](crate::Estimator::start). Whoever holds it decides
/// when to take a step, to save it, and to end it.
///
/// ```
/// # use genboost_learn::{Dataset, Estimator, Model, Result};
/// fn fit_and_save(dataset: Dataset) -> Result<Model> {
///     let mut fitting = Estimator::default().start(dataset)?;
///     while fitting.step(&mut ())? {
///         fitting.checkpoint().save("fit.checkpoint")?;
///     }
///     fitting.finish()
/// }
/// ```
pub struct Fitting {
    pool: Pool,
    candidates: Vec<Candidate>,
    is_blend: bool,
    /// Made once no family grows.
    choice: Option<Choice>,
    is_refitted: bool,
    /// Whether a family was stopped for want of time.
    has_given_up: bool,
    curve: Vec<RoundScore>,
    facts: Facts,
}

impl fmt::Debug for Fitting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = out.debug_struct("Fitting");
        shown.field("curve", &self.curve).finish_non_exhaustive()
    }
}

impl Fitting {
    pub(super) fn new(pool: Pool, families: Vec<Family>, is_blend: bool, facts: Facts) -> Self {
        Self {
            pool,
            candidates: families.into_iter().map(Candidate::new).collect(),
            is_blend,
            choice: None,
            is_refitted: false,
            has_given_up: false,
            curve: Vec::new(),
            facts,
        }
    }

    /// The columns that the model will read.
    pub fn encoder(&self) -> &Encoder {
        &self.pool.trained.encoder
    }

    /// What looks wrong with the rows.
    pub fn warnings(&self) -> &[String] {
        &self.facts.warnings
    }

    /// Every whole round so far.
    pub fn checkpoint(&self) -> Checkpoint {
        self.pool.trained.whole_rounds()
    }

    /// Grows each family that has not stopped: a network by one round, and trees by a few. Once
    /// none is left, a last step trains the members on all rows. Tells whether another step follows.
    pub fn step(&mut self, monitor: &mut dyn Monitor) -> Result<bool> {
        if self.is_refitted {
            return Ok(false);
        }
        let outcome = match self.candidates.iter().any(|candidate| candidate.growing) {
            true => self.grow(monitor),
            false => self.refit(monitor),
        };
        // The members may be anywhere in their rounds, so the fit can only be finished.
        outcome.inspect_err(|_| self.pool.workers.stop())?;
        Ok(!self.is_refitted && !self.pool.workers.has_stopped())
    }

    fn grow(&mut self, monitor: &mut dyn Monitor) -> Result<()> {
        let Self {
            pool, candidates, ..
        } = self;
        let step = match self.is_blend {
            true => timetable::next_step(candidates, pool),
            false => vec![(0, candidates[0].next_rounds())],
        };
        if step.is_empty() {
            candidates
                .iter_mut()
                .for_each(|candidate| candidate.growing = false);
            self.has_given_up = true;
        }
        let order =
            |&(place, rounds): &(usize, usize)| pool.order(&candidates[place].family, rounds);
        pool.grow(&Vec::from_iter(step.iter().map(order)), monitor)?;
        // The model must not depend on the order in which the time limit had them trained.
        for (place, rounds) in BTreeMap::from_iter(step) {
            let candidate = &mut candidates[place];
            let points = candidate.advance(pool, rounds);
            if self.is_blend {
                self.curve.extend(points);
                candidate.validate(pool)?;
            }
        }
        if self.is_blend {
            prune(candidates, pool, self.facts.fitted.len())?;
            let stopped = candidates.iter().filter(|candidate| !candidate.growing);
            stopped.for_each(|candidate| pool.retire(&candidate.family));
        } else if candidates[0].rounds == 1 {
            choose_flips(&mut candidates[0].family, pool)?;
        }
        Ok(())
    }

    fn choose(&mut self) -> Result<Choice> {
        let choice = match (self.choice.take(), &self.candidates[..]) {
            (Some(choice), _) => choice,
            (None, [lone]) if !self.is_blend => {
                let all = self.pool.order(&lone.family, lone.family.rounds);
                self.curve = all.curve(&self.pool.trained);
                Choice::of_one(&lone.family, &mut self.pool)?
            }
            (None, candidates) => Choice::of_blend(candidates, &self.pool)?,
        };
        (self.candidates.iter()).for_each(|candidate| self.pool.retire(&candidate.family));
        Ok(choice)
    }

    fn refit(&mut self, monitor: &mut dyn Monitor) -> Result<()> {
        let choice = self.choose()?;
        let families = &self.choice.insert(choice).families;
        // Time may run out, so the weightiest go first.
        let mut families = Vec::from_iter(families);
        families.sort_by(|a, b| b.share.total_cmp(&a.share));
        let orders = Vec::from_iter(families.iter().map(|chosen| chosen.refit(&self.pool)));
        self.pool.grow(&orders, monitor)?;
        let finished = orders
            .iter()
            .filter(|order| order.done_by_all(&self.pool.trained) == order.rounds);
        (self.curve).extend(finished.flat_map(|order| order.curve(&self.pool.trained)));
        self.is_refitted = true;
        Ok(())
    }

    /// The model of what has been trained. Before the last step it counts as cut short.
    pub fn finish(mut self) -> Result<Model> {
        let Choice { families, held_out } = self.choose()?;
        let Self { pool, facts, .. } = &self;
        let (rows, trained) = (pool.rows(), &pool.trained);
        let parts = Vec::from_iter(families.iter().map(|chosen| chosen.part(pool)));
        let is_read = |form: &_| {
            parts
                .iter()
                .any(|part| part.header.form.as_ref() == Some(form))
        };
        let numbers = parts
            .iter()
            .flat_map(|Part { members, .. }| members)
            .map(|(number, _)| number + 1);
        let folds_read = numbers.max().filter(|_| trained.encoder.has_statistics());
        // Those of the last fold have seen the most rows, and one set keeps the file small.
        let regressions = rows
            .statistics
            .last()
            .map(|fold| fold.whole.regressions.clone());
        let mut scalers = trained.scalers.clone();
        scalers.retain(|form, _| is_read(form));
        let mut model = Model {
            header: Header {
                options: trained.options.clone(),
                origin: trained.origin.clone(),
                loss: facts.loss.clone(),
                names: facts.names.clone(),
                rows: facts.fitted.len(),
                constant_scores: loss::constant_scores(&rows.target.select(&facts.fitted)),
                held_out_rows: 0,
                validation: None,
                baseline: None,
                misses: Vec::new(),
                cut_short: !self.is_refitted || self.has_given_up || pool.workers.has_stopped(),
                curve: self.curve.clone(),
                roc_auc: None,
                group_column: facts.group_column.clone(),
                last_time: facts.last_time.clone(),
                repeated_id: facts.repeated_id.clone(),
                decision: Decision {
                    positive: facts.positive,
                    threshold: None,
                },
                threshold_rows: None,
                calibration: None,
                background: Background::fit(&rows.encoded, &facts.fitted),
            },
            encoder: trained.encoder.clone(),
            scalers,
            statistics: (rows.statistics.iter().take(folds_read.unwrap_or(0)))
                .map(|fold| {
                    let mut statistics = fold.whole.clone();
                    statistics.regressions = regressions.clone().unwrap_or_default();
                    statistics
                })
                .collect(),
            parts,
            spread: None,
            trained_on: TrainedOn::Held(facts.training_rows.clone()),
            evaluator: (pool.workers.resources.given_engine.clone()).map(|engine| engine as _),
            threads: pool.workers.resources.threads,
        };

        facts.judge(&mut model, rows, held_out)?;
        Ok(model)
    }
}
