//! The fitted model: the stages, and a head and a report for each round.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::architecture::Architecture;
use crate::edge::Edge;
use crate::engine::{Evaluator, Layers};
use crate::error::{Error, Result, check_finite, expect_count, require};
use crate::examples::Examples;
use crate::forward::{extend, under_head};
use crate::guarantee::BatchReport;
use crate::loss::{Loss, LossFunction, Objective};
use crate::method::Method;
use crate::network::{Block, Head, Stage};
use crate::plan::window_rows;
use crate::portable::{self, Portable};
use crate::score::{Score, best_class};
use crate::settings::Settings;
use crate::shape::Shape;
use crate::target::{Task, expect_task};

/// A boosted network. It holds every round, and predicts with the best unless told otherwise.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) input: Shape,
    pub(crate) task: Task,
    pub(crate) settings: Settings,
    /// `None` in a model from a file, which goes by its settings.
    pub(crate) objective: Option<Objective>,
    pub(crate) stages: Vec<Stage>,
    pub(crate) heads: Vec<Head>,
    pub(crate) reports: Vec<Report>,
}

/// How one round went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The round, from 1. An end-to-end fit has only one.
    pub round: usize,
    /// The number of stages under the round's head.
    pub depth: usize,
    /// The score on the training rows.
    pub train: Score,
    /// The score on the validation rows, if there were any.
    pub validation: Option<Score>,
    /// Algorithm 4's edge, on the training rows.
    pub edge: Edge,
    /// Whether an observer or a deadline ended the round before its last epoch.
    pub cut_short: bool,
    /// What the round did on its own batch, if the fit had a [`Guarantee`](crate::Guarantee).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchReport>,
}

impl Model {
    pub(crate) fn empty(input: Shape, task: Task, settings: Settings) -> Self {
        Self {
            input,
            task,
            settings,
            objective: None,
            stages: Vec::new(),
            heads: Vec::new(),
            reports: Vec::new(),
        }
    }

    /// The number of feature columns that it reads.
    pub fn input_width(&self) -> usize {
        self.input.values()
    }

    /// The shape of the rows that it reads, which is flat unless its blocks are convolutions.
    pub fn input_shape(&self) -> Shape {
        self.input
    }

    /// The settings that it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What it predicts.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The scores that it gives a row: one for each class, or for each number.
    pub fn outputs(&self) -> usize {
        self.task.outputs()
    }

    /// Gives a loaded model the loss that it was trained with, which only evaluating it needs.
    pub fn with_loss(mut self, loss: impl LossFunction + 'static) -> Result<Self> {
        let is_custom = self.settings.loss == Loss::Custom;
        require(is_custom, "loss", "built in", "custom to be given again")?;
        self.objective = Some(Objective::Custom(Arc::new(loss)));
        Ok(self)
    }

    /// Gives a loaded model the code of its blocks, and checks that their weights fit it.
    pub fn with_block(mut self, architecture: impl Architecture) -> Result<Self> {
        let architecture: Arc<dyn Architecture> = Arc::new(architecture);
        let (used, name) = (self.attach(&architecture)?, architecture.name());
        require(
            used,
            "architecture",
            name,
            "one that the model has blocks of",
        )?;
        Ok(self)
    }

    /// Tells whether any block is of that name.
    pub(crate) fn attach(&mut self, architecture: &Arc<dyn Architecture>) -> Result<bool> {
        let (mut shapes, mut used) = (vec![self.input], false);
        for stage in &mut self.stages {
            let shape = stage.shape();
            for branch in &mut stage.branches {
                if let Block::Module(module) = &mut branch.block
                    && module.name == architecture.name()
                {
                    (module.architecture, used) = (Some(architecture.clone()), true);
                    let row = Array2::zeros((1, branch.source.width(&shapes)));
                    portable::transform(&branch.block, row.view(), shape)?;
                }
            }
            shapes.push(shape);
        }
        Ok(used)
    }

    /// One report for each round, in order.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The round with the best validation accuracy, and among those the least loss. For numbers
    /// the loss alone decides. Without validation rows, the last.
    pub fn best_round(&self) -> usize {
        let validated = (self.reports.iter()).filter_map(|r| Some((r.round, r.validation?)));
        let best = validated.reduce(|best, next| if next.1.beats(&best.1) { next } else { best });
        best.map_or(self.reports.len(), |(round, _)| round)
    }

    /// The blocks after `round`: one for each round, but an end-to-end fit trains all in its only one.
    pub fn blocks(&self, round: usize) -> usize {
        match self.settings.method {
            Method::EndToEnd => self.settings.rounds,
            _ => round.min(self.reports.len()),
        }
    }

    /// The model after no more than `rounds`, and at least one.
    #[must_use]
    pub fn truncated(mut self, rounds: usize) -> Self {
        self.keep_rounds(rounds.max(1));
        if !self.settings.has_fixed_rounds() {
            self.settings.rounds = self.reports.len().max(1);
        }
        self
    }

    pub(crate) fn keep_rounds(&mut self, rounds: usize) {
        self.reports.truncate(rounds);
        self.heads.truncate(rounds);
        let depth = self.reports.last().map_or(0, |report| report.depth);
        self.stages.truncate(depth);
    }

    /// The weights of all blocks, and of the last head.
    pub fn parameters(&self) -> usize {
        let hidden = self.heads.last().and_then(|head| head.hidden.as_ref());
        let branches = (self.stages.iter().chain(hidden)).flat_map(|stage| &stage.branches);
        let head = self
            .heads
            .last()
            .map(|head| head.weight.len() + head.bias.len());
        branches
            .map(|branch| branch.block.parameters())
            .chain(head)
            .sum()
    }

