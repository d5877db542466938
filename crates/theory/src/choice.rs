//! Choosing after seeing the data, paid for by a union bound.

use serde::Serialize;

use crate::bound::Bound;
use crate::error::{Result, count, finite, not_empty, open_share, positive, require};
use crate::margin::Margins;

const MOST_GRID_POINTS: usize = 1_000_000;

/// The candidate with the least bound. The bound holds with the `delta` of the whole search.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice<T> {
    /// The winner; the first, if several tie.
    pub candidate: T,
    /// The share of `delta` that each candidate was given.
    pub delta_each: f64,
    /// Its bound.
    pub bound: Bound,
}

/// Calls `bound(candidate, delta / N)` for each of `N` candidates fixed before sampling,
/// and returns the least.
pub fn best_on_grid<T: Clone>(
    grid: &[T],
    delta: f64,
    mut bound: impl FnMut(&T, f64) -> Result<Bound>,
) -> Result<Choice<T>> {
    not_empty("grid", grid.len())?;
    let delta_each = open_share("delta", delta)? / grid.len() as f64;
    let mut best = (&grid[0], bound(&grid[0], delta_each)?);
    for candidate in &grid[1..] {
        let bound = bound(candidate, delta_each)?;
        if bound.total() < best.1.total() {
            best = (candidate, bound);
        }
    }
    Ok(Choice {
        candidate: best.0.clone(),
        delta_each,
        bound: best.1,
    })
}

/// What [`best_margin`] knows of one margin on its grid.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct MarginTrial {
    /// The margin to try.
    pub margin: f64,
    /// The margin loss there.
    pub loss: f64,
    /// The ramp loss there: smaller, for the bounds that allow it.
    pub ramp_loss: f64,
    /// The size of the sample.
    pub samples: u64,
    /// This trial's share of `delta`.
    pub delta: f64,
}

/// The margin of a `grid`, fixed before sampling, at which `bound` is least.
///
/// ```
/// use genboost_theory::{MarginBound, Margins, best_margin};
///
/// let margins = Margins::new(vec![0.6; 10_000])?;
/// let best = best_margin(&margins, &[0.125, 0.25, 0.5, 1.0], 0.05, |trial| {
///     let (margin, samples, delta) = (trial.margin, trial.samples, trial.delta);
///     MarginBound { loss: trial.loss, classes: 3, margin, complexity: 0.01, samples, delta }.linear()
/// })?;
/// assert_eq!((best.candidate, best.delta_each), (0.5, 0.0125));
/// # Ok::<(), genboost_theory::Error>(())
/// ```
pub fn best_margin(
    margins: &Margins,
    grid: &[f64],
    delta: f64,
    mut bound: impl FnMut(MarginTrial) -> Result<Bound>,
) -> Result<Choice<f64>> {
    best_on_grid(grid, delta, |&margin, delta| {
        bound(MarginTrial {
            margin,
            ramp_loss: margins.ramp_loss(margin)?,
            loss: margins.loss(margin)?,
            samples: margins.samples(),
            delta,
        })
    })
}

/// `δ / (j(j + 1))`: the share of `delta` for the item at `position` `j`, counted from 1, of an
/// endless list. The shares sum to `delta`.
pub fn delta_share(delta: f64, position: u64) -> Result<f64> {
    let position = count("position", position)?;
    Ok(open_share("delta", delta)? / (position * (position + 1.0)))
}

/// From 2 to a million `points`, from `low` to `high` in a constant ratio.
pub fn geometric_grid(low: f64, high: f64, points: usize) -> Result<Vec<f64>> {
    let span = positive("high", high)?.ln() - positive("low", low)?.ln();
    require(high > low, "high", "above low", high)?;
    let holds = (2..=MOST_GRID_POINTS).contains(&points);
    require(holds, "points", "from 2 to 1000000", points)?;
    let inner = (1..points - 1).map(|index| {
        let part = index as f64 / (points - 1) as f64;
        (low.ln() + span * part).exp().clamp(low, high)
    });
    Ok([low].into_iter().chain(inner).chain([high]).collect())
}

/// The least point of `grid` that is at least the measured `value`, such as a trained head's norm.
pub fn round_up_to_grid(value: f64, grid: &[f64]) -> Result<f64> {
    finite("value", value)?;
    let mut least = f64::INFINITY;
    for &point in grid {
        if finite("grid", point)? >= value {
            least = least.min(point);
        }
    }
    let rule = "at most the grid's largest point";
    require(least.is_finite(), "value", rule, value)?;
    Ok(least)
}
