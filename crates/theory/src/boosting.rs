//! Theorem 4.1 of *Generalized Boosting*, made explicit for a finite number of rounds.
//!
//! Round `t` keeps the share `1 - θ_t` of the excess risk, `θ_t = min(1, η_t βB / (Q + F_{t-1}))`,
//! and adds its own costs. `F_t = F_0 + B (η_1 + … + η_t)` bounds the features' norm.

use std::f64::consts::{LN_2, SQRT_2};

use crate::bound::{Bound, Printed};
use crate::error::{
    Result, count, edge, non_negative, not_empty, open_share, positive, representable, require,
    several, surprise,
};
use crate::schedule::Schedule;

/// The constants of a convex loss, in the Euclidean norm of the scores.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LossConstants {
    /// `L`, the largest norm of the gradient.
    pub lipschitz: f64,
    /// `M`, the largest norm of the Hessian.
    pub smoothness: f64,
}

impl LossConstants {
    /// Softmax cross-entropy. The paper says 1 for both, which is too small for `L`.
    pub const CROSS_ENTROPY: Self = Self {
        lipschitz: SQRT_2,
        smoothness: 0.5,
    };

    /// The binary logistic loss of a single score.
    pub const LOGISTIC: Self = Self {
        lipschitz: 1.0,
        smoothness: 0.25,
    };
}

/// What the bound needs to know of one round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Round {
    /// `ε_t`, the slack in the weak learning condition on the round's batch.
    pub slack: f64,
    /// The expected Rademacher complexity of the round's blocks, summed over features.
    /// [`BoostingBound::bound`] does not use it.
    pub block_complexity: f64,
    /// The same for a head applied to a block, summed over scores.
    pub score_complexity: f64,
}

/// The inputs of the bound on the final model's surrogate risk, less that of a comparator.
///
/// Each round trains on its own batch and sees no later one. The schedule, the norms and the
/// starting model are fixed in advance, and the norms hold for every possible input. Every head has
/// full row rank, and the loss of all-zero scores is the same for every label.
#[derive(Debug, Clone, PartialEq)]
pub struct BoostingBound {
    /// The loss.
    pub loss: LossConstants,
    /// `K`: one score for each class, or 1 for the logistic loss.
    pub scores: u64,
    /// `σ`, the largest singular value that a head may have.
    pub head_norm: f64,
    /// `B`, a bound on the Euclidean norm of any block's output.
    pub block_norm: f64,
    /// `F_0`, a bound on the Euclidean norm of the starting features.
    pub initial_norm: f64,
    /// `β`, the weak learners' edge.
    pub edge: f64,
    /// `Q`: comparators have scores of root mean square norm at most `Q` times the least singular
    /// value that a head may have.
    pub comparator_radius: f64,
    /// A bound on the starting model's excess risk, such as
    /// [`cross_entropy_gap`](Self::cross_entropy_gap). The result is vacuous unless it is below this.
    pub initial_gap: f64,
    /// The steps.
    pub schedule: Schedule,
    /// `n`, the rows in each round's batch.
    pub batch: u64,
    /// `δ`, the probability that the bound fails.
    pub delta: f64,
    /// One entry for each round.
    pub rounds: Vec<Round>,
}

/// One round, with its number, its step and the features' norm on either side of it.
struct Stage {
    round: Round,
    number: f64,
    step: f64,
    before: f64,
    after: f64,
}

/// A round's statistical cost: complexity, then confidence.
type Cost = [f64; 2];