    /// The weights that predict at `round`: its stages, and its head on the last of them.
    pub fn network(&self, round: usize) -> Result<(&[Stage], &Head)> {
        let rounds = self.reports.len();
        if !(1..=rounds).contains(&round) {
            return Err(Error::NoSuchRound { round, rounds });
        }
        let depth = self.reports[round - 1].depth;
        Ok((&self.stages[..depth], &self.heads[round - 1]))
    }

    /// The class of each row, at the best round.
    pub fn classify(&self, features: ArrayView2<f32>) -> Result<Array1<usize>> {
        self.classify_with(&Portable, features)
    }

    /// The class of each row at `round`, counted from 1.
    pub fn classify_at(&self, features: ArrayView2<f32>, round: usize) -> Result<Array1<usize>> {
        self.classes_at(&Portable, features, round)
    }

    /// [`Self::classify`], computed by an engine.
    pub fn classify_with(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
    ) -> Result<Array1<usize>> {
        self.classes_at(evaluator, features, self.best_round())
    }

    fn classes_at(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        round: usize,
    ) -> Result<Array1<usize>> {
        let Task::Classes(_) = self.task else {
            return Err(Error::NotClasses);
        };
        let scores = self.scores_with(evaluator, features, round)?;
        Ok(scores.map_axis(Axis(1), best_class))
    }

    /// Each row's score for each class, or its predicted numbers, at the best round.
    pub fn scores(&self, features: ArrayView2<f32>) -> Result<Array2<f32>> {
        self.scores_with(&Portable, features, self.best_round())
    }

    /// The same at `round`, computed by an engine or by [`Portable`].
    pub fn scores_with(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        round: usize,
    ) -> Result<Array2<f32>> {
        let mut scores = self.scores_by_round(evaluator, features, &[round])?;
        Ok(scores.swap_remove(0))
    }

    /// The features `φ_t(x)` of each row after `round`. Feature maps are flattened as images are.
    pub fn embed(&self, features: ArrayView2<f32>, round: usize) -> Result<Array2<f32>> {
        self.embed_with(&Portable, features, round)
    }

    /// How many features [`Self::embed`] gives each row.
    pub fn embedded_width(&self, round: usize) -> Result<usize> {
        let (stages, _) = self.network(round)?;
        Ok(stages.last().map_or(0, |stage| stage.shape().values()))
    }

    /// [`Self::embed`], computed by an engine.
    pub fn embed_with(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        round: usize,
    ) -> Result<Array2<f32>> {
        let (stages, _) = self.network(round)?;
        let mut embedded = Array2::zeros((features.nrows(), self.embedded_width(round)?));
        self.walk(evaluator, features, &[round], |rows, _, layers| {
            let values = layers.untyped(stages.len())?.to_array()?;
            embedded.slice_mut(s![rows, ..]).assign(&values);
            Ok(())
        })?;
        Ok(embedded)
    }

    /// The accuracy and loss of every round, in one pass over the rows.
    pub fn evaluate_with(
        &self,
        evaluator: &dyn Evaluator,
        examples: Examples,
    ) -> Result<Vec<Score>> {
        self.check_examples(&examples)?;
        let (objective, target) = (self.objective()?, examples.target()?);
        let rounds = Vec::from_iter(1..=self.reports.len());
        let by_round = self.scores_by_round(evaluator, examples.features, &rounds)?;
        let score = |scores: &Array2<f32>| objective.score(scores.view(), &target);
        by_round.iter().map(score).collect()
    }

    pub(crate) fn objective(&self) -> Result<Objective> {
        (self.objective.clone()).map_or_else(|| self.settings.loss.objective(0.0), Ok)
    }

    pub(crate) fn check_examples(&self, examples: &Examples) -> Result<()> {
        expect_task(self.task, examples.task())?;
        expect_count(
            "feature columns",
            self.input_width(),
            examples.features.ncols(),
        )
    }

    /// The scores at each of `rounds`, which must ascend.
    fn scores_by_round(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        rounds: &[usize],
    ) -> Result<Vec<Array2<f32>>> {
        let mut by_round = vec![Array2::zeros((features.nrows(), self.outputs())); rounds.len()];
        self.walk(evaluator, features, rounds, |rows, index, layers| {
            let scores = evaluator.scores(&self.heads[rounds[index] - 1], layers)?;
            by_round[index].slice_mut(s![rows, ..]).assign(&scores);
            Ok(())
        })?;
        Ok(by_round)
    }

    /// The one forward pass. It shows `visit` each window of rows at each of `rounds` in turn,
    /// with the round's place among them. Any hidden layer of its head is the last layer.
    pub(crate) fn walk(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        rounds: &[usize],
        mut visit: impl FnMut(Range<usize>, usize, &Layers) -> Result<()>,
    ) -> Result<()> {
        expect_count("feature columns", self.input_width(), features.ncols())?;
        check_finite("feature", features)?;
        let networks = rounds.iter().map(|&round| self.network(round));
        let networks = networks.collect::<Result<Vec<_>>>()?;
        let widths = self.stages.iter().map(|stage| stage.shape().values());
        let window = window_rows(self.input_width() + widths.sum::<usize>());
        for (first, rows) in (0..)
            .step_by(window)
            .zip(features.axis_chunks_iter(Axis(0), window))
        {
            let mut layers = Layers::new(evaluator, rows, self.input)?;
            for (index, (stages, head)) in networks.iter().enumerate() {
                extend(&mut layers, evaluator, stages)?;
                let show = |layers: &Layers| visit(first..first + rows.nrows(), index, layers);
                under_head(&mut layers, evaluator, head, show)?;
            }
        }
        Ok(())
    }
}
