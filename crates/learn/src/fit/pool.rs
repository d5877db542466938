//! The members of a fit: those trained so far, and the states of those that may go on.
//!
//! A fit is a fixed sequence of orders to grow members, and of decisions that read only the rounds
//! ordered so far. One that starts from a checkpoint so makes the same decisions, and finds part
//! of the training done.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use genboost_boost::{Error, Score};
use ndarray::{Array2, Axis};

use super::resources::Resources;
use super::rows::Rows;
use super::trainer::{Assignment, Event, Trainer};
use super::workers::Workers;
use crate::checkpoint::Checkpoint;
use crate::error::Result;
use crate::member::{Key, Member};
use crate::monitor::{Monitor, Status};
use crate::numbers::Warp;
use crate::recipe::{Family, Learner};
use crate::scorer::Scorer;
use crate::summary::RoundScore;
use crate::{blend, loss};

pub(super) struct Pool {
    pub(super) workers: Workers,
    pub(super) trained: Checkpoint,
    paused: BTreeMap<Key, Trainer>,
    /// For each family, the seconds that its training took, and those that the recipe expected.
    paces: BTreeMap<&'static str, (f64, f64)>,
}

/// The order to bring some of a family's members up to so many `rounds`.
pub(super) struct Order<'a> {
    pub(super) family: &'a Family,
    pub(super) members: Range<usize>,
    pub(super) rounds: usize,
}

/// How a family does on the held-out rows at some round.
pub(super) struct Validated {
    pub(super) rounds: usize,
    /// What undoes the scale of its members' scores, and then the inverse temperature.
    pub(super) warp: Option<Warp>,
    pub(super) factor: f32,
    /// Calibrated, for these of the fit's rows.
    pub(super) scores: Array2<f32>,
    pub(super) rows: Vec<usize>,
    pub(super) score: Score,
}

impl Order<'_> {
    fn members_in<'c>(
        &self,
        trained: &'c Checkpoint,
    ) -> impl Iterator<Item = Option<&'c Arc<Member>>> {
        (self.members.clone())
            .map(|number| trained.members.get(&Key::new(self.family.name, number)))
    }

    /// The rounds of these that a member has done. One that has converged has done all.
    pub(super) fn done_by(&self, member: Option<&Arc<Member>>) -> usize {
        match (&self.family.learner, member.map(|member| &**member)) {
            (Learner::Trees(settings), Some(Member::Trees(forest)))
                if forest.has_converged(settings.patience) =>
            {
                self.rounds
            }
            (_, member) => member.map_or(0, Member::whole_rounds).min(self.rounds),
        }
    }

    pub(super) fn done_by_all(&self, trained: &Checkpoint) -> usize {
        self.members_in(trained)
            .map(|member| self.done_by(member))
            .min()
            .unwrap_or(0)
    }

    /// The learning curve of its members from round 1, as far as any of them has come.
    pub(super) fn curve(&self, trained: &Checkpoint) -> Vec<RoundScore> {
        let members = Vec::from_iter(self.members_in(trained).flatten());
        let point = |round: usize| {
            let (train, validation): (Vec<_>, Vec<_>) =
                members.iter().map(|member| member.report(round)).unzip();
            Some(RoundScore {
                family: self.family.name.to_owned(),
                round: self.family.blocks(round),
                refit: self.members.start > 0,
                train: Score::mean(&train)?,
                validation: Option::<Vec<_>>::from_iter(validation)
                    .and_then(|scores| Score::mean(&scores)),
            })
        };
        let last = members.iter().map(|member| member.rounds()).max();
        (1..=last.unwrap_or(0).min(self.rounds))
            .filter_map(point)
            .collect()
    }
}

impl Pool {
    pub(super) fn new(rows: Rows, resources: Resources, trained: Checkpoint) -> Self {
        let stopped = AtomicBool::new(false);
        Self {
            workers: Workers {
                rows,
                resources,
                stopped,
            },
            trained,
            paused: BTreeMap::new(),
            paces: BTreeMap::new(),
        }
    }

    pub(super) fn rows(&self) -> &Rows {
        &self.workers.rows
    }

