//! One round of Algorithm 1: its exact greedy update, and the epochs that every update runs.

use std::ops::Range;
use std::time::Instant;

use ndarray::{Array1, Axis};
use rand::Rng;
use rand::seq::{SliceRandom, index};
use rand_chacha::ChaCha8Rng;

use crate::booster::{Blocks, Booster};
use crate::deadline::Deadline;
use crate::draws::Draws;
use crate::engine::{Problem, Steps, Trainer};
use crate::error::{Error, Result};
use crate::frozen::Frozen;
use crate::guarantee::STEPS_BETWEEN_PROJECTIONS;
use crate::init;
use crate::loss::Objective;
use crate::network::{Block, Conv, Dense, Head, Rescale, Stage};
use crate::observer::{Observer, Progress};
use crate::plan::Plan;
use crate::schedule::Rates;
use crate::settings::{FirstBlock, by_round};
use crate::target::Target;

/// Enough rows to estimate the features' means to within a few hundredths of their spread.
const NORMALIZING_ROWS: usize = 4096;
/// Fewer images will do, as each has many pixels.
const NORMALIZING_IMAGES: usize = 256;

/// What a round works with.
pub(crate) struct Round<'a> {
    pub(crate) number: usize,
    pub(crate) rounds: usize,
    pub(crate) booster: &'a Booster,
    pub(crate) objective: &'a Objective,
    pub(crate) plan: &'a Plan,
    pub(crate) target: &'a Target,
    /// Those of the target's rows that the round trains on.
    pub(crate) rows: &'a [usize],
    /// Whether each epoch draws its rows by weight.
    pub(crate) resampled: bool,
    pub(crate) deadline: Option<Deadline>,
    pub(crate) frozen: &'a mut Frozen,
    pub(crate) observer: &'a mut dyn Observer,
    pub(crate) rng: ChaCha8Rng,
    /// Set when the observer or the deadline has ended the fit.
    pub(crate) cut_short: bool,
}

/// What the scores are trained toward.
pub(crate) struct Goal<'a> {
    pub(crate) objective: &'a Objective,
    pub(crate) target: &'a Target,
    pub(crate) trains_head: bool,
    /// The part of the round, from 0 to 1, that training toward this goal takes up.
    pub(crate) span: Range<f64>,
}

impl<'a> Round<'a> {
    /// Algorithm 2: appends stages up to `depth`, and trains them together with a head.
    pub(crate) fn exact_greedy(
        &mut self,
        stages: &mut Vec<Stage>,
        depth: usize,
        previous: Option<&Head>,
    ) -> Result<Head> {
        let earlier = stages.len();
        while stages.len() < depth {
            self.add_stage(stages)?;
        }
        let mut head = self.new_head(depth, previous.filter(|_| self.booster.settings.carry_head));
        let (frozen, new) = stages.split_at_mut(earlier);
        self.train(frozen, new, &mut head, &self.loss_goal(0.0..1.0))?;
        self.normalize(stages, &mut head)?;
        Ok(head)
    }

    /// Appends a first block that is frozen untrained, and trains a head on it.
    pub(crate) fn spoilt_first_block(&mut self, stages: &mut Vec<Stage>) -> Result<Head> {
        self.add_stage(stages)?;
        if self.booster.settings.first_block == FirstBlock::Zero {
            for branch in &mut stages[0].branches {
                match &mut branch.block {
                    Block::Dense(Dense { weight, .. }) | Block::Conv(Conv { weight, .. }) => {
                        weight.fill(0.0)
                    }
                    Block::Module(module) => module
                        .weights
                        .values_mut()
                        .for_each(|array| array.fill(0.0)),
                    Block::Custom(_) => {}
                }
            }
        }
        let head = self.new_head(1, None);
        self.train_head(stages, head, 0.0..1.0)
    }

