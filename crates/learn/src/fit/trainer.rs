//! One member in training. It does not depend on which thread it gets, on what runs beside it, or
//! on how many steps it is trained in.

use std::ops::ControlFlow;
use std::sync::Arc;

use genboost_boost::{
    Booster, Boosting, Error, Examples, Observer, Progress, Settings, Streamed, Training,
};
use genboost_trees::Threads;
use ndarray::Axis;

use super::forest_trainer::ForestTrainer;
use super::resources::{Allowance, Resources, streams};
use super::rows::Rows;
use crate::error::Result;
use crate::member::Member;
use crate::recipe::{Family, Learner};

/// The binned values that repay another thread for a tree.
const VALUES_PER_THREAD: f64 = 100_000.0;

#[allow(clippy::large_enum_variant, reason = "a fit has only a few")]
pub(super) enum Trainer {
    Network(Boosting),
    Trees(ForestTrainer),
}

/// The order to bring one member up to so many `rounds`.
pub(super) struct Assignment<'a> {
    pub(super) family: &'a Family,
    pub(super) number: usize,
    pub(super) seed: u64,
    pub(super) rounds: usize,
    pub(super) so_far: Option<Arc<Member>>,
    /// Its state, if that was kept since its last round.
    pub(super) trainer: Option<Trainer>,
}

pub(super) enum Event {
    /// The round in training, and the share of the assignment that is done.
    Progress(usize, f64),
    Grown(Arc<Member>),
    /// The seconds that the assignment took, times its share of the threads.
    Spent(f64),
    /// The assignment is done, and a later one can go on from here.
    Paused(Box<Trainer>),
}

/// Takes an event, and says whether to go on.
pub(super) type Report<'a> = &'a dyn Fn(Event) -> ControlFlow<()>;

