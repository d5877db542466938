//! The epochs that every update runs: their batches, rates, deadline and snapshots.

use std::ops::Range;
use std::time::Instant;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::augment::augmented;
use crate::booster::Booster;
use crate::deadline::Deadline;
use crate::draws::Draws;
use crate::engine::{Layers, Problem, Steps, Trainer};
use crate::error::{Error, Result};
use crate::forward::extend;
use crate::guarantee::STEPS_BETWEEN_PROJECTIONS;
use crate::init;
use crate::method::Method;
use crate::network::{Head, Stage};
use crate::observer::Progress;
use crate::round::{Goal, Round};
use crate::schedule::Rates;
use crate::settings::by_round;
use crate::snapshot::Snapshot;
use crate::target::Target;

impl Round<'_> {
    /// Runs the epochs on `stages` and `head`, which follow the `frozen` stages.
    pub(crate) fn train(
        &mut self,
        frozen: &[Stage],
        stages: &mut [Stage],
        head: &mut Head,
        goal: &Goal,
    ) -> Result<()> {
        let Some(map) = self.input_map.clone().filter(|_| !stages.is_empty()) else {
            return self.run_epochs(frozen, stages, head, goal);
        };
        self.frozen.map_input(frozen, &map)?;
        let outcome = self.run_epochs(frozen, stages, head, goal);
        self.frozen.unmap_input();
        map.fold_into(stages);
        outcome
    }

    fn run_epochs(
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
        let widest = match settings.method {
            Method::EndToEnd => self.plan.widest(self.plan.stages()),
            _ => self.plan.widest(self.plan.depth_after(self.number)),
        };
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
        let at_once = match settings.augments() {
            true => plan.window_rows(batch_size) / batch_size,
            false => self.frozen.batches_at_once(frozen, batch_size),
        };
        let mut deadline = self.deadline;
        let draws = (self.resampled)
            .then(|| Draws::new(self.rows, goal.target.weights()))
            .flatten();

        // A snapshot holds one optimiser, so it serves only a round that has no other.
        let is_whole_round = goal.span == (0.0..1.0) && settings.guarantee.is_none();
        let mut epochs_done = 0;
        if let Some(snapshot) = self.snapshot.take()
            && trainer.restore(&snapshot.trainer)?
        {
            (epochs_done, schedule.reached) = (snapshot.epochs, snapshot.schedule);
        }

        'epochs: for epoch in 0..epochs {
            if epoch > epochs_done && is_whole_round && self.observer.wants_snapshot() {
                self.take_snapshot(&*trainer, epoch, &schedule)?;
            }
            match &draws {
                Some(draws) => draws.fill(&mut order, &mut self.rng),
                None => order.shuffle(&mut self.rng),
            }
            if epoch < epochs_done {
                // Its draws are made again, to leave the generator where it was.
                self.dropout_offsets(order.len());
                continue;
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
        let dropout_offsets = self.dropout_offsets(rows.len());
        let mut run = |layers: &Layers, rows: &[usize]| {
            trainer.run(&Steps {
                layers,
                rows,
                target,
                dropout_offsets: &dropout_offsets,
                rates,
            })
        };
        let Booster {
            settings, engine, ..
        } = self.booster;
        if !settings.augments() {
            return self.frozen.with_layers(frozen, rows, run);
        }
        // The draw that picks a row's dropout mask also picks how it is moved.
        let (images, shape) = (self.frozen.input(rows)?, self.plan.shape(0));
        let moved = augmented(images.view(), shape, settings, &dropout_offsets);
        let mut layers = Layers::new(&**engine, moved.view(), shape)?;
        extend(&mut layers, &**engine, frozen)?;
        run(&layers, &Vec::from_iter(0..rows.len()))
    }

    fn dropout_offsets(&mut self, rows: usize) -> Vec<usize> {
        let offset = |_| self.rng.r#gen::<u32>() as usize % init::DROPOUT_MASKS;
        (0..rows).map(offset).collect()
    }

    fn take_snapshot(&mut self, trainer: &dyn Trainer, epochs: usize, rates: &Rates) -> Result<()> {
        if let Some(trainer) = trainer.state()? {
            self.observer.snapshot(Snapshot {
                settings: self.booster.settings.clone(),
                round: self.number,
                epochs,
                schedule: rates.reached,
                trainer,
            });
        }
        Ok(())
    }

    fn report(&mut self, span: &Range<f64>, share_of_span: f64) {
        let progress = Progress {
            round: self.number,
            rounds: self.rounds,
            share_done: span.start + share_of_span * (span.end - span.start),
        };
        self.cut_short |= self.observer.progress(progress).is_break();
    }
}
