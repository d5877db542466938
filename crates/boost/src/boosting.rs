//! Algorithm 1, as a state that takes one round at a time.

use std::sync::Arc;
use std::time::Instant;

use ndarray::{Array2, Axis};
use rand::SeedableRng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use crate::booster::{Blocks, Booster};
use crate::deadline::Deadline;
use crate::error::{Error, Result, expect_count, require};
use crate::frozen::Frozen;
use crate::guarantee::{Guarantee, rows_of_round};
use crate::loss::Objective;
use crate::method::Method;
use crate::model::{Model, Report};
use crate::network::{Head, Stage};
use crate::observer::Observer;
use crate::plan::Plan;
use crate::resume::continued;
use crate::round::Round;
use crate::settings::{BlockKind, FirstBlock, Update};
use crate::shape::Shape;
use crate::snapshot::Snapshot;
use crate::target::{Target, Task, expect_task};
use crate::training::{Given, Training};

/// The training rows, and the validation rows, that score a round which a deadline cut short.
const SAMPLE_ROWS: usize = 256;

/// A fit under way. It has its own copy of the rows, and keeps the features of finished rounds
/// from step to step, so each block is applied to them once.
///
/// ```
/// # use genboost_boost::{Booster, Examples, Model, Result, Training};
/// fn until_it_fits(booster: &Booster, rows: Examples) -> Result<Model> {
///     let mut fit = booster.start(Training::new(rows))?;
///     while let Some(report) = fit.step(&mut ())? {
///         if report.train.loss < 0.01 {
///             break;
///         }
///     }
///     Ok(fit.into_model())
/// }
/// ```
pub struct Boosting {
    booster: Booster,
    objective: Objective,
    plan: Arc<Plan>,
    model: Model,
    train: Rows,
    validation: Option<Rows>,
    /// The training rows' scores after the last round. A resumed fit works them out when it needs them.
    scores: Option<Array2<f32>>,
    /// Where an interrupted fit stood in a round that is still to come.
    snapshot: Option<Snapshot>,
    resampled: bool,
    deadline: Option<Instant>,
    /// Set by a round that failed or was cut short.
    ended: bool,
}

struct Rows {
    frozen: Frozen,
    target: Target,
}

/// The scores of all of some [`Rows`], or of a sample of them.
struct Scored {
    scores: Array2<f32>,
    sample: Option<(Vec<usize>, Target)>,
}

impl Booster {
    /// Runs the rounds. The model is a function of the settings, the rows and the engine alone.
    pub fn train(&self, mut training: Training) -> Result<Model> {
        let mut unobserved = ();
        let observer = training.observer.take();
        let observer = observer.map_or(&mut unobserved as &mut dyn Observer, |given| given);
        let mut fit = self.start(training)?;
        while fit.step(observer)?.is_some() && observer.round_finished(&fit.model).is_continue() {}
        Ok(fit.into_model())
    }

    /// Checks and copies the rows, and leaves the rounds to the caller. Each
    /// [step](Boosting::step) has an observer of its own, in place of the training's.
    pub fn start(&self, training: Training) -> Result<Boosting> {
        let target = training.rows.target()?;
        let (input, objective) = (self.input_shape(training.rows.shape())?, self.objective()?);
        let task = target.task();
        objective.check(task)?;
        if let (Some(least), Task::Numbers(_)) = (self.settings.min_edge, task) {
            require(false, "min_edge", least, "left out for numbers")?;
        }
        let plan = Arc::new(self.plan(input)?);
        if let Some(guarantee) = self.settings.guarantee {
            let Given::Held(examples) = &training.rows else {
                return Err(Error::Unsupported("streamed rows under a guarantee"));
            };
            guarantee.check_fit(&self.settings, self.composition()?, examples)?;
        }
        let mut model = Model::empty(input, task, self.settings.clone());
        model.objective = Some(objective.clone());
        if let Some(earlier) = training.earlier {
            model = continued(model, earlier, &plan, &self.blocks)?;
        }

        let given = || [&training.rows].into_iter().chain(&training.validation);
        let mut budget = self.budget(&plan, given().map(Given::rows).sum(), task.outputs());
        if let Given::Streamed(_) = training.rows {
            budget = budget.streamed();
        }
        let cache_depth = budget.cache_depth(training.memory, self.engine.device_memory())?;
        let load = |rows: &Given, target: Target| -> Result<Rows> {
            expect_task(task, target.task())?;
            expect_count("feature columns", input.values(), rows.shape().values())?;
            let cache_depth = cache_depth * usize::from(matches!(rows, Given::Held(_)));
            let frozen = Frozen::new(self.engine.clone(), plan.clone(), rows, cache_depth)?;
            Ok(Rows { frozen, target })
        };
        let validation = training.validation.as_ref();
        Ok(Boosting {
            validation: (validation.map(|rows| load(rows, rows.target()?))).transpose()?,
            train: load(&training.rows, target)?,
            booster: self.clone(),
            objective,
            plan,
            model,
            scores: None,
            snapshot: (training.snapshot).filter(|snapshot| snapshot.settings == self.settings),
            resampled: training.resampled,
            deadline: training.deadline,
            ended: false,
        })
    }

