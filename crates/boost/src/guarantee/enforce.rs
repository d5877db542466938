//! Keeping a fit within the assumptions of Theorem 4.1.

use ndarray::{Array2, Axis};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::limits::{BatchReport, Guarantee};
use super::project;
use crate::composition::Composition;
use crate::error::{Result, require};
use crate::examples::Examples;
use crate::loss::Loss;
use crate::method::Method;
use crate::network::{Activation, Block, Head, Stage};
use crate::schedule::{Schedule, StepSize};
use crate::settings::{BlockKind, FirstBlock, Settings, Update};
use crate::target::Target;

/// The optimiser's steps between two projections into the class.
pub(crate) const STEPS_BETWEEN_PROJECTIONS: usize = 32;

impl Settings {
    /// Settings that meet Theorem 4.1's assumptions: additive sigmoid blocks and steps of `t^-0.7`.
    pub fn guaranteed(guarantee: Guarantee) -> Self {
        Self {
            guarantee: Some(guarantee),
            method: Method::Additive,
            activation: Activation::Sigmoid,
            step: StepSize::Decaying {
                scale: 1.0,
                power: 0.7,
            },
            width: 64,
            carry_head: true,
            learning_rate: 0.3,
            schedule: Schedule::Cosine { warmup: 0.0 },
            weight_decay: 0.0,
            ..Self::default()
        }
    }
}

impl Guarantee {
    /// Fails on a limit that is out of range, or a setting that would void the bound.
    pub(crate) fn check(&self, settings: &Settings) -> Result<()> {
        let (least, greatest) = (self.least_singular_value, self.greatest_singular_value);
        for (name, limit) in [
            ("input_norm", self.input_norm),
            ("row_norm", self.row_norm),
            ("least_singular_value", least),
            ("greatest_singular_value", greatest),
        ] {
            let in_range = (1e-6..=1e6).contains(&limit);
            require(in_range, name, limit, "from 1e-6 to 1e6")?;
        }
        let rule = "at least 1.01 times the least";
        require(
            greatest >= 1.01 * least,
            "greatest_singular_value",
            greatest,
            rule,
        )?;

        let bounded = matches!(settings.method, Method::Additive | Method::Std);
        let decaying = matches!(settings.step, StepSize::Decaying { .. });
        for (holds, rule) in [
            (bounded, "left out unless `method` is additive or std"),
            (decaying, "left out unless `step` is decaying"),
            (
                settings.update == Update::Exact,
                "left out unless `update` is exact",
            ),
            (
                settings.loss == Loss::CrossEntropy,
                "left out unless `loss` is cross-entropy",
            ),
            (
                settings.block == BlockKind::Dense,
                "left out unless `block` is dense",
            ),
            (
                settings.activation == Activation::Sigmoid,
                "left out unless `activation` is sigmoid",
            ),
            (
                settings.first_block == FirstBlock::Trained,
                "left out unless `first_block` is trained",
            ),
            (
                settings.widths.is_empty(),
                "left out when `widths` is given",
            ),
            (
                settings.layers.is_empty() && settings.head_widths.is_empty() && !settings.whiten,
                "left out when `layers`, `head_widths` or `whiten` is given",
            ),
            (!settings.normalize, "left out when `normalize` is on"),
        ] {
            require(holds, "guarantee", "given", rule)?;
        }
        Ok(())
    }

    /// Fails on rows, or a wiring, that the bound does not cover.
    pub(crate) fn check_fit(
        &self,
        settings: &Settings,
        composition: &dyn Composition,
        examples: &Examples,
    ) -> Result<()> {
        let own =
            |round| composition.wiring(round, settings) == settings.method.wiring(round, settings);
        let rule = "the method's own under a guarantee";
        require(
            (1..=settings.rounds).all(own),
            "composition",
            "custom",
            rule,
        )?;
        let rule = "left out under a guarantee";
        require(examples.weights.is_none(), "weights", "given", rule)?;
        let (width, rounds) = (settings.width, settings.rounds);
        let rule = "at least the number of classes under a guarantee";
        require(width >= examples.task().outputs(), "width", width, rule)?;
        let rule = "at most the number of rows under a guarantee";
        require(rounds <= examples.rows(), "rounds", rounds, rule)?;
        let largest = examples
            .features
            .fold(0.0_f32, |most, value| most.max(value.abs()));
        let rule = "at least the size of every feature";
        require(
            f64::from(largest) <= self.input_norm,
            "input_norm",
            self.input_norm,
            rule,
        )
    }

    /// Moves new stages and their head to the nearest weights within the limits.
    pub(crate) fn project(&self, stages: &mut [Stage], head: &mut Head) {
        for branch in stages.iter_mut().flat_map(|stage| &mut stage.branches) {
            if let Block::Dense(dense) = &mut branch.block {
                project::limit_rows(dense, self.row_norm);
            }
        }
        project::limit_head(
            head,
            self.least_singular_value,
            self.greatest_singular_value,
        );
    }

    /// Measures a round that took all rows' scores from `before`, under `previous`, to `after`.
    pub(crate) fn measure(
        &self,
        target: &Target,
        batch: &[usize],
        previous: Option<&Head>,
        [before, after]: [&Array2<f32>; 2],
    ) -> Result<BatchReport> {
        let [before, after] = [before, after].map(|scores| scores.select(Axis(0), batch));
        let (target, objective) = (target.select(batch), Loss::CrossEntropy.objective(0.0)?);
        let loss_before = objective.score(before.view(), &target)?.loss;
        let loss_after = objective.score(after.view(), &target)?.loss;
        let slope = objective.gradients(before.view(), &target)?;
        let gradient = match previous {
            Some(head) => slope.dot(&head.weight),
            // The features start at zero, so any head in the class will do as the first, W_0.
            // One whose singular values are all the least asks for the least slack.
            None => slope * self.least_singular_value as f32,
        };
        let squares = gradient.fold(0.0, |sum, &value| sum + f64::from(value).powi(2));
        Ok(BatchReport {
            rows: batch.len(),
            loss_before,
            loss_after,
            gradient_norm: (squares / batch.len() as f64).sqrt(),
        })
    }
}

/// The rows that `round` trains on: all of them, or under a guarantee its own batch.
pub(crate) fn rows_of_round(settings: &Settings, rows: usize, round: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rows);
    if settings.guarantee.is_none() {
        return order;
    }
    // Rounds use the generator's streams from 1, so the split has stream 0 to itself.
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(settings.seed));
    let size = rows / settings.rounds;
    order[(round - 1) * size..][..size].to_vec()
}