    /// The order for a family's first members.
    pub(super) fn order<'f>(&self, family: &'f Family, rounds: usize) -> Order<'f> {
        let members = 0..self.rows().first_members;
        Order {
            family,
            members,
            rounds,
        }
    }

    pub(super) fn member(&self, family: &Family, number: usize) -> Option<&Arc<Member>> {
        self.trained.members.get(&Key::new(family.name, number))
    }

    /// About how long an order will take, by the pace of its family so far.
    pub(super) fn seconds_for(&self, order: &Order) -> f64 {
        let undone = |member| {
            order
                .family
                .seconds_for(order.done_by(member)..order.rounds)
        };
        let pace = match self.paces.get(order.family.name) {
            Some((taken, expected)) => taken / expected.max(f64::MIN_POSITIVE),
            None => {
                1.0 / self
                    .workers
                    .resources
                    .threads
                    .min(order.members.len())
                    .max(1) as f64
            }
        };
        pace * order.members_in(&self.trained).map(undone).sum::<f64>()
    }

    /// Frees the states of a family that will grow no further.
    pub(super) fn retire(&mut self, family: &Family) {
        self.paused.retain(|key, _| key.family != family.name);
    }

    /// Carries out the orders, as far as time allows.
    pub(super) fn grow(&mut self, orders: &[Order], monitor: &mut dyn Monitor) -> Result<()> {
        let (mut owners, mut assignments) = (Vec::new(), Vec::new());
        for order @ &Order { family, rounds, .. } in orders {
            for (number, so_far) in order.members.clone().zip(order.members_in(&self.trained)) {
                if order.done_by(so_far) < rounds {
                    let name: u64 = family.name.bytes().map(u64::from).sum();
                    let expected = family.seconds_for(order.done_by(so_far)..rounds);
                    owners.push((order, Key::new(family.name, number), expected));
                    assignments.push(Assignment {
                        family,
                        number,
                        // The first member of all has the user's own seed.
                        seed: (self.trained.options.seed)
                            .wrapping_add((number as u64 * name) << 32),
                        rounds,
                        so_far: so_far.cloned(),
                        trainer: self.paused.remove(&Key::new(family.name, number)),
                    });
                }
            }
        }
        let Self {
            workers,
            trained,
            paused,
            paces,
        } = self;
        if assignments.is_empty() || (workers.has_stopped() && !trained.members.is_empty()) {
            return Ok(());
        }
        let mut shares = vec![0.0; assignments.len()];
        workers.run(assignments, |index, event| {
            let (order, key, expected) = &owners[index];
            match event {
                Event::Progress(round, share) => {
                    shares[index] = share;
                    let status = Status {
                        family: key.family.clone(),
                        round: order.family.blocks(round),
                        share_done: shares.iter().sum::<f64>() / shares.len() as f64,
                    };
                    if monitor.progress(&status).is_break() {
                        workers.stop();
                    }
                }
                Event::Spent(seconds) => {
                    let pace = paces.entry(order.family.name).or_default();
                    *pace = (pace.0 + seconds, pace.1 + expected);
                }
                Event::Paused(trainer) => drop(paused.insert(key.clone(), *trainer)),
                Event::Grown(member) => {
                    let before = order.done_by_all(trained);
                    trained.members.insert(key.clone(), member);
                    let after = order.done_by_all(trained);
                    if after > before || order.members.start > 0 {
                        monitor.checkpoint(&trained.whole_rounds())?;
                    }
                    if let Some(point) = order
                        .curve(trained)
                        .iter()
                        .take(after)
                        .next_back()
                        .filter(|_| after > before)
                    {
                        monitor.round_finished(point);
                    }
                }
            }
            Ok(())
        })
    }

    /// A member's scores after so many `rounds` for `some` rows, whose inputs it is shown `altered`.
    pub(super) fn scores(
        &self,
        family: &Family,
        number: usize,
        rounds: usize,
        some: &[usize],
        altered: impl Fn(Array2<f32>) -> Array2<f32>,
    ) -> Result<Array2<f32>> {
        let (rows, engine) = (self.rows(), &*self.workers.resources.engine);
        let member = self.member(family, number).ok_or(Error::Empty)?;
        let scorer = Scorer::new(member.clone(), rounds);
        let mut scores = Array2::zeros((some.len(), rows.target.task().outputs()));
        let size = rows.encoded.encoder().rows_at_once();
        for (chunk, mut own) in (some.chunks(size)).zip(scores.axis_chunks_iter_mut(Axis(0), size))
        {
            let inputs = altered(rows.inputs(family, number, chunk)?);
            own.assign(&scorer.scores(Some(engine), inputs.view())?);
        }
        Ok(scores)
    }

    /// Scores each fold's held-out rows with its member, which must exist, and calibrates them.
    /// With a `stride` above 1, only that part of the rows is scored.
    pub(super) fn validate(
        &mut self,
        family: &Family,
        rounds: usize,
        stride: usize,
    ) -> Result<Validated> {
        let rows = &self.workers.rows;
        let (mut scores, mut scored) =
            (Array2::zeros((0, rows.target.task().outputs())), Vec::new());
        for number in 0..rows.first_members {
            let (key, held_out) = (Key::new(family.name, number), &rows.fold(number).held_out);
            let held_out = Vec::from_iter(held_out.iter().copied().step_by(stride));
            // Its sums would round otherwise than those of the member, which reads every column.
            let is_screened = rows.screen(family, number).is_some();
            let part = match self.paused.get_mut(&key) {
                Some(Trainer::Network(boosting))
                    if stride == 1
                        && !is_screened
                        && boosting.model().reports().len() == rounds =>
                {
                    boosting.validation_scores(rounds)?
                }
                Some(Trainer::Trees(trainer)) if trainer.forest.header.reports.len() <= rounds => {
                    trainer.scores(&held_out)
                }
                _ => self.scores(family, number, rounds, &held_out, |inputs| inputs)?,
            };
            (scores.append(Axis(0), part.view())).map_err(|error| Error::Engine(error.into()))?;
            scored.extend(held_out);
        }
        let target = rows.target.select(&scored);
        let warp = (rows.target_of(family).0).map(|warp| warp.unbiased(&scores, &target));
        if let Some(warp) = warp {
            warp.undo(&mut scores);
        }
        let factor = blend::calibrate(scores.view(), &target)?;
        scores *= factor;
        Ok(Validated {
            rounds,
            warp,
            factor,
            score: loss::score(scores.view(), &target)?,
            scores,
            rows: scored,
        })
    }
}