    fn input_shape(&self, given: Shape) -> Result<Shape> {
        let image = Some(given).filter(|image| image.pixels() > 1);
        match self.settings.block {
            BlockKind::Dense => Ok(Shape::flat(given.values())),
            BlockKind::Conv => image.ok_or(Error::Setting {
                name: "block",
                value: "conv".to_owned(),
                rule: "dense for rows that are not images",
            }),
        }
    }
}

impl Boosting {
    /// Trains the next round, and says how it went. There is none once the fit [is finished](Self::is_finished).
    /// After an error the model still has the earlier rounds.
    pub fn step(&mut self, observer: &mut dyn Observer) -> Result<Option<&Report>> {
        if self.is_finished() {
            return Ok(None);
        }
        let depth = self.model.stages.len();
        let outcome = self.round(observer);
        self.ended = !outcome.as_ref().is_ok_and(|report| !report.1.cut_short);
        let (head, report) = outcome.inspect_err(|_| self.model.stages.truncate(depth))?;
        self.model.heads.push(head);
        self.model.reports.push(report);
        Ok(self.model.reports.last())
    }

    /// Whether all rounds are done, Algorithm 4's rule stops them, or one failed or was cut short.
    pub fn is_finished(&self) -> bool {
        let least_edge = self.booster.settings.min_edge;
        let is_last = |last: &Report| {
            last.round >= self.rounds() || least_edge.is_some_and(|least| last.edge.gain <= least)
        };
        self.ended || self.model.reports.last().is_some_and(is_last)
    }

    /// The model so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Ends the fit, and frees its rows.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// The validation rows' scores after `round`, from the features that are kept. Those only move
    /// on, so it must be no earlier than the last round that was trained or asked for here.
    pub fn validation_scores(&mut self, round: usize) -> Result<Array2<f32>> {
        let (stages, head) = self.model.network(round)?;
        let frozen = &mut self.validation.as_mut().ok_or(Error::Empty)?.frozen;
        let is_ahead = frozen.depth() <= stages.len();
        require(is_ahead, "round", round, "no earlier than the last one")?;
        frozen.freeze(stages)?;
        frozen.scores(stages, head)
    }

    fn rounds(&self) -> usize {
        match self.booster.settings.method {
            Method::EndToEnd => 1,
            _ => self.booster.settings.rounds,
        }
    }