impl Assignment<'_> {
    /// Trains within its `allowance`, until it is done or `report` breaks.
    pub(super) fn run(
        mut self,
        rows: &Rows,
        resources: &Resources,
        allowance: Allowance,
        report: Report,
    ) -> Result<()> {
        let inputs = rows.screened_inputs(self.family, self.number);
        let mut trainer = match self.trainer.take() {
            Some(trainer) => trainer,
            None => self.start(rows, inputs.as_deref(), resources, allowance.memory)?,
        };
        let mut relay = Relay {
            first: self
                .so_far
                .as_ref()
                .map_or(0, |member| member.whole_rounds()),
            last: self.rounds,
            report,
        };
        let (_, target) = rows.target_of(self.family);
        let flow = match (&mut trainer, &self.family.learner, rows.bins(self.number)) {
            (Trainer::Network(boosting), ..) => relay.boost(boosting, inputs.as_deref())?,
            (Trainer::Trees(trainer), Learner::Trees(settings), Some(bins)) => {
                let screened = (rows.screen(self.family, self.number))
                    .map(|kept| bins.keeping(|feature| kept[feature]));
                let bins = screened.as_ref().unwrap_or(bins);
                let (fold, mut flow) = (rows.fold(self.number), ControlFlow::Continue(()));
                let wanted =
                    (bins.rows() as f64 * bins.entries_per_row() / VALUES_PER_THREAD) as usize;
                let threads = Threads::new(wanted.min(allowance.threads_for_trees));
                for round in relay.first + 1..=relay.last {
                    if flow.is_break() || trainer.forest.has_converged(settings.patience) {
                        break;
                    }
                    flow = trainer.step(settings, bins, target, fold, &threads, || {
                        relay.tell(round, 0.0)
                    })?;
                }
                if !trainer.forest.trees.is_empty() {
                    let _ = report(Event::Grown(Arc::new(Member::Trees(
                        trainer.forest.clone(),
                    ))));
                }
                flow
            }
            _ => return Err(Error::Unsupported("trees without bins").into()),
        };
        if flow.is_continue() && resources.keeps_state && self.number < rows.first_members {
            let _ = report(Event::Paused(Box::new(trainer)));
        }
        Ok(())
    }

    /// `screened` is as [`Rows::screened_inputs`] gives it.
    fn start(
        &self,
        rows: &Rows,
        screened: Option<&[Option<usize>]>,
        resources: &Resources,
        memory: u64,
    ) -> Result<Trainer> {
        let (fold, so_far) = (rows.fold(self.number), self.so_far.as_deref());
        let (_, target) = rows.target_of(self.family);
        let Learner::Network(settings) = &self.family.learner else {
            let forest = match so_far {
                Some(Member::Trees(forest)) => Some(forest.clone()),
                _ => None,
            };
            let bins = rows
                .bins(self.number)
                .ok_or(Error::Unsupported("trees without bins"))?;
            let columns = rows.encoded.encoder().width();
            return ForestTrainer::new(forest, columns, bins, target, fold, self.seed)
                .map(Trainer::Trees);
        };
        let (image, validates) = (rows.encoded.encoder().image(), !fold.held_out.is_empty());
        let kept = screened.map(|places| {
            Vec::from_iter((0..places.len()).filter(|&input| places[input].is_some()))
        });
        let (train, held_out);
        let mut training = match rows.encoded.pixels().zip(image) {
            Some((pixels, shape)) if streams(settings, pixels.are_spooled()) => {
                let part =
                    |some| Streamed::new(Arc::new(pixels.select(some)), shape, target.select(some));
                let training = Training::streamed(part(&fold.train)?);
                match validates {
                    true => training.streamed_validation(part(&fold.held_out)?),
                    false => training,
                }
            }
            _ => {
                let part = |some| -> Result<_> {
                    let mut inputs = rows.inputs(self.family, self.number, some)?;
                    if let Some(kept) = &kept {
                        inputs = inputs
                            .select(Axis(1), kept)
                            .as_standard_layout()
                            .into_owned();
                    }
                    Ok((inputs, target.select(some)))
                };
                (train, held_out) = (part(&fold.train)?, part(&fold.held_out)?);
                let examples = |inputs, target| match image {
                    Some(shape) => Examples::of(inputs, target)?.images(shape),
                    None => Examples::of(inputs, target),
                };
                let training = Training::new(examples(train.0.view(), &train.1)?);
                match validates {
                    true => training.validation(examples(held_out.0.view(), &held_out.1)?),
                    false => training,
                }
            }
        }
        .memory(memory);
        if let Some(network) = so_far.and_then(Member::network) {
            training = training.resume(match &kept {
                Some(kept) => network
                    .clone()
                    .with_columns(&Vec::from_iter(kept.iter().copied().map(Some)))?,
                None => network.clone(),
            });
        }
        if let Some(end) = resources.deadline {
            training = training.deadline(end);
        }
        // A member that trains on all rows is told its rounds, and so keeps no features past them.
        let is_refit = self.number >= rows.first_members;
        let settings = Settings {
            seed: self.seed,
            rounds: if is_refit {
                self.family.blocks(self.rounds)
            } else {
                settings.rounds
            },
            ..settings.clone()
        };
        let booster = Booster::new(settings, resources.member_engine.clone())?;
        Ok(Trainer::Network(booster.start(training)?))
    }
}

/// Passes on a member's progress from round `first` to `last`.
struct Relay<'a> {
    first: usize,
    last: usize,
    report: Report<'a>,
}

impl Relay<'_> {
    fn tell(&self, round: usize, share_of_round: f64) -> ControlFlow<()> {
        let done = (round - 1 - self.first) as f64 + share_of_round;
        (self.report)(Event::Progress(
            round,
            done / (self.last - self.first) as f64,
        ))
    }

    /// A network that trains on `screened` inputs is reported as one that reads all.
    fn boost(
        &mut self,
        boosting: &mut Boosting,
        screened: Option<&[Option<usize>]>,
    ) -> Result<ControlFlow<()>> {
        for _ in self.first..self.last {
            let cut_short = boosting.step(self)?.is_none_or(|report| report.cut_short);
            let network = Member::Network(match screened {
                Some(places) => boosting.model().clone().with_columns(places)?,
                None => boosting.model().clone(),
            });
            if (self.report)(Event::Grown(Arc::new(network))).is_break() || cut_short {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Observer for Relay<'_> {
    fn progress(&mut self, progress: Progress) -> ControlFlow<()> {
        self.tell(progress.round, progress.share_done)
    }
}
