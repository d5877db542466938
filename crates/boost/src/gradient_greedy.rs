//! Algorithm 3: fit the block to the negative functional gradient, then fit the head.
//!
//! With `r_i` the gradient of row `i`'s loss in its scores, the algorithm minimises
//! `Σ ⟨r_i, W g(x_i)⟩` over a bounded class. Unconstrained weights have no bound, so a penalty
//! stands in for it: `Σ κ_i ‖W g(x_i)‖² / 2`, where `κ_i = ‖r_i‖₁ / 2` is of the order of the
//! loss's curvature. That is a weighted least-squares fit, here with Huber's linear tails to keep
//! the steps bounded. A line search then sets the size of `g`, and `η` multiplies it.
//!
//! That `κ` is for classes. For numbers it is the same in every row: the root mean square of `r`.

use ndarray::{Array2, Axis, aview1};
use rand::Rng;

use crate::error::Result;
use crate::loss::Objective;
use crate::network::{Block, Head, Stage};
use crate::round::{Goal, Round};
use crate::target::{Target, Task};
use crate::weak_learner::{WeakLearner, WeakTask};
use crate::{mixture_search, portable};

/// Caps a row's weight, which the exponential loss does not bound, so that steps stay stable.
const MAX_WEIGHT: f32 = 10.0;

/// The line search tries 0, and the powers of √2 with these exponents.
const LINE_SEARCH: std::ops::RangeInclusive<i32> = -16..=16;

impl Round<'_> {
    /// Appends a stage and returns its head. The engine trains the blocks unless there is a `learner`.
    pub(crate) fn gradient_greedy(
        &mut self,
        stages: &mut Vec<Stage>,
        previous: Option<&Head>,
        learner: Option<&dyn WeakLearner>,
    ) -> Result<Head> {
        let last = stages.len();
        self.add_stage(stages)?;
        let head = self.new_head(last + 1, previous);

        let mut blocks = Stage {
            shortcut: false,
            step: 1.0,
            ..stages[last].clone()
        };
        stages[last].branches.clear();
        let before = self.frozen.scores(stages, &head)?;
        let gradient = self.objective.gradients(before.view(), self.target)?;
        match learner {
            Some(learner) => {
                self.fit_custom(&stages[..last], &mut blocks, &head, gradient, learner)?
            }
            None => self.fit_on_engine(&stages[..last], &mut blocks, &head, gradient)?,
        }

        let step = std::mem::replace(&mut stages[last].step, 1.0);
        stages[last].branches = blocks.branches;
        let change = self.frozen.scores(stages, &head)? - &before;
        stages[last].step = step * self.line_search(&before, &change)?;
        self.train_head(stages, head, 0.5..1.0)
    }

    fn fit_on_engine(
        &mut self,
        frozen: &[Stage],
        blocks: &mut Stage,
        head: &Head,
        gradient: Array2<f32>,
    ) -> Result<()> {
        let goal = Goal {
            objective: &Objective::Huber { delta: 1.0 },
            target: &least_squares_target(gradient, self.target),
            trains_head: false,
            span: 0.0..0.5,
        };
        let mut linear_part = head.clone();
        linear_part.bias.fill(0.0);
        // Only the direction of `g` is wanted here. At a new head's size, the rate suits it.
        let row_square = head.weight.pow2().sum() / head.bias.len() as f32;
        linear_part.weight /= (3.0 * row_square).sqrt().max(f32::MIN_POSITIVE);
        self.train(
            frozen,
            std::slice::from_mut(blocks),
            &mut linear_part,
            &goal,
        )
    }

    fn fit_custom(
        &mut self,
        frozen: &[Stage],
        blocks: &mut Stage,
        head: &Head,
        gradient: Array2<f32>,
        learner: &dyn WeakLearner,
    ) -> Result<()> {
        let weights = aview1(self.target.weights()).insert_axis(Axis(1));
        let mut descent = -(gradient * weights).dot(&head.weight);
        let all = Vec::from_iter(0..self.target.rows());
        let layers = self
            .frozen
            .with_layers(frozen, &all, |layers, _| layers.to_host())?;
        let shape = blocks.shape();
        for branch in &mut blocks.branches {
            mixture_search::search(
                &mut branch.source,
                &layers,
                descent.view(),
                learner,
                &mut self.rng,
            )?;
            let inputs = portable::read(&branch.source, &layers, shape)?;
            branch.block = Block::Custom(learner.fit(&WeakTask {
                inputs: inputs.view(),
                descent: descent.view(),
                seed: self.rng.r#gen(),
            })?);
            descent -= &portable::transform(&branch.block, inputs.view(), shape)?;
        }
        Ok(())
    }

    /// The multiple of `change` that, added to the scores `before`, gives the least loss.
    fn line_search(&self, before: &Array2<f32>, change: &Array2<f32>) -> Result<f32> {
        let loss_at = |size: f32| {
            let scores = change * size + before;
            (self.objective.score(scores.view(), self.target)).map(|score| score.loss)
        };
        // A convex loss rises from its least on, so the search ends at its first rise.
        let mut best = (0.0, loss_at(0.0)?);
        for size in LINE_SEARCH.map(|exponent| 2.0_f32.sqrt().powi(exponent)) {
            match loss_at(size)? {
                loss if loss < best.1 => best = (size, loss),
                _ => break,
            }
        }
        Ok(best.0)
    }
}

/// The scores `-r / κ` that the block should add, with `κ` in the rows' weights.
fn least_squares_target(mut gradient: Array2<f32>, target: &Target) -> Target {
    let mut weights = target.weights().to_vec();
    if let Task::Numbers(_) = target.task() {
        let size = gradient.pow2().mean().unwrap_or(0.0).sqrt();
        gradient /= -size.max(f32::MIN_POSITIVE);
    } else {
        for (mut row, weight) in gradient.outer_iter_mut().zip(&mut weights) {
            let curvature = (row.fold(0.0, |sum, r| sum + r.abs()) / 2.0).max(f32::MIN_POSITIVE);
            row /= -curvature;
            *weight *= curvature;
        }
    }
    let excess = (weights.iter().sum::<f32>() / weights.len() as f32).max(1.0);
    for weight in &mut weights {
        *weight = (*weight / excess).min(MAX_WEIGHT);
    }
    Target::of_parts(gradient.ncols(), gradient.into_iter().collect(), weights)
}
