//! Training on a Slurm cluster: arrays for the search, arrays for the final fits, then the tables.
//!
//! Jobs share nothing but the output folder. What to submit follows from its records and from
//! the queue, so the same command mends any loss, and a job that runs twice writes the same record.

pub mod batch;
mod client;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use self::batch::{Batch, FOLDER, Task, job_name};
use crate::cli::Options;
use crate::fit::Setup;
use crate::output::note;
use crate::store::{Store, scratch, write_atomically};
use crate::study::protocol::{Cell, Standing};

/// Paths reach a job as this script's arguments, so no character in them needs quoting.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";
const SCRIPT_NAME: &str = "job.sh";

/// Submits what is neither done nor queued. Returns whether any job is now under way.
pub fn submit(
    cells: &[Cell],
    bounds: Option<Task>,
    folder: &Path,
    setup: &Setup,
    options: &Options,
) -> Result<bool> {
    let folder = fs::canonicalize(folder)?;
    // The queue is read before the records, so a job that ends in between is seen in one of them.
    let mut queued = Queued::read(&folder)?;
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
    let cluster = Cluster {
        scratch: scratch(&folder, FOLDER)?,
        array_limit: client::array_limit()?,
        folder: &folder,
        setup,
        options,
    };
    write_atomically(&cluster.scratch.join(SCRIPT_NAME), SCRIPT.as_bytes())?;
    (queued.searches).extend(cluster.arrays("search", searches, &BTreeSet::new())?);
    (queued.finals).extend(cluster.arrays("final", finals, &queued.searches)?);

    let name = job_name(&folder, "tables", &[]);
    let command = ["report".into(), "--out".into(), folder.clone().into()];
    let after = &queued.searches | &queued.finals;
    let job = cluster.job(&name, &[], &after, &command)?;
    note(&format!(
        "Submitted job {job}: the tables. They will be in {}, and the logs in its scratch/slurm.",
        folder.display()
    ));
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
    fn read(folder: &Path) -> Result<Self> {
        let mut queued = Self::default();
        let mut batches = BTreeMap::new();
        for job in client::queue()? {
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

struct Cluster<'a> {
    folder: &'a Path,
    scratch: PathBuf,
    array_limit: usize,
    setup: &'a Setup,
    options: &'a Options,
}

impl Cluster<'_> {
    /// Submits `tasks` in as few arrays as the cluster allows, and returns their ids.
    fn arrays(&self, stage: &str, tasks: Vec<Task>, after: &BTreeSet<u64>) -> Result<Vec<u64>> {
        let gpus = self.options.slurm.gpus.as_ref();
        let on_gpu = |task: &Task| gpus.is_some() && task.can_use_gpu();
        let (with, without): (Vec<_>, Vec<_>) = tasks.into_iter().partition(on_gpu);
        let mut jobs = Vec::new();
        for tasks in with
            .chunks(self.array_limit)
            .chain(without.chunks(self.array_limit))
        {
            let batch = Batch {
                setup: self.setup.clone(),
                tasks: tasks.to_vec(),
            };
            let name = batch.write(self.folder, stage)?;
            let at_once = self
                .options
                .jobs
                .map_or(String::new(), |jobs| format!("%{jobs}"));
            let mut flags = vec![
                format!("--array=0-{}{at_once}", tasks.len() - 1),
                format!("--cpus-per-task={}", self.setup.resources.threads),
            ];
            let mebibytes = self.options.memory.map(|bytes| bytes.div_ceil(1 << 20));
            flags.extend(mebibytes.map(|size| format!("--mem={size}M")));
            let gpus = gpus.filter(|_| on_gpu(&tasks[0]));
            flags.extend(gpus.map(|gpus| format!("--gres=gpu:{gpus}")));
            let command = ["task".into(), self.folder.into(), name.clone().into()];
            let job = self.job(&name, &flags, after, &command)?;
            note(&format!(
                "Submitted job {job}: {} {stage} runs.",
                tasks.len()
            ));
            jobs.push(job);
        }
        Ok(jobs)
    }

    /// Submits this program with the arguments `command`, to start when the jobs `after` have
    /// ended in any way: one lost run must not hold up all other cells.
    fn job(
        &self,
        name: &str,
        flags: &[String],
        after: &BTreeSet<u64>,
        command: &[OsString],
    ) -> Result<u64> {
        let slurm = &self.options.slurm;
        let mut flags = flags.to_vec();
        flags.push(format!("--job-name={name}"));
        flags.extend(
            slurm
                .partition
                .iter()
                .map(|name| format!("--partition={name}")),
        );
        flags.extend(slurm.time.iter().map(|limit| format!("--time={limit}")));
        if !after.is_empty() {
            let ids: String = after.iter().map(|id| format!(":{id}")).collect();
            flags.push(format!("--dependency=afterany{ids}"));
        }
        flags.extend([
            format!("--output={}", self.log(name)),
            "--open-mode=append".to_owned(),
        ]);
        flags.extend(slurm.sbatch.iter().cloned());

        let mut arguments: Vec<OsString> = flags.into_iter().map(OsString::from).collect();
        arguments.push(self.scratch.join(SCRIPT_NAME).into());
        arguments.push(env::current_exe()?.into());
        arguments.extend_from_slice(command);
        client::submit(&arguments, self.setup.resources.threads)
            .context("not everything was submitted; the same command submits the rest")
    }

    /// The path of a job's log, as the pattern that sbatch takes it for. In a pattern `%%` stands
    /// for `%`, but one backslash anywhere turns all `%` codes off, and the tasks then share a log.
    fn log(&self, name: &str) -> String {
        let path = self.scratch.join(name).to_string_lossy().into_owned();
        if path.contains('\\') {
            format!("{}.log", path.replace('\\', r"\\"))
        } else {
            format!("{}-%j.log", path.replace('%', "%%"))
        }
    }
}
