//! Turns tasks into jobs: their arrays, resources, order and logs.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use genboost::Device;

use super::batch::{Batch, FOLDER, Task, job_name};
use super::client::{Answer, Client};
use crate::cli::Options;
use crate::fit::Setup;
use crate::output::note;
use crate::store::{scratch, write_atomically};

/// Paths reach a job as this script's arguments, so no character in them needs quoting.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\"\n";
const SCRIPT_NAME: &str = "job.sh";

pub struct Submitter<'a> {
    client: &'a Client,
    folder: &'a Path,
    scratch: PathBuf,
    /// The most tasks to try in one array.
    array_limit: usize,
    setup: &'a Setup,
    options: &'a Options,
    /// Slurm's message, once it takes no further job. Nothing is submitted after that.
    pub refusal: Option<String>,
    /// The tasks that were left out for that reason.
    pub left_out: usize,
}

impl<'a> Submitter<'a> {
    pub fn new(
        client: &'a Client,
        folder: &'a Path,
        setup: &'a Setup,
        options: &'a Options,
    ) -> Result<Self> {
        let scratch = scratch(folder, FOLDER)?;
        write_atomically(&scratch.join(SCRIPT_NAME), SCRIPT.as_bytes())?;
        Ok(Self {
            array_limit: client.array_limit()?,
            client,
            folder,
            scratch,
            setup,
            options,
            refusal: None,
            left_out: 0,
        })
    }

    /// Submits `tasks` in as few arrays as the cluster allows, and returns their ids.
    pub fn arrays(
        &mut self,
        stage: &str,
        tasks: Vec<Task>,
        after: &BTreeSet<u64>,
    ) -> Result<Vec<u64>> {
        let on_gpu = |task: &Task| self.options.slurm.gpus.is_some() && task.can_use_gpu();
        let (with, without): (Vec<_>, Vec<_>) = tasks.into_iter().partition(on_gpu);
        let mut jobs = Vec::new();
        for (mut left, on_gpu) in [(&with[..], true), (&without[..], false)] {
            while !left.is_empty() && self.refusal.is_none() {
                let (tasks, rest) = left.split_at(left.len().min(self.array_limit));
                match self.array(stage, tasks, on_gpu, after)? {
                    Answer::Job(job) => {
                        note(&format!(
                            "Submitted job {job}: {} {stage} runs.",
                            tasks.len()
                        ));
                        jobs.push(job);
                        left = rest;
                    }
                    // Each task counts toward MaxSubmitJobs, which an account cannot always read.
                    Answer::OverLimit(_) if tasks.len() > 1 => self.array_limit = tasks.len() / 2,
                    Answer::OverLimit(message) => self.refusal = Some(message),
                }
            }
            self.left_out += left.len();
        }
        Ok(jobs)
    }

    /// Submits the job that writes the tables.
    pub fn tables(&mut self, after: &BTreeSet<u64>) -> Result<()> {
        if self.refusal.is_some() {
            return Ok(());
        }
        let name = job_name(self.folder, "tables", &[]);
        let command = ["report".into(), "--out".into(), self.folder.into()];
        match self.job(&name, Vec::new(), false, after, &command)? {
            Answer::Job(job) => note(&format!(
                "Submitted job {job}: the tables. They will be in {}, and the logs in its scratch/slurm.",
                self.folder.display()
            )),
            Answer::OverLimit(message) => self.refusal = Some(message),
        }
        Ok(())
    }

    fn array(
        &self,
        stage: &str,
        tasks: &[Task],
        on_gpu: bool,
        after: &BTreeSet<u64>,
    ) -> Result<Answer> {
        let mut batch = Batch {
            setup: self.setup.clone(),
            tasks: tasks.to_vec(),
        };
        // `auto` would take the CPU on a node whose GPU libtorch cannot use.
        if on_gpu && self.options.device == Device::Auto {
            batch.setup.resources.device = Device::Cuda(0).to_string();
        }
        // The file stays if the job is refused: another command may have queued one of this name.
        let name = batch.write(self.folder, stage)?;
        let at_once = (self.options.jobs).map_or(String::new(), |jobs| format!("%{jobs}"));
        let mut flags = vec![
            format!("--array=0-{}{at_once}", tasks.len() - 1),
            format!("--cpus-per-task={}", self.setup.resources.threads),
        ];
        let mebibytes = self.options.memory.map(|bytes| bytes.div_ceil(1 << 20));
        flags.extend(mebibytes.map(|size| format!("--mem={size}M")));
        let command = ["task".into(), self.folder.into(), name.clone().into()];
        self.job(&name, flags, on_gpu, after, &command)
    }

    /// Submits this program with the arguments `command`, to start when the jobs `after` have
    /// ended in any way: one lost run must not hold up all other cells.
    fn job(
        &self,
        name: &str,
        mut flags: Vec<String>,
        on_gpu: bool,
        after: &BTreeSet<u64>,
        command: &[OsString],
    ) -> Result<Answer> {
        let slurm = &self.options.slurm;
        let partition = match (&slurm.gpus, on_gpu) {
            (Some(_), false) => &slurm.cpu_partition,
            _ => &slurm.partition,
        };
        flags.push(format!("--job-name={name}"));
        flags.extend(partition.iter().map(|name| format!("--partition={name}")));
        let gpus = slurm.gpus.iter().filter(|_| on_gpu);
        flags.extend(gpus.map(|gpus| format!("--gres=gpu:{gpus}")));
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
        (self.client.submit(&arguments, self.setup.resources.threads))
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
