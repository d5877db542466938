//! Executes the missing runs of some cells on this machine, several at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc;
use std::{env, thread};

use anyhow::{Context, Result};

use crate::estimate;
use crate::progress::{Progress, Tally, duration};
use crate::protocol::{Cell, Standing};
use crate::record::Record;
use crate::run::{Run, Stage};
use crate::store::Store;
use crate::worker::{self, Job};

/// A final fit has a quarter more rows than a search run.
const FINAL_OVER_SEARCH: f64 = 1.25;

/// How runs are executed.
pub struct Runner<'a> {
    pub jobs: usize,
    pub job_for: &'a dyn Fn(Run) -> Job,
}

enum Event {
    Progress(String, f64),
    Ended(Box<Run>, Result<()>),
}

/// A run that has no record yet.
struct Waiting {
    id: String,
    run: Run,
    work: f64,
    /// The expected work of the cell's final fit, if that has to wait for this run.
    work_after: f64,
}

/// What is left to do, given the records and the runs that have failed.
#[derive(Default)]
struct Backlog {
    /// The longest chain first, so that no core is left alone with a long run at the end.
    ready: Vec<Waiting>,
    later_runs: usize,
    later_work: f64,
}

impl Runner<'_> {
    /// Brings each cell as far as it can go, and returns the runs that failed.
    pub fn complete(&self, cells: &[&Cell], store: &mut Store) -> Result<Vec<Run>> {
        let program = env::current_exe().context("cannot find this program's own file")?;
        let (sender, events) = mpsc::channel();
        let mut progress = Progress::start();
        let mut failed = Vec::new();
        let mut backlog = Backlog::of(cells, store, &failed);
        // The share done of each run in flight.
        let mut running = BTreeMap::new();
        let mut ended = Tally::default();

        while !backlog.ready.is_empty() {
            for waiting in &backlog.ready {
                if running.len() < self.jobs && !running.contains_key(&waiting.id) {
                    running.insert(waiting.id.clone(), 0.0);
                    let (id, job) = (waiting.id.clone(), (self.job_for)(waiting.run.clone()));
                    let (program, folder) = (program.clone(), store.folder().to_owned());
                    let sender = sender.clone();
                    thread::spawn(move || {
                        let report = |done| drop(sender.send(Event::Progress(id.clone(), done)));
                        let result = worker::supervise(&program, &folder, &job, report);
                        drop(sender.send(Event::Ended(Box::new(job.run), result)));
                    });
                }
            }
            progress.update(backlog.tally(ended, &running));
            match events.recv()? {
                Event::Progress(id, done) => drop(running.insert(id, done)),
                Event::Ended(run, result) => {
                    let done = running.remove(&run.id()).unwrap_or_default();
                    let work = estimate::seconds(&run);
                    ended.runs_ended += 1;
                    let text = match result.and_then(|()| store.collect(&run)) {
                        Ok(record) => {
                            ended.work_done += work;
                            summary(record)
                        }
                        Err(error) => {
                            ended.work_done += work * done;
                            let text = format!("{run} failed: {error:#}");
                            failed.push(*run);
                            text
                        }
                    };
                    backlog = Backlog::of(cells, store, &failed);
                    progress.line(backlog.tally(ended, &running), &text);
                }
            }
        }
        Ok(failed)
    }
}

impl Backlog {
    fn of(cells: &[&Cell], store: &Store, failed: &[Run]) -> Self {
        let failed: BTreeSet<_> = failed.iter().map(Run::id).collect();
        let mut backlog = Self::default();
        for cell in cells {
            let Standing::Needs(runs) = cell.standing(store) else {
                continue;
            };
            let final_follows =
                (runs.iter()).all(|run| run.stage == Stage::Search && !failed.contains(&run.id()));
            let mut work_after = 0.0;
            if final_follows {
                let mean = runs.iter().map(estimate::seconds).sum::<f64>() / runs.len() as f64;
                work_after = mean * FINAL_OVER_SEARCH;
                backlog.later_runs += 1;
                backlog.later_work += work_after;
            }
            for run in runs {
                let (id, work) = (run.id(), estimate::seconds(&run));
                if !failed.contains(&id) {
                    backlog.ready.push(Waiting {
                        id,
                        run,
                        work,
                        work_after,
                    });
                }
            }
        }
        let chain = |waiting: &Waiting| waiting.work + waiting.work_after;
        backlog.ready.sort_by(|a, b| chain(b).total_cmp(&chain(a)));
        backlog
    }

    fn tally(&self, ended: Tally, running: &BTreeMap<String, f64>) -> Tally {
        let mut tally = Tally {
            runs_left: self.ready.len() + self.later_runs,
            work_left: self.later_work,
            ..ended
        };
        for waiting in &self.ready {
            let done = running.get(&waiting.id).copied().unwrap_or_default();
            tally.work_done += waiting.work * done;
            tally.work_left += waiting.work * (1.0 - done);
        }
        tally
    }
}

fn summary(record: &Record) -> String {
    let (rows, score) = match record.run.stage {
        Stage::Search => ("hold-out", record.best()),
        Stage::Final => ("test", record.last()),
    };
    let score = score.map_or_else(String::new, |score| {
        format!("{rows} {:.2}% at round {}", score.accuracy, score.round)
    });
    let reduced = if record.reduced { ", reduced" } else { "" };
    let stand_in = if record.stand_in { ", stand-in" } else { "" };
    format!(
        "{}: {score}{reduced}{stand_in}, {}",
        record.run,
        duration(record.seconds)
    )
}
