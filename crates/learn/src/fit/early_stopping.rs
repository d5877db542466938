//! How far each family of a blend is grown, by its calibrated loss on the held-out rows.

use super::pool::{Order, Pool, Validated};
use crate::error::Result;
use crate::recipe::{Family, SMALL_ROWS};
use crate::summary::RoundScore;

/// A network goes on while a round takes at least this share off its held-out loss.
const LEAST_PROGRESS: f64 = 0.02;

/// A family is pruned if its loss would stay this many times the least, even were its last
/// progress repeated: in full, or by half where the table is large and a step is dear.
const PRUNING_RATIO: f64 = 1.25;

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

    /// What the next step asks of it.
    pub(super) fn next_order(&self, pool: &Pool) -> Order<'_> {
        let rounds = match self.family.is_trees() {
            true => FIRST_TREE_ROUNDS.max(self.rounds * TREE_GROWTH),
            false => self.rounds + 1,
        };
        pool.order(&self.family, rounds.min(self.family.rounds))
    }

    /// Takes note of what became of that order, and returns the new points of its curve.
    pub(super) fn advance(&mut self, pool: &Pool) -> Vec<RoundScore> {
        let before = self.rounds;
        self.rounds = self.next_order(pool).done_by_all(&pool.trained);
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

/// Stops the families that have stalled, or are out of reach of the best. Networks that were given
/// `fixed_rounds` go on regardless.
pub(super) fn prune(candidates: &mut [Candidate], rows: usize, fixed_rounds: bool) {
    let repeated = if rows > SMALL_ROWS { 0.5 } else { 1.0 };
    let least = candidates
        .iter()
        .map(Candidate::loss)
        .fold(f64::MAX, f64::min);
    for candidate in candidates {
        let is_network = !candidate.family.is_trees();
        let is_behind =
            candidate.loss() * candidate.progress.powf(repeated) > PRUNING_RATIO * least;
        let has_stalled = is_network && candidate.progress > 1.0 - LEAST_PROGRESS;
        candidate.growing &= (fixed_rounds && is_network) || !(is_behind || has_stalled);
    }
}
