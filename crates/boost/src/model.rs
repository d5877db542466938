//! The fitted model: the stages, and a head and a report for each round.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::edge::Edge;
use crate::engine::{Evaluator, Layers};
use crate::error::{Error, Result, expect_count};
use crate::examples::{Examples, check_finite};
use crate::guarantee::BatchReport;
use crate::loss::{Score, best_class};
use crate::method::Method;
use crate::network::{Head, Stage};
use crate::plan::window_rows;
use crate::portable::Portable;
use crate::settings::Settings;
use crate::shape::Shape;

/// A boosted network. It holds every round, and predicts with the best unless told otherwise.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) input: Shape,
    pub(crate) classes: usize,
    pub(crate) settings: Settings,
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
    /// Whether an observer ended the round before its last epoch.
    pub cut_short: bool,
    /// What the round did on its own batch, if the fit had a [`Guarantee`](crate::Guarantee).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchReport>,
}

impl Model {
    pub(crate) fn empty(input: Shape, classes: usize, settings: Settings) -> Self {
        Self {
            input,
            classes,
            settings,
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

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// One report for each round, in order.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// The round with the best validation accuracy, and among those the least loss.
    /// Without validation rows, the last.
    pub fn best_round(&self) -> usize {
        let validated = self
            .reports
            .iter()
            .filter_map(|r| Some((r.round, r.validation?)));
        let best = validated.min_by(|(_, a), (_, b)| {
            (b.accuracy.total_cmp(&a.accuracy)).then(a.loss.total_cmp(&b.loss))
        });
        best.map_or(self.reports.len(), |(round, _)| round)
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
        let scores = self.scores_with(&Portable, features, round)?;
        Ok(scores.map_axis(Axis(1), best_class))
    }

    /// [`Self::classify`], computed by an engine.
    pub fn classify_with(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
    ) -> Result<Array1<usize>> {
        let scores = self.scores_with(evaluator, features, self.best_round())?;
        Ok(scores.map_axis(Axis(1), best_class))
    }

    /// Each row's score for each class, at the best round.
    pub fn scores(&self, features: ArrayView2<f32>) -> Result<Array2<f32>> {
        self.scores_with(&Portable, features, self.best_round())
    }

    /// Each row's score for each class at `round`, computed by an engine or by [`Portable`].
    pub fn scores_with(
        &self,
        evaluator: &dyn Evaluator,
        features: ArrayView2<f32>,
        round: usize,
    ) -> Result<Array2<f32>> {
        let mut scores = self.scores_by_round(evaluator, features, &[round])?;
        Ok(scores.swap_remove(0))
    }

    /// The accuracy and loss of every round, in one pass over the rows.
    pub fn evaluate_with(
        &self,
        evaluator: &dyn Evaluator,
        examples: Examples,
    ) -> Result<Vec<Score>> {
        self.check_examples(&examples)?;
        let rounds = Vec::from_iter(1..=self.reports.len());
        let by_round = self.scores_by_round(evaluator, examples.features, &rounds)?;
        let score = |scores: &Array2<f32>| self.settings.loss.score(scores.view(), &examples);
        Ok(by_round.iter().map(score).collect())
    }

    /// The whole rounds of `earlier`, as the start of a fit that would otherwise begin as `self`.
    pub(crate) fn continued_from(self, mut earlier: Self) -> Result<Self> {
        if (earlier.input, earlier.classes) != (self.input, self.classes) {
            return Err(Error::Resume("other columns or classes"));
        }
        // Under a guarantee the number of rounds decides each round's batch.
        if earlier.settings.method != Method::EndToEnd && earlier.settings.guarantee.is_none() {
            earlier.settings.rounds = self.settings.rounds;
        }
        if earlier.settings != self.settings {
            return Err(Error::Resume("other settings"));
        }
        let whole = earlier
            .reports
            .iter()
            .take_while(|report| !report.cut_short);
        let rounds = whole.count().min(self.settings.rounds);
        earlier.reports.truncate(rounds);
        earlier.heads.truncate(rounds);
        earlier
            .stages
            .truncate(earlier.reports.last().map_or(0, |report| report.depth));
        Ok(earlier)
    }

    pub(crate) fn check_examples(&self, examples: &Examples) -> Result<()> {
        expect_count("classes", self.classes, examples.classes)?;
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
        expect_count("feature columns", self.input_width(), features.ncols())?;
        check_finite(features)?;
        let networks = rounds.iter().map(|&round| self.network(round));
        let networks = networks.collect::<Result<Vec<_>>>()?;
        let widths = self.stages.iter().map(|stage| stage.shape().values());
        let window = window_rows(self.input_width() + widths.sum::<usize>());

        let mut by_round = vec![Array2::zeros((features.nrows(), self.classes)); rounds.len()];
        for (index, rows) in features.axis_chunks_iter(Axis(0), window).enumerate() {
            let place = ndarray::s![index * window..index * window + rows.nrows(), ..];
            let mut layers = Layers::new(evaluator, rows, self.input)?;
            for ((stages, head), scores) in networks.iter().zip(&mut by_round) {
                layers.extend(evaluator, stages)?;
                scores
                    .slice_mut(place)
                    .assign(&evaluator.scores(head, &layers)?);
            }
        }
        Ok(by_round)
    }
}
