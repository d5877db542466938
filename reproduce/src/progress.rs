//! Progress on standard error: a bar on a terminal, plain lines anywhere else.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::output::note;

const BAR_STEPS: u64 = 1000;
/// Off a terminal, a long run still shows a sign of life this often.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

/// How far the runner has come. Work is in any one unit: only ratios are used.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub runs_ended: usize,
    pub runs_left: usize,
    pub work_done: f64,
    pub work_left: f64,
}

pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    last_line: Instant,
}

impl Progress {
    pub fn start() -> Self {
        // indicatif hides the bar when standard error is not a terminal.
        let bar = ProgressBar::new(BAR_STEPS);
        if let Ok(style) = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}") {
            bar.set_style(style);
        }
        let start = Instant::now();
        Self {
            bar,
            start,
            last_line: start,
        }
    }

    pub fn update(&mut self, tally: Tally) {
        let share = tally.work_done / (tally.work_done + tally.work_left);
        self.bar.set_position((share * BAR_STEPS as f64) as u64);
        self.bar
            .set_message(format!("{}{}", count(tally), self.time_left(tally)));
        if self.bar.is_hidden() && self.last_line.elapsed() > LONGEST_SILENCE {
            self.line(tally, "training");
        }
    }

    /// Prints a line that stays.
    pub fn line(&mut self, tally: Tally, text: &str) {
        let time_left = if self.bar.is_hidden() {
            self.time_left(tally)
        } else {
            String::new()
        };
        self.bar
            .suspend(|| note(&format!("{} {text}{time_left}", count(tally))));
        self.last_line = Instant::now();
    }

    fn time_left(&self, tally: Tally) -> String {
        if tally.work_done <= 0.0 || tally.runs_left == 0 {
            return String::new();
        }
        let seconds = self.start.elapsed().as_secs_f64() * tally.work_left / tally.work_done;
        format!(" (about {} left)", duration(seconds))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn count(tally: Tally) -> String {
    format!(
        "[{}/{}]",
        tally.runs_ended,
        tally.runs_ended + tally.runs_left
    )
}

/// Whole seconds below ten minutes, whole minutes below ten hours, and whole hours above.
pub fn duration(seconds: f64) -> String {
    let seconds = seconds.ceil() as u64;
    let rounded = match seconds {
        0..600 => seconds,
        600..36_000 => seconds / 60 * 60,
        _ => return format!("{}h", seconds / 3600),
    };
    humantime::format_duration(Duration::from_secs(rounded)).to_string()
}
