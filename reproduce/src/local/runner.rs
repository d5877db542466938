//! Executes the missing runs of some cells on this machine, several at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc;
use std::{env, thread};

use anyhow::{Context, Result};

use super::worker;
use crate::fit::Setup;
use crate::progress::{Progress, Tally, duration};
use crate::store::Store;
use crate::study::backlog::Backlog;
use crate::study::protocol::Cell;
use crate::study::record::Record;
use crate::study::run::Stage;

enum Event {
    Progress(String, f64),
    Ended(String, Result<()>),
}

/// Brings each cell as far as it can go, `jobs` runs at a time. Returns the runs that failed,
/// each with its cell and label.
pub fn complete<'a>(
    cells: &'a [Cell],
    store: &mut Store,
    setup: &Setup,
    jobs: usize,
) -> Result<Vec<(&'a Cell, String)>> {
    let program = env::current_exe().context("cannot find this program's own file")?;
    let (sender, events) = mpsc::channel();
    let mut progress = Progress::start();
    let (mut failures, mut failed) = (Vec::new(), BTreeSet::new());
    let mut backlog = Backlog::of(cells, store, &failed, &setup.resources);
    // The share done of each run in flight.
    let mut running = BTreeMap::new();
    let mut ended = Tally::default();

    while !backlog.ready.is_empty() {
        for waiting in &backlog.ready {
            if running.len() < jobs && !running.contains_key(&waiting.id) {
                running.insert(waiting.id.clone(), 0.0);
                let (id, job) = (waiting.id.clone(), setup.job(waiting.run.clone()));
                let (program, folder) = (program.clone(), store.folder().to_owned());
                let sender = sender.clone();
                thread::spawn(move || {
                    let report = |done| drop(sender.send(Event::Progress(id.clone(), done)));
                    let result = worker::supervise(&program, &folder, &job, report);
                    drop(sender.send(Event::Ended(id, result)));
                });
            }
        }
        progress.update(tally(&backlog, ended, &running));
        let (id, result) = match events.recv()? {
            Event::Progress(id, done) => {
                running.insert(id, done);
                continue;
            }
            Event::Ended(id, result) => (id, result),
        };
        let done = running.remove(&id).unwrap_or_default();
        let waiting = backlog.ready.iter().find(|waiting| waiting.id == id);
        let waiting = waiting.context("a run ended that was not started")?;
        let label = waiting.cell.label(&waiting.run);
        ended.runs_ended += 1;
        let text = match result.and_then(|()| store.collect(&waiting.run)) {
            Ok(record) => {
                ended.work_done += waiting.cost.seconds;
                format!("{label}: {}", summary(record))
            }
            Err(error) => {
                ended.work_done += waiting.cost.seconds * done;
                failed.insert(id);
                failures.push((waiting.cell, label.clone()));
                format!("{label} failed: {error:#}")
            }
        };
        backlog = Backlog::of(cells, store, &failed, &setup.resources);
        progress.line(tally(&backlog, ended, &running), &text);
    }
    Ok(failures)
}

fn tally(backlog: &Backlog, ended: Tally, running: &BTreeMap<String, f64>) -> Tally {
    let mut tally = Tally {
        runs_left: backlog.runs(),
        work_left: backlog.seconds(),
        ..ended
    };
    for waiting in &backlog.ready {
        let done = waiting.cost.seconds * running.get(&waiting.id).unwrap_or(&0.0);
        tally.work_done += done;
        tally.work_left -= done;
    }
    tally
}

fn summary(record: &Record) -> String {
    let (rows, score) = match record.run.stage {
        Stage::Search => ("hold-out", record.best()),
        Stage::Final => ("test", record.last()),
    };
    let parts = [
        (record.diverged).map(|round| format!("diverged in round {round}")),
        score.map(|score| format!("{rows} {:.2}% at round {}", score.accuracy, score.round)),
        (record.resumed_after).map(|round| format!("resumed after round {round}")),
        record.note.clone(),
        record.reduced.then(|| "reduced".to_owned()),
        record.stand_in.then(|| "stand-in".to_owned()),
        Some(duration(record.seconds)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