    /// Appends the round's stages to the model, and returns their head and their report.
    fn round(&mut self, observer: &mut dyn Observer) -> Result<(Head, Report)> {
        let (number, rounds) = (self.model.reports.len() + 1, self.rounds());
        let mut before = self.scores_so_far()?;
        let (
            settings,
            Model {
                stages,
                heads,
                reports,
                ..
            },
        ) = (&self.booster.settings, &mut self.model);
        let rows = rows_of_round(settings, self.train.target.rows(), number);
        let mut round = Round {
            number,
            rounds,
            booster: &self.booster,
            objective: &self.objective,
            plan: &self.plan,
            target: &self.train.target,
            rows: &rows,
            snapshot: self.snapshot.take_if(|snapshot| snapshot.round == number),
            resampled: self.resampled,
            // Two samples and the normalising rows, and then the caller's sample through every stage.
            deadline: (self.deadline).map(|end| Deadline::new(end, (3 + 2 * number) * SAMPLE_ROWS)),
            frozen: &mut self.train.frozen,
            observer,
            rng: round_generator(settings.seed, number),
            cut_short: false,
            input_map: None,
        };
        round.fit_input_map(stages, heads.last())?;
        let head = update(&mut round, stages, heads.last())?;
        let cut_short = round.cut_short;
        let sampled = cut_short && self.deadline.is_some();

        // No later round reads the last one's training features, so they are not kept.
        let after = self.train.scored(stages, &head, sampled, number < rounds)?;
        if !after.scores.iter().all(|score| score.is_finite()) {
            return Err(Error::Diverged { round: number });
        }
        let validate = |rows: &mut Rows| {
            let scored = rows.scored(stages, &head, sampled, true)?;
            (self.objective).score(scored.scores.view(), scored.target(rows))
        };
        let validation = self.validation.as_mut().map(validate).transpose()?;
        if let Some((sample, _)) = &after.sample {
            before = before.select(Axis(0), sample);
        }
        let target = after.target(&self.train);
        let edge = reports.last().map(|report| report.edge);
        let measure = |guarantee: Guarantee| {
            guarantee.measure(target, &rows, heads.last(), [&before, &after.scores])
        };
        let report = Report {
            round: number,
            depth: stages.len(),
            train: self.objective.score(after.scores.view(), target)?,
            validation,
            edge: (edge.unwrap_or_default()).next(before.view(), after.scores.view(), target),
            cut_short,
            batch: (settings.guarantee.filter(|_| !sampled).map(measure)).transpose()?,
        };
        self.scores = Some(after.scores);
        Ok((head, report))
    }

    fn scores_so_far(&mut self) -> Result<Array2<f32>> {
        match (self.scores.take(), self.model.heads.last()) {
            (Some(scores), _) => Ok(scores),
            (None, Some(head)) => {
                self.train.frozen.freeze(&self.model.stages)?;
                self.train.frozen.scores(&self.model.stages, head)
            }
            (None, None) => Ok(Array2::zeros((
                self.train.target.rows(),
                self.model.outputs(),
            ))),
        }
    }
}

impl Rows {
    fn scored(
        &mut self,
        stages: &[Stage],
        head: &Head,
        sampled: bool,
        keep: bool,
    ) -> Result<Scored> {
        if !sampled {
            if keep {
                self.frozen.freeze(stages)?;
            }
            let scores = self.frozen.scores(stages, head)?;
            return Ok(Scored {
                scores,
                sample: None,
            });
        }
        let weights = self.target.weights();
        let used = (0..weights.len()).filter(|&row| weights[row] > 0.0);
        let mut rows = used.choose_multiple(&mut ChaCha8Rng::seed_from_u64(0), SAMPLE_ROWS);
        rows.sort_unstable();
        let target = self.target.select(&rows);
        Ok(Scored {
            scores: self.frozen.scores_of(stages, head, &rows)?,
            sample: Some((rows, target)),
        })
    }
}

impl Scored {
    fn target<'a>(&'a self, of: &'a Rows) -> &'a Target {
        self.sample.as_ref().map_or(&of.target, |sample| &sample.1)
    }
}

/// Line 5 of Algorithm 1: appends the round's stages, and returns their head.
fn update(round: &mut Round, stages: &mut Vec<Stage>, previous: Option<&Head>) -> Result<Head> {
    let Booster {
        settings, blocks, ..
    } = round.booster;
    match (settings.update, blocks) {
        _ if settings.method == Method::EndToEnd => {
            round.exact_greedy(stages, round.plan.stages(), None)
        }
        _ if round.number == 1 && settings.first_block != FirstBlock::Trained => {
            round.spoilt_first_block(stages)
        }
        (Update::Exact, _) => {
            round.exact_greedy(stages, round.plan.depth_after(round.number), previous)
        }
        (Update::Gradient, Blocks::Learnt(learner)) => {
            round.gradient_greedy(stages, previous, Some(&**learner))
        }
        (Update::Gradient, _) => round.gradient_greedy(stages, previous, None),
    }
}

/// Each round has a stream of its own, so that it does not depend on how earlier ones were run.
fn round_generator(seed: u64, round: usize) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(round as u64);
    rng
}