    /// Freezes the last stage, and trains `head` on its output.
    pub(crate) fn train_head(
        &mut self,
        stages: &mut [Stage],
        mut head: Head,
        span: Range<f64>,
    ) -> Result<Head> {
        self.normalize(stages, &mut head)?;
        self.frozen.freeze(stages)?;
        self.train(stages, &mut [], &mut head, &self.loss_goal(span))?;
        Ok(head)
    }

    pub(crate) fn add_stage(&mut self, stages: &mut Vec<Stage>) -> Result<()> {
        let architecture = match &self.booster.blocks {
            Blocks::Modules(architecture) => Some(architecture),
            _ => None,
        };
        let (number, settings) = (stages.len() + 1, &self.booster.settings);
        stages.push(init::stage(
            number,
            self.plan,
            settings,
            architecture,
            &mut self.rng,
        )?);
        Ok(())
    }

    pub(crate) fn new_head(&mut self, depth: usize, carried: Option<&Head>) -> Head {
        let outputs = self.target.task().outputs();
        init::head(outputs, depth, self.plan, carried, &mut self.rng)
    }

    fn loss_goal(&self, span: Range<f64>) -> Goal<'a> {
        Goal {
            objective: self.objective,
            target: self.target,
            trains_head: true,
            span,
        }
    }

    /// Runs the epochs on `stages` and `head`, which follow the `frozen` stages.
    pub(crate) fn train(
        &mut self,
        frozen: &[Stage],
        stages: &mut [Stage],
        head: &mut Head,
        goal: &Goal,
    ) -> Result<()> {
        let Booster {
            settings, engine, ..
        } = self.booster;
        let mut order = self.rows.to_vec();
        let batch_size = settings.batch_size.min(order.len());
        let widest = self.plan.widest(frozen.len() + stages.len());
        let [head_dropout, input_dropout] = [settings.dropout, settings.input_dropout]
            .map(|share| init::dropout_table(share, widest, &mut self.rng));
        let plan = self.plan;
        let trainer_from = |stages: &[Stage], head: &Head| {
            engine.trainer(&Problem {
                frozen: &plan.shapes()[..=frozen.len()],
                stages,
                head,
                objective: goal.objective,
                trains_head: goal.trains_head,
                optimizer: settings.optimizer,
                weight_decay: settings.weight_decay,
                batch_size,
                head_dropout: head_dropout.as_deref(),
                input_dropout: input_dropout.as_deref(),
            })
        };
        let mut trainer = trainer_from(stages, head)?;
        let finish_run = |trainer: &dyn Trainer, stages: &mut [Stage], head: &mut Head| {
            trainer.store(stages, head)?;
            if let Some(guarantee) = settings.guarantee {
                guarantee.project(stages, head);
            }
            Ok(())
        };
        // An engine cannot project, so under a guarantee the optimiser restarts after each short run.
        let run_steps = settings
            .guarantee
            .map_or(usize::MAX, |_| STEPS_BETWEEN_PROJECTIONS);
        let mut steps_left_in_run = run_steps;
        let epochs = by_round(&settings.epochs_by_round, self.number).unwrap_or(settings.epochs);
        let rate =
            by_round(&settings.learning_rates, self.number).unwrap_or(settings.learning_rate);
        let total_steps = epochs.saturating_mul(order.len().div_ceil(batch_size));
        let mut schedule = Rates::new(settings.schedule, rate, total_steps);
        let at_once = self.frozen.batches_at_once(frozen, batch_size);
        let mut deadline = self.deadline;
        let draws = (self.resampled)
            .then(|| Draws::new(self.rows, goal.target.weights()))
            .flatten();

        'epochs: for _ in 0..epochs {
            match &draws {
                Some(draws) => draws.fill(&mut order, &mut self.rng),
                None => order.shuffle(&mut self.rng),
            }
            let mut left = &order[..];
            while !left.is_empty() {
                if steps_left_in_run == 0 {
                    finish_run(&*trainer, stages, head)?;
                    (trainer, steps_left_in_run) = (trainer_from(stages, head)?, run_steps);
                }
                let start = Instant::now();
                let most = (deadline.as_ref().map_or(at_once, Deadline::steps))
                    .min(at_once)
                    .min(steps_left_in_run);
                let rates = schedule.ahead(most.min(left.len().div_ceil(batch_size)));
                steps_left_in_run -= rates.len();
                let rows;
                (rows, left) = left.split_at(left.len().min(rates.len() * batch_size));
                let mut target = goal.target.select(rows);
                if let Some(draws) = &draws {
                    target.set_weights(draws.weight);
                }
                let losses = self.run(&mut *trainer, frozen, rows, &target, &rates)?;
                if !losses.iter().all(|loss| loss.is_finite()) {
                    return Err(Error::Diverged { round: self.number });
                }
                schedule.record(&losses);
                self.report(&goal.span, schedule.share_done());
                if let Some(deadline) = &mut deadline {
                    self.cut_short |=
                        deadline.is_due_after(rates.len(), rows.len(), start.elapsed());
                }
                if self.cut_short {
                    break 'epochs;
                }
            }
        }
        finish_run(&*trainer, stages, head)
    }

    fn run(
        &mut self,
        trainer: &mut dyn Trainer,
        frozen: &[Stage],
        rows: &[usize],
        target: &Target,
        rates: &[f32],
    ) -> Result<Vec<f32>> {
        let offset = |_| self.rng.r#gen::<u32>() as usize % init::DROPOUT_MASKS;
        let dropout_offsets = Vec::from_iter(rows.iter().map(offset));
        self.frozen.with_layers(frozen, rows, |layers, rows| {
            trainer.run(&Steps {
                layers,
                rows,
                target,
                dropout_offsets: &dropout_offsets,
                rates,
            })
        })
    }

    fn report(&mut self, span: &Range<f64>, share_of_span: f64) {
        let progress = Progress {
            round: self.number,
            rounds: self.rounds,
            share_done: span.start + share_of_span * (span.end - span.start),
        };
        self.cut_short |= self.observer.progress(progress).is_break();
    }

    /// Centres and scales the last stage's output, and changes `head` so that the scores stay.
    fn normalize(&mut self, stages: &mut [Stage], head: &mut Head) -> Result<()> {
        if !self.booster.settings.normalize {
            return Ok(());
        }
        let rows = self.target.rows();
        let shape = self.plan.shape(stages.len());
        let wanted = (NORMALIZING_ROWS / shape.pixels()).max(NORMALIZING_IMAGES);
        let sample = index::sample(&mut self.rng, rows, rows.min(wanted)).into_vec();
        let mut sum = Array1::<f64>::zeros(shape.channels);
        let mut square_sum = 0.0;
        for rows in sample.chunks(self.plan.window_rows(1)) {
            let layers = self.frozen.window(stages, rows)?;
            let features = layers.untyped(stages.len())?.to_array()?.mapv(f64::from);
            // Row by row, so that the sums do not depend on the size of a window.
            for row in features.outer_iter() {
                for pixel in row.exact_chunks(shape.channels) {
                    sum += &pixel;
                    square_sum += pixel.dot(&pixel);
                }
            }
        }
        let count = (sample.len() * shape.pixels()) as f64;
        let mean = sum / count;
        let variance = (square_sum / count - mean.dot(&mean)) / mean.len() as f64;
        // Constant features have nothing to scale up but rounding noise.
        let spread = if variance > 1e-10 {
            variance.sqrt() as f32
        } else {
            1.0
        };

        let centre = mean.mapv(|value| value as f32);
        for cell in head.weight.axis_chunks_iter(Axis(1), shape.channels) {
            head.bias += &cell.dot(&centre);
        }
        head.weight *= spread;
        let factor = spread.recip();
        stages[stages.len() - 1].rescale = Some(Rescale { centre, factor });
        Ok(())
    }
}