fn named([complexity, confidence]: Cost) -> [(&'static str, f64); 2] {
    [("complexity", complexity), ("confidence", confidence)]
}

impl BoostingBound {
    /// `ln K + √2 σ F_0`, which no starting model's cross-entropy exceeds.
    pub fn cross_entropy_gap(classes: u64, head_norm: f64, initial_norm: f64) -> Result<f64> {
        let reach = positive("head_norm", head_norm)? * non_negative("initial_norm", initial_norm)?;
        let gap = several("classes", classes)?.ln() + SQRT_2 * reach;
        representable("the initial gap", gap)
    }

    /// The tightest form, for exact and for gradient greedy updates (Theorem 4.1 and Corollary 4.1).
    /// It applies smoothness to the batch's risk, and so needs neither lemma.
    pub fn bound(&self) -> Result<Bound> {
        let stages = self.stages(self.initial_norm)?;
        let spread = self.spread(self.surprise_per_round(3.0)?);
        let terms = self.unroll(&stages, true, |stage| {
            let reach = stage.after + stage.before + stage.step * self.edge * self.block_norm;
            [self.uniform_deviation(stage), self.slope() * reach * spread]
        });
        Bound::against(self.initial_gap, "boosting bound (Theorem 4.1)", &terms).map(Bound::derived)
    }

    /// The paper's own argument, for gradient greedy updates, with Lemmas E.1 and E.2 mended.
    pub fn through_lemmas(&self) -> Result<Bound> {
        let stages = self.stages(self.initial_norm)?;
        let surprise = self.surprise_per_round(2.0)?;
        let terms = self.unroll(&stages, true, |stage| {
            let refit = self.refit(stage, surprise);
            let gradient = self.gradient(stage, surprise + LN_2);
            [0, 1].map(|part| refit[part] + stage.step * gradient[part])
        });
        let name = "boosting bound through its lemmas (Theorem 4.1)";
        Bound::against(self.initial_gap, name, &terms).map(Bound::derived)
    }

    /// The paper's recurrence 15 unrolled with its printed lemmas. It ignores `initial_norm`.
    pub fn printed(&self) -> Result<Printed> {
        let stages = self.stages(0.0)?;
        open_share("decay", self.schedule.decay)?;
        let surprise = self.surprise_per_round(3.0)?;
        let terms = self.unroll(&stages, false, |stage| {
            let refit = self.printed_refit(stage, surprise);
            let gradient = self.printed_gradient(stage, surprise);
            [0, 1].map(|part| refit[part] + stage.step * gradient[part])
        });
        let erratum = "both lemmas understate their constants, and the features must start at 0";
        Printed::new("Theorem 4.1 as printed", erratum, &terms)
    }

    /// Lemma E.1: how much refitting the head in `round`, counted from 1, can raise the true risk.
    pub fn refit_error(&self, round: u64) -> Result<Bound> {
        let stage = self.stage(round)?;
        let terms = named(self.refit(&stage, surprise(self.delta)?));
        let trivial = 2.0 * self.slope() * stage.after;
        Bound::against(trivial, "refit error (Lemma E.1)", &terms).map(Bound::derived)
    }

    /// Lemma E.1 as the paper prints it.
    pub fn printed_refit_error(&self, round: u64) -> Result<Printed> {
        let stage = self.stage(round)?;
        open_share("decay", self.schedule.decay)?;
        Printed::new(
            "Lemma E.1 as printed",
            "it lacks a factor 2√2 on the complexity, and has √K where the proof gives K",
            &named(self.printed_refit(&stage, surprise(self.delta)?)),
        )
    }

    /// Lemma E.2: the slack that the weak learning condition gains from the batch of `round` to
    /// the population. As in the paper, **it fails with probability `2 * delta`**.
    pub fn gradient_error(&self, round: u64) -> Result<Bound> {
        let terms = named(self.gradient(&self.stage(round)?, surprise(self.delta)?));
        let trivial = (1.0 + self.edge) * self.slope() * self.block_norm;
        Bound::against(trivial, "gradient error (Lemma E.2)", &terms).map(Bound::derived)
    }

    /// Lemma E.2 as the paper prints it.
    pub fn printed_gradient_error(&self, round: u64) -> Result<Printed> {
        Printed::new(
            "Lemma E.2 as printed",
            "it lacks the √2 of Maurer's contraction",
            &named(self.printed_gradient(&self.stage(round)?, surprise(self.delta)?)),
        )
    }

    /// Checks every input and lays the rounds out.
    fn stages(&self, initial_norm: f64) -> Result<Vec<Stage>> {
        positive("lipschitz", self.loss.lipschitz)?;
        non_negative("smoothness", self.loss.smoothness)?;
        count("scores", self.scores)?;
        positive("head_norm", self.head_norm)?;
        positive("block_norm", self.block_norm)?;
        non_negative("initial_norm", self.initial_norm)?;
        edge(self.edge)?;
        non_negative("comparator_radius", self.comparator_radius)?;
        non_negative("initial_gap", self.initial_gap)?;
        count("batch", self.batch)?;
        not_empty("rounds", self.rounds.len())?;
        let mut after = initial_norm;
        let stage = |(number, &round): (u64, &Round)| {
            non_negative("slack", round.slack)?;
            non_negative("block_complexity", round.block_complexity)?;
            non_negative("score_complexity", round.score_complexity)?;
            let (step, before) = (self.schedule.step(number)?, after);
            after += step * self.block_norm;
            Ok(Stage {
                round,
                number: number as f64,
                step,
                before,
                after,
            })
        };
        (1..).zip(&self.rounds).map(stage).collect()
    }

    fn stage(&self, round: u64) -> Result<Stage> {
        let mut stages = self.stages(self.initial_norm)?;
        let holds = (1..=stages.len() as u64).contains(&round);
        require(holds, "round", "from 1 to the number of rounds", round)?;
        Ok(stages.swap_remove(round as usize - 1))
    }

    /// Runs the recurrence on each term apart, which its linearity allows. The paper lets later
    /// rounds shrink only the first two.
    fn unroll(
        &self,
        stages: &[Stage],
        shrink_all: bool,
        cost: impl Fn(&Stage) -> Cost,
    ) -> [(&'static str, f64); 5] {
        let mut terms = [
            ("initial gap", self.initial_gap),
            ("curvature", 0.0),
            ("slack", 0.0),
            ("complexity", 0.0),
            ("confidence", 0.0),
        ];
        for stage in stages {
            let stride = stage.step * self.block_norm;
            let distance = self.comparator_radius + stage.before;
            // `min` also turns the NaN of 0/0 into 1.
            let kept = 1.0 - (self.edge * stride / distance).min(1.0);
            let curvature = self.loss.smoothness * (stride * self.head_norm).powi(2) / 2.0;
            let [complexity, confidence] = cost(stage);
            let slack = stage.step * stage.round.slack;
            let added = [0.0, curvature, slack, complexity, confidence];
            for (index, ((_, term), added)) in terms.iter_mut().zip(added).enumerate() {
                *term = added + *term * if shrink_all || index < 2 { kept } else { 1.0 };
            }
        }
        terms
    }

    /// `ln(1/δ')`, where each round spends `events` shares `δ'` of `delta`.
    fn surprise_per_round(&self, events: f64) -> Result<f64> {
        Ok(surprise(self.delta)? + (events * self.rounds.len() as f64).ln())
    }

    /// `Lσ`: how fast the loss can change with the features.
    fn slope(&self) -> f64 {
        self.loss.lipschitz * self.head_norm
    }

    fn spread(&self, surprise: f64) -> f64 {
        (2.0 * surprise / self.batch as f64).sqrt()
    }

    /// Twice the complexity of the losses that the round can reach.
    fn uniform_deviation(&self, stage: &Stage) -> f64 {
        let old = self.head_norm * self.scores as f64 * stage.before / (self.batch as f64).sqrt();
        2.0 * SQRT_2 * self.loss.lipschitz * (stage.step * stage.round.score_complexity + old)
    }

    fn refit(&self, stage: &Stage, surprise: f64) -> Cost {
        // The head is compared with the old one on the same features, so the old features' share
        // of the deviation is paid once and the new block's twice.
        let block = 2.0 * SQRT_2 * self.loss.lipschitz * stage.step * stage.round.score_complexity;
        [
            self.uniform_deviation(stage) + block,
            2.0 * self.slope() * stage.after * self.spread(surprise + LN_2),
        ]
    }

    fn gradient(&self, stage: &Stage, surprise: f64) -> Cost {
        [
            2.0 * SQRT_2 * self.slope() * stage.round.block_complexity,
            (1.0 + self.edge) * self.slope() * self.block_norm * self.spread(surprise),
        ]
    }

    fn printed_refit(&self, stage: &Stage, surprise: f64) -> Cost {
        let rest = 1.0 - self.schedule.decay;
        let reach = self.schedule.scale * self.block_norm * stage.number.powf(rest) / rest;
        let factor = 4.0 * self.slope() * reach / (self.batch as f64).sqrt();
        let block = 2.0 * stage.step * self.loss.lipschitz * stage.round.score_complexity;
        [
            block + factor * (self.scores as f64).sqrt(),
            factor * (surprise + LN_2).sqrt(),
        ]
    }

    fn printed_gradient(&self, stage: &Stage, surprise: f64) -> Cost {
        let spread = ((surprise + LN_2) / self.batch as f64).sqrt();
        [
            2.0 * self.slope() * stage.round.block_complexity,
            4.0 * self.slope() * self.block_norm * spread,
        ]
    }
}
