//! The tasks of one job array. They lie in a file in the output folder, named after the job.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::commands::bounds;
use crate::fit::Setup;
use crate::output::note;
use crate::store::{Store, scratch_path, write_atomically};
use crate::study::protocol::{Cell, Standing};
use crate::study::run::{Learner, Run};

pub const FOLDER: &str = "slurm";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    Search(Run),
    /// Which run this is may be known only once the search is over. The cell has one seed.
    Final(Cell),
    Bounds {
        seed: u64,
        datasets: Vec<String>,
    },
}

impl Task {
    /// Whether the two would write the same record.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Final(a), Self::Final(b)) => {
                (a.fixed_rounds, &a.seeds, &a.candidates)
                    == (b.fixed_rounds, &b.seeds, &b.candidates)
            }
            _ => self == other,
        }
    }

    pub fn can_use_gpu(&self) -> bool {
        match self {
            Self::Search(run) => run.learner != Learner::XgBoost,
            Self::Final(cell) => cell.candidates[0].learner != Learner::XgBoost,
            Self::Bounds { .. } => false,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub setup: Setup,
    pub tasks: Vec<Task>,
}

impl Batch {
    /// Writes the file, and returns the job's name. That ends in a hash of the folder and the
    /// content, so a name always means the same tasks, and never those of another folder.
    pub fn write(&self, folder: &Path, stage: &str) -> Result<String> {
        let content = serde_json::to_vec(self)?;
        let name = job_name(folder, stage, &content);
        write_atomically(&path(folder, &name), &content)?;
        Ok(name)
    }

    pub fn read(folder: &Path, name: &str) -> Result<Self> {
        let path = path(folder, name);
        let read = || -> Result<Self> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

pub fn job_name(folder: &Path, stage: &str, content: &[u8]) -> String {
    let digest = Sha256::new().chain_update(folder.as_os_str().as_encoded_bytes());
    let digest = digest.chain_update(content).finalize();
    format!("genboost-{stage}-{}", hex::encode(&digest[..6]))
}

fn path(folder: &Path, name: &str) -> PathBuf {
    scratch_path(folder, FOLDER).join(format!("{name}.json"))
}

/// Executes this job's task of the batch `name`. A task that is done already ends at once.
pub fn serve(folder: &Path, name: &str) -> Result<()> {
    let Batch { setup, tasks } = Batch::read(folder, name)?;
    let index = env::var("SLURM_ARRAY_TASK_ID").ok();
    let task = index.and_then(|index| tasks.get(index.parse::<usize>().ok()?));
    let run = match task.context("SLURM_ARRAY_TASK_ID does not name a task")? {
        Task::Search(run) => run.clone(),
        Task::Final(cell) => match cell.standing(&Store::open(folder)?) {
            Standing::Chosen(runs) => runs.into_iter().next().context("the task has no seed")?,
            Standing::Diverged => bail!("{} {}: every candidate diverged", cell.dataset, cell.row),
            Standing::Searching(runs) => bail!(
                "{} {} lacks {} of its search runs; give the same reproduce command again",
                cell.dataset,
                cell.row,
                runs.len()
            ),
        },
        Task::Bounds { seed, datasets } => {
            let threads = setup.resources.threads;
            let notes = bounds::train(folder, &setup.scale, *seed, datasets, threads)?;
            notes.iter().for_each(|line| note(line));
            return Ok(());
        }
    };
    note(&format!("Training {}", crate::store::record_path(&run)));
    setup.job(run).execute(folder, &mut |_| ())
}
