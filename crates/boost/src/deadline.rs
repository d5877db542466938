//! The speed of a round's steps, by which a fit with a deadline ends on time.

use std::time::{Duration, Instant};

/// The steps between two reports grow until they take about this long.
const REPORT_INTERVAL: Duration = Duration::from_millis(50);
/// Training on a row takes about this many times as long as scoring it.
const STEP_COST: f64 = 2.5;
/// An engine's first steps are slow, as it prepares its kernels.
const WARM_UP_STEPS: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    end: Instant,
    /// The rows that are still scored after the last step.
    rows_to_wrap_up: usize,
    steps_at_once: usize,
    steps_done: usize,
    least_seconds_per_row: f64,
}

impl Deadline {
    pub(crate) fn new(end: Instant, rows_to_wrap_up: usize) -> Self {
        Self {
            end,
            rows_to_wrap_up,
            steps_at_once: 1,
            steps_done: 0,
            least_seconds_per_row: f64::MAX,
        }
    }

    /// The most steps to take before the next report.
    pub(crate) fn steps(&self) -> usize {
        self.steps_at_once
    }

    /// Takes in a run of steps, and tells whether the round must end now to be in time.
    pub(crate) fn is_due_after(&mut self, steps: usize, rows: usize, took: Duration) -> bool {
        if steps == self.steps_at_once && took < REPORT_INTERVAL {
            self.steps_at_once *= 2;
        }
        self.steps_done += steps;
        self.least_seconds_per_row =
            (took.as_secs_f64() / rows as f64).min(self.least_seconds_per_row);
        let wrap_up = match self.steps_done < WARM_UP_STEPS {
            true => 0.0,
            false => self.least_seconds_per_row * self.rows_to_wrap_up as f64 / STEP_COST,
        };
        Instant::now() + Duration::from_secs_f64(wrap_up) >= self.end
    }
}
