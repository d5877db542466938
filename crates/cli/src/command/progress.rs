//! Follows a fit: a bar on a terminal, and a line for each round or fold.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{is_quiet, note};
use crate::learn::{Monitor, RoundScore, Status};

const BAR_STEPS: u64 = 1000;
/// Off a terminal, a long round still shows a sign of life this often.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

pub struct Progress {
    bar: ProgressBar,
    last_line: Instant,
    shows_rounds: bool,
}

impl Progress {
    pub fn new() -> Self {
        // indicatif hides the bar when standard error is not a terminal.
        let bar = if is_quiet() {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(BAR_STEPS)
        };
        if let Ok(style) = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}") {
            bar.set_style(style);
        }
        Self {
            bar,
            last_line: Instant::now(),
            shows_rounds: true,
        }
    }

    fn line(&mut self, text: &str) {
        self.bar.suspend(|| note(text));
        self.last_line = Instant::now();
    }
}

impl Monitor for Progress {
    fn progress(&mut self, status: &Status) -> ControlFlow<()> {
        let place = format!("{}, round {}", status.family, status.round);
        if self.bar.is_hidden() && self.last_line.elapsed() > LONGEST_SILENCE {
            self.line(&format!("{place}: {:.0}% done", 100.0 * status.share_done));
        }
        self.bar.set_message(place);
        (self.bar).set_position((status.share_done * BAR_STEPS as f64) as u64);
        ControlFlow::Continue(())
    }

    fn fold_started(&mut self, number: usize, folds: usize) {
        self.shows_rounds = false;
        self.line(&format!("Fold {} of {folds}", number + 1));
    }

    fn round_finished(&mut self, round: &RoundScore) {
        if self.shows_rounds {
            self.line(&round.to_string());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
