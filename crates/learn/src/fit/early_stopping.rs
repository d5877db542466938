//! How far each family of a blend is grown, by its calibrated loss on the held-out rows.

use std::ops::RangeInclusive;

use super::pool::{Pool, Validated};
use crate::error::Result;
use crate::recipe::Family;
use crate::summary::RoundScore;
use crate::{blend, loss};

/// A network goes on while a round takes at least this share off its held-out loss. So does one that
/// has taken less than that off a constant's loss, if there are so many rows for each feature: a label
/// that hides in interactions can show late.
const LEAST_PROGRESS: f64 = 0.01;
const ROWS_PER_FEATURE_TO_PERSIST: usize = 50;
/// A network that adds nothing to the blend stops if it leaves more than this share of a constant's
/// loss. Further rounds would fit the noise.
const NOISY: f64 = 0.5;

/// A family is pruned if its loss would stay this many times the least, even were its last progress
/// repeated in part. Both allow more on fewer rows, where a step is cheap and a loss uncertain.
const PRUNING_RATIO: RangeInclusive<f64> = 1.15..=2.0;
const REPEATED: RangeInclusive<f64> = 0.5..=1.0;
/// The rows at which they are halfway.
const HALFWAY_ROWS: f64 = 3000.0;

/// Trees grow to this many rounds in the first step, and to this many times more in each later one.
const FIRST_TREE_ROUNDS: usize = 4;
const TREE_GROWTH: usize = 3;

/// A family, and how far it has come.
pub(super) struct Candidate {
    pub(super) family: Family,
    pub(super) rounds: usize,
    pub(super) best: Option<Validated>,
    pub(super) growing: bool,
    /// The best loss, divided by what it was before the last step.
    progress: f64,
}

impl Candidate {
    pub(super) fn new(family: Family) -> Self {
        Self {
            family,
            rounds: 0,
            best: None,
            growing: true,
            progress: 1.0,
        }
    }

    fn loss(&self) -> f64 {
        (self.best.as_ref()).map_or(f64::INFINITY, |best| best.score.loss)
    }

    /// The rounds that its next step should bring it to.
    pub(super) fn next_rounds(&self) -> usize {
        let rounds = match self.family.is_trees() {
            true => FIRST_TREE_ROUNDS.max(self.rounds * TREE_GROWTH),
            false => self.rounds + 1,
        };
        rounds.min(self.family.rounds)
    }

    /// Takes note of what became of an order for so many `rounds`, and returns the new points of
    /// its curve.
    pub(super) fn advance(&mut self, pool: &Pool, rounds: usize) -> Vec<RoundScore> {
        let before = self.rounds;
        self.rounds = pool.order(&self.family, rounds).done_by_all(&pool.trained);
        self.growing = self.rounds < self.family.rounds && !pool.workers.has_stopped();
        let curve = pool.order(&self.family, self.rounds).curve(&pool.trained);
        curve.into_iter().skip(before).collect()
    }

    /// Keeps the round that validates best so far.
    pub(super) fn validate(&mut self, pool: &mut Pool) -> Result<()> {
        if self.rounds == 0 {
            return Ok(());
        }
        // Smoothed labels make a network's own loss a poor guide, so each round is calibrated first.
        let (mut rounds, mut previous) = (self.rounds, self.loss());
        if self.family.is_trees() {
            let curve = pool.order(&self.family, self.rounds).curve(&pool.trained);
            let losses = curve
                .iter()
                .filter_map(|point| Some(point.validation?.loss));
            rounds = (1..)
                .zip(losses)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(1, |(round, _)| round);
            self.growing &= curve.len() == self.rounds;
            if self.best.is_none() {
                previous = pool.validate(&self.family, 1, 1)?.score.loss;
            }
        }
        if self.best.as_ref().is_none_or(|best| best.rounds != rounds) {
            let validated = pool.validate(&self.family, rounds, 1)?;
            if self.best.is_none() || validated.score.loss < self.loss() {
                self.best = Some(validated);
            }
        }
        self.progress = self.loss() / previous.max(f64::MIN_POSITIVE);
        Ok(())
    }
}

/// Stops the families that have stalled, or are out of reach of the best. Networks whose rounds the
/// user gave go on regardless.
pub(super) fn prune(candidates: &mut [Candidate], pool: &Pool, rows: usize) -> Result<()> {
    let leniency = HALFWAY_ROWS / (HALFWAY_ROWS + rows as f64);
    let [ratio, repeated] = [PRUNING_RATIO, REPEATED]
        .map(|range| range.start() + leniency * (range.end() - range.start()));
    let least = candidates
        .iter()
        .map(Candidate::loss)
        .fold(f64::MAX, f64::min);
    let constant = loss::of_constant(&pool.rows().target.select(&pool.rows().held_out()))?;
    let persists = rows >= ROWS_PER_FEATURE_TO_PERSIST * pool.trained.encoder.width();
    // Only a growing network is judged by its place in the blend, which takes time to weigh.
    let is_judged = |candidate: &Candidate| candidate.growing && !candidate.family.is_trees();
    let is_blended = match candidates.iter().any(is_judged) {
        true => in_blend(candidates, pool)?,
        false => vec![true; candidates.len()],
    };
    for (candidate, is_blended) in candidates.iter_mut().zip(is_blended) {
        let (loss, is_network) = (candidate.loss(), !candidate.family.is_trees());
        let is_behind = loss * candidate.progress.powf(repeated) > ratio * least;
        let is_flat = loss > (1.0 - LEAST_PROGRESS) * constant;
        let has_stalled = is_network
            && (candidate.progress > 1.0 - LEAST_PROGRESS
                || (!is_blended && loss > NOISY * constant))
            && !(is_flat && persists);
        let is_spared = candidate.rounds < candidate.family.least_rounds
            || (is_network && pool.trained.options.rounds.is_some());
        candidate.growing &= is_spared || !(is_behind || has_stalled);
    }
    Ok(())
}

/// For each candidate, whether a blend of them as they stand would keep it.
fn in_blend(candidates: &[Candidate], pool: &Pool) -> Result<Vec<bool>> {
    let validated = candidates.iter().flat_map(|candidate| &candidate.best);
    let scores = Vec::from_iter(validated.map(|best| best.scores.view()));
    let target = pool.rows().target.select(&pool.rows().held_out());
    let mut weights = blend::weigh(&scores, &target)?.into_iter();
    let is_kept =
        |candidate: &Candidate| candidate.best.is_some() && weights.next().flatten().is_some();
    Ok(candidates.iter().map(is_kept).collect())
}
