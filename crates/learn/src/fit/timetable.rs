//! Which families grow in a step, when the time that is left may not do for all.

use super::early_stopping::Candidate;
use super::pool::Pool;

/// The share of the time left that a step may take while some family is still untried. The rest is
/// for those that then turn out to pay.
const SHARE_FOR_TRIALS: f64 = 0.5;

/// The places of the candidates that take the next step, each with the rounds that it is to reach.
/// Those of least loss come first, and before them the untried, by their cost. One that has to wait
/// gets its turn if time is left once the others have stopped.
pub(super) fn next_step(candidates: &[Candidate], pool: &Pool) -> Vec<(usize, usize)> {
    let growing = (0..candidates.len()).filter(|&place| candidates[place].growing);
    let mut wanted = Vec::from_iter(growing.map(|place| (place, candidates[place].next_rounds())));
    let Some(mut left) = pool.workers.resources.seconds_left() else {
        return wanted;
    };
    let seconds = |(place, rounds): (usize, usize)| {
        pool.seconds_for(&pool.order(&candidates[place].family, rounds))
    };
    let rank = |&turn: &(usize, usize)| match &candidates[turn.0].best {
        Some(best) => (1, best.score.loss),
        None => (0, seconds(turn)),
    };
    wanted.sort_by(|a, b| (rank(a).0.cmp(&rank(b).0)).then(rank(a).1.total_cmp(&rank(b).1)));

    let (mut step, mut for_trials) = (Vec::new(), SHARE_FOR_TRIALS * left);
    for &(place, rounds) in &wanted {
        let candidate = &candidates[place];
        let room = if candidate.best.is_some() {
            left
        } else {
            for_trials
        };
        // Trees can take a shorter step.
        let affordable = (candidate.rounds + 1..=rounds)
            .rev()
            .find(|&rounds| seconds((place, rounds)) <= room);
        if let Some(rounds) = affordable {
            step.push((place, rounds));
            left -= seconds((place, rounds));
            for_trials -= seconds((place, rounds));
        }
    }
    if step.is_empty() {
        // A fit must have some model, and an estimate may be too high.
        let has_model = candidates.iter().any(|candidate| candidate.best.is_some());
        let least = wanted
            .iter()
            .map(|&(place, _)| (place, candidates[place].rounds + 1));
        step.extend(
            least
                .filter(|&turn| !has_model || seconds(turn) <= 2.0 * left)
                .take(1),
        );
    }
    step
}
