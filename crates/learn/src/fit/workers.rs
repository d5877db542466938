//! Trains members side by side, one to a thread.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::Instant;

use super::resources::Resources;
use super::rows::Rows;
use super::trainer::{Assignment, Event};
use crate::error::Result;

/// What all threads share.
pub(super) struct Workers {
    pub(super) rows: Rows,
    pub(super) resources: Resources,
    pub(super) stopped: AtomicBool,
}

impl Workers {
    pub(super) fn has_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub(super) fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    fn go_on(&self) -> ControlFlow<()> {
        if (self.resources.deadline).is_some_and(|end| Instant::now() >= end) {
            self.stop();
        }
        match self.has_stopped() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// Runs the assignments in order, and hands their events to `handle` on this thread. The first
    /// always starts, so that a fit that is out of time still has a model.
    pub(super) fn run(
        &self,
        assignments: Vec<Assignment>,
        mut handle: impl FnMut(usize, Event) -> Result<()>,
    ) -> Result<()> {
        let (threads, allowance) =
            (self.resources).share(assignments.iter().map(|assignment| assignment.family));
        let (waiting, failure) = (
            Mutex::new(assignments.into_iter().enumerate()),
            OnceLock::new(),
        );
        let next = || {
            waiting
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
        };
        let work = |sender: Sender<(usize, Event)>| {
            while let Some((index, assignment)) = next()
                && failure.get().is_none()
                && (index == 0 || self.go_on().is_continue())
            {
                let report = |event: Event| {
                    // A network ends its round early enough to score it by the deadline.
                    if matches!(&event, Event::Grown(member) if member.whole_rounds() < member.rounds())
                    {
                        self.stop();
                    }
                    match (sender.send((index, event)), failure.get()) {
                        (Ok(()), None) => self.go_on(),
                        _ => ControlFlow::Break(()),
                    }
                };
                let start = Instant::now();
                if let Err(error) = assignment.run(&self.rows, &self.resources, allowance, &report)
                {
                    failure.get_or_init(|| error);
                }
                let seconds = start.elapsed().as_secs_f64() / threads as f64;
                let _ = sender.send((index, Event::Spent(seconds)));
            }
        };
        thread::scope(|scope| {
            let (sender, events) = mpsc::channel();
            for sender in vec![sender; threads] {
                scope.spawn(|| work(sender));
            }
            (events.into_iter())
                .try_for_each(|(index, event)| handle(index, event).inspect_err(|_| self.stop()))
        })?;
        failure.into_inner().map_or(Ok(()), Err)
    }
}
