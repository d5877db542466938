//! Theorem 4.1's explicit bound, from what a guaranteed fit measured.

use genboost_theory::{
    BoostingBound, Bound, Descent, LossConstants, Schedule, SigmoidBlocks, WeakLearning,
    geometric_grid,
};

use crate::error::{Error, Result, require};
use crate::method::Method;
use crate::model::Model;
use crate::schedule::StepSize;

/// The bound holds for all edges at once, so trying these costs nothing.
const EDGES: (f64, f64, usize) = (1e-4, 1.0, 65);

/// How far a guaranteed fit's expected cross-entropy can be above a comparator's.
///
/// The bound's form was derived for this project, and is not peer reviewed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Regret {
    /// The bound and its terms. It is vacuous unless it is below `ln K`, the loss of guessing.
    pub bound: Bound,
    /// What went into it, with the edge `β` that gave the least and each round's measured `ε_t`.
    pub inputs: BoostingBound,
}

impl Model {
    /// Bounds the expected cross-entropy at `round`, less that of any score function whose root
    /// mean square norm is at most `comparator_norm`. The fit must have had a
    /// [`Guarantee`](crate::Guarantee).
    ///
    /// With probability at least `1 - delta` it holds for all rounds and norms together.
    pub fn regret(&self, round: usize, comparator_norm: f64, delta: f64) -> Result<Regret> {
        let settings = &self.settings;
        let unguaranteed = || Error::Setting {
            name: "guarantee",
            value: "left out".to_owned(),
            rule: "given in training for Theorem 4.1 to hold",
        };
        let (Some(limits), StepSize::Decaying { scale, power }) =
            (settings.guarantee, settings.step)
        else {
            return Err(unguaranteed());
        };
        self.network(round)?;
        let is_probability = delta > 0.0 && delta < 1.0;
        require(is_probability, "delta", delta, "above 0 and below 1")?;
        let is_norm = comparator_norm.is_finite() && comparator_norm >= 0.0;
        let rule = "zero or a positive number";
        require(is_norm, "comparator_norm", comparator_norm, rule)?;

        let (scores, head_norm) = (self.outputs() as u64, limits.greatest_singular_value);
        let loss = LossConstants::CROSS_ENTROPY;
        let schedule = Schedule {
            scale,
            decay: power,
        };
        let mut class = SigmoidBlocks {
            width: settings.width as u64,
            inputs: self.input_width() as u64,
            row_norm: limits.row_norm,
            input_norm: limits.input_norm,
            batch: self.reports[0].batch.ok_or_else(unguaranteed)?.rows as u64,
        };
        let block_norm = class.block_norm()?;
        let mut measured: Vec<(SigmoidBlocks, WeakLearning)> = Vec::new();
        let mut steps_so_far = 0.0;
        for report in &self.reports[..round] {
            let batch = report.batch.ok_or_else(unguaranteed)?;
            let descent = Descent {
                risk_before: batch.loss_before,
                risk_after: batch.loss_after,
                gradient_norm: batch.gradient_norm,
                step: schedule.step(report.round as u64)?,
                smoothness: loss.smoothness,
                head_norm,
                block_norm,
            };
            measured.push((class.with_bias()?, descent.weak_learning()?));
            steps_so_far += descent.step;
            if settings.method == Method::Std {
                // The next block reads the features, each a sum of steps times sigmoids.
                (class.inputs, class.input_norm) = (class.width, steps_so_far);
            }
        }

        let at_edge = |edge: f64| -> Result<Regret> {
            let rounds = measured.iter().map(|(class, weak_learning)| {
                class.round(scores, head_norm, weak_learning.slack(edge)?)
            });
            let inputs = BoostingBound {
                loss,
                scores,
                head_norm,
                block_norm,
                initial_norm: 0.0,
                edge,
                comparator_radius: comparator_norm / limits.least_singular_value,
                initial_gap: BoostingBound::cross_entropy_gap(scores, head_norm, 0.0)?,
                schedule,
                batch: class.batch,
                // Every planned round has an equal share, and this bound spends those so far.
                delta: delta * round as f64 / settings.rounds as f64,
                rounds: rounds.collect::<Result<_, _>>()?,
            };
            let bound = inputs.bound()?;
            Ok(Regret { bound, inputs })
        };
        let (low, high, points) = EDGES;
        let lower = |a: &Regret, b: &Regret| a.bound.total().total_cmp(&b.bound.total());
        let mut edges = geometric_grid(low, high, points)?.into_iter();
        edges.try_fold(at_edge(high)?, |best, edge| {
            Ok(std::cmp::min_by(best, at_edge(edge)?, lower))
        })
    }
}
