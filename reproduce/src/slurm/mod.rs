//! Training on a Slurm cluster: arrays for the search, arrays for the final fits, then the tables.
//!
//! Jobs share nothing but the output folder. What to submit follows from its records and from
//! the queue, so the same command mends any loss, and a job that runs twice writes the same record.

pub mod batch;
mod client;
mod submitter;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use self::batch::{Batch, Task, job_name};
use self::client::Client;
use self::submitter::Submitter;
use crate::cli::Options;
use crate::fit::Setup;
use crate::output::note;
use crate::store::Store;
use crate::study::protocol::{Cell, Standing};

/// Submits what is neither done nor queued. Returns whether any job is now under way.
pub fn submit(
    cells: &[Cell],
    bounds: Option<Task>,
    folder: &Path,
    setup: &Setup,
    options: &Options,
) -> Result<bool> {
    let folder = fs::canonicalize(folder)?;
    let client = Client::new(&options.slurm.sbatch)?;
    // The queue is read before the records, so a job that ends in between is seen in one of them.
    let mut queued = Queued::read(&client, &folder)?;
    let (searches, mut finals) = missing(cells, &Store::open(&folder)?, &queued.tasks);
    finals.extend(bounds.filter(|task| !queued.tasks.contains(task)));
    if !queued.tasks.is_empty() {
        note(&format!(
            "{} runs are in the queue already.",
            queued.tasks.len()
        ));
    }
    let nothing_new = searches.is_empty() && finals.is_empty();
    if nothing_new && (queued.tasks.is_empty() || queued.has_tables) {
        return Ok(!queued.tasks.is_empty());
    }
    let mut submitter = Submitter::new(&client, &folder, setup, options)?;
    (queued.searches).extend(submitter.arrays("search", searches, &BTreeSet::new())?);
    (queued.finals).extend(submitter.arrays("final", finals, &queued.searches)?);
    let under_way = &queued.searches | &queued.finals;
    submitter.tables(&under_way)?;
    if let Some(refusal) = submitter.refusal {
        ensure!(!under_way.is_empty(), "nothing was submitted: {refusal}");
        note(&format!(
            "The queue takes no more of your jobs, so {} runs and the tables are left out. \
             Give the same command again as it empties.\n{refusal}",
            submitter.left_out
        ));
    }
    Ok(true)
}

/// What earlier commands left in the queue for this folder.
#[derive(Default)]
struct Queued {
    tasks: Vec<Task>,
    /// The ids of arrays.
    searches: BTreeSet<u64>,
    finals: BTreeSet<u64>,
    has_tables: bool,
}

impl Queued {
    fn read(client: &Client, folder: &Path) -> Result<Self> {
        let mut queued = Self::default();
        let mut batches = BTreeMap::new();
        for job in client.queue()? {
            queued.has_tables |= job.name == job_name(folder, "tables", &[]);
            let batch =
                (batches.entry(job.name)).or_insert_with_key(|name| Batch::read(folder, name).ok());
            let place = batch.as_ref().zip(job.index);
            let Some(task) = place.and_then(|(batch, index)| batch.tasks.get(index)) else {
                continue;
            };
            match task {
                Task::Search(_) => queued.searches.insert(job.job),
                _ => queued.finals.insert(job.job),
            };
            queued.tasks.push(task.clone());
        }
        Ok(queued)
    }
}

/// The search tasks and the final ones.
fn missing(cells: &[Cell], store: &Store, queued: &[Task]) -> (Vec<Task>, Vec<Task>) {
    let among = |tasks: &[Task], task: &Task| tasks.iter().any(|other| other.is_like(task));
    let (mut searches, mut finals) = (Vec::new(), Vec::new());
    for cell in cells {
        let mut search_resubmitted = false;
        let seeds = match cell.standing(store) {
            Standing::Searching(runs) => {
                for task in runs.into_iter().map(Task::Search) {
                    if !among(queued, &task) {
                        search_resubmitted = true;
                        searches.extend((!among(&searches, &task)).then_some(task));
                    }
                }
                cell.seeds.clone()
            }
            _ => cell.ready(store).iter().map(|run| run.seed).collect(),
        };
        for seed in seeds {
            let task = Task::Final(Cell {
                seeds: vec![seed],
                ..cell.clone()
            });
            // A final fit in the queue does not wait for a search run that is submitted only now.
            let will_be_done = among(queued, &task) && !search_resubmitted;
            finals.extend((!will_be_done && !among(&finals, &task)).then_some(task));
        }
    }
    (searches, finals)
}
