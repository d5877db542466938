//! What the model is made of, once the families have stopped growing.

use std::sync::Arc;

use genboost_boost::Score;
use ndarray::Array2;

use super::early_stopping::Candidate;
use super::pool::{Order, Pool};
use crate::blend;
use crate::error::Result;
use crate::model::{Part, PartHeader};
use crate::numbers::Warp;
use crate::recipe::Family;

/// Once time is up, a lone network is calibrated on about this many of its held-out rows.
const ROWS_WHEN_LATE: usize = 512;

#[derive(Default)]
pub(super) struct Choice {
    pub(super) families: Vec<Chosen>,
    /// The blend's scores for some held-out rows, and those rows.
    pub(super) held_out: Option<(Array2<f32>, Vec<usize>)>,
}

pub(super) struct Chosen {
    family: Family,
    /// Those that it predicts with, and those that its first members keep.
    rounds: usize,
    kept_rounds: usize,
    /// As it was validated.
    warp: Option<Warp>,
    weight: f32,
    pub(super) share: f32,
    validation: Option<Score>,
    /// The members that are still to train on all rows.
    refits: usize,
}

impl Choice {
    /// A lone network keeps every round, and predicts with the most accurate.
    pub(super) fn of_one(family: &Family, pool: &mut Pool) -> Result<Self> {
        let Some(network) = pool.member(family, 0).and_then(|member| member.network()) else {
            return Ok(Self::default());
        };
        let rounds = network.clone().truncated(family.rounds).best_round();
        let stride = match pool.workers.has_stopped() {
            true => pool.rows().held_out().len().div_ceil(ROWS_WHEN_LATE).max(1),
            false => 1,
        };
        let validated = (pool.rows().is_validated())
            .then(|| pool.validate(family, rounds, stride))
            .transpose()?;
        let chosen = Chosen {
            kept_rounds: family.rounds,
            weight: validated.as_ref().map_or(1.0, |validated| validated.factor),
            validation: validated.as_ref().map(|validated| validated.score),
            refits: family.refits,
            ..Chosen::alone(family, rounds)
        };
        Ok(Self {
            families: vec![chosen],
            held_out: validated.map(|validated| (validated.scores, validated.rows)),
        })
    }

    /// Weighs the families, and shares out the members that will train on all rows.
    pub(super) fn of_blend(candidates: &[Candidate], pool: &Pool) -> Result<Self> {
        let validated = candidates
            .iter()
            .filter_map(|candidate| Some((&candidate.family, candidate.best.as_ref()?)));
        let validated = Vec::from_iter(validated);
        let Some(rows) = validated.first().map(|(_, best)| best.rows.clone()) else {
            // Time ran out before any round was whole, so there is at most a start of the first.
            let started = (candidates.iter()).find(|first| pool.member(&first.family, 0).is_some());
            let families = Vec::from_iter(started.map(|first| Chosen::alone(&first.family, 1)));
            return Ok(Self {
                families,
                held_out: None,
            });
        };
        let scores = Vec::from_iter(validated.iter().map(|(_, best)| best.scores.view()));
        let weights = blend::weigh(&scores, &pool.rows().target.select(&rows))?;
        let (kept, weights): (Vec<_>, Vec<_>) = validated
            .into_iter()
            .zip(weights)
            .filter_map(|(one, weight)| Some((one, weight?)))
            .unzip();
        let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);

        let chosen = kept.iter().zip(&weights).map(|(&(family, best), &weight)| {
            // The largest share always gets one, so that every row is trained on.
            let is_largest = weights.iter().all(|&other| other <= weight);
            let least = usize::from(is_largest || pool.rows().looks_ahead());
            let refits = (family.refits as f32 * weight / total).round() as usize;
            Chosen {
                warp: best.warp,
                weight: weight * best.factor,
                share: weight / total,
                validation: Some(best.score),
                refits: refits.max(least.min(family.refits)),
                ..Chosen::alone(family, best.rounds)
            }
        });
        let scores = Vec::from_iter(kept.iter().map(|(_, best)| best.scores.view()));
        Ok(Self {
            families: chosen.collect(),
            held_out: Some((blend::sum(&scores, &weights), rows)),
        })
    }
}

impl Chosen {
    fn alone(family: &Family, rounds: usize) -> Self {
        Self {
            family: family.clone(),
            rounds,
            kept_rounds: rounds,
            warp: None,
            weight: 1.0,
            share: 1.0,
            validation: None,
            refits: 0,
        }
    }

    /// The order for its members on all rows.
    pub(super) fn refit(&self, pool: &Pool) -> Order<'_> {
        let first = pool.rows().first_members;
        Order {
            family: &self.family,
            members: first..first + self.refits,
            rounds: self.rounds,
        }
    }

    /// Its first members, and those on all rows that were finished in time. Members that know only
    /// the earlier rows would do worse on later ones than they validated, so they give way to those.
    pub(super) fn part(&self, pool: &Pool) -> Part {
        let (refit, family) = (self.refit(pool), &self.family);
        let first = (0..refit.members.start).map(|number| (number, self.kept_rounds));
        let finished = (refit.members.clone())
            .filter(|&number| refit.done_by(pool.member(family, number)) == self.rounds);
        let are_stale = pool.rows().looks_ahead() && finished.clone().next().is_some();
        let first = first.filter(|_| !are_stale);
        let member = |(number, rounds)| {
            Some((
                number,
                Arc::new(pool.member(family, number)?.truncated(rounds)),
            ))
        };
        let header = PartHeader {
            family: family.name.to_owned(),
            form: family.form,
            rounds: self.rounds,
            warp: self.warp.or(pool.rows().target_of(family).0),
            weight: self.weight,
            share: self.share.into(),
            validation: self.validation,
        };
        let members = first.chain(finished.map(|number| (number, self.rounds)));
        Part::new(header, members.filter_map(member).collect())
    }
}
