//! Slurm's own commands. Every argument goes to them as it is, through no shell.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Slurm's default, for a cluster that does not tell its own.
const DEFAULT_ARRAY_SIZE: usize = 1001;

/// A job, or one task of an array, that is waiting or running.
pub struct Queued {
    /// For a task, the id of its whole array.
    pub job: u64,
    pub index: Option<usize>,
    pub name: String,
}

/// The most tasks in one array whose indices start at 0.
pub fn array_limit() -> Result<usize> {
    let config = output(Command::new("scontrol").args(["show", "config"]))?;
    let value = |name: &str| {
        let after = config.split_once(name)?.1.trim_start_matches([' ', '=']);
        after
            .split([',', '\n'])
            .next()?
            .trim()
            .parse::<usize>()
            .ok()
    };
    let size = value("MaxArraySize").unwrap_or(DEFAULT_ARRAY_SIZE);
    let limit = value("max_array_tasks").map_or(size, |tasks| tasks.min(size));
    ensure!(limit > 0, "this cluster does not allow job arrays");
    Ok(limit)
}

/// This user's jobs that may still do their work. One that is being cancelled will not.
pub fn queue() -> Result<Vec<Queued>> {
    let listing = output(Command::new("squeue").args([
        "--me",
        "--all",
        "--array",
        "--noheader",
        "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED",
        "--format=%F %K %j",
    ]))?;
    let parse = |line: &str| {
        let mut words = line.trim().splitn(3, ' ');
        Some(Queued {
            job: words.next()?.parse().ok()?,
            index: words.next()?.parse().ok(),
            name: words.next()?.to_owned(),
        })
    };
    Ok(listing.lines().filter_map(parse).collect())
}

/// Returns the new job's id. The job inherits this process's environment.
pub fn submit(arguments: &[OsString], threads: usize) -> Result<u64> {
    let mut command = Command::new("sbatch");
    command.args(["--parsable", "--export=ALL"]).args(arguments);
    let answer = output(crate::machine::limit_threads(&mut command, threads))?;
    // The id may be followed by a cluster's name.
    let id = answer.trim().split(';').next().unwrap_or_default();
    (id.parse()).with_context(|| format!("sbatch gave no job id, but `{}`", answer.trim()))
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = (command.output()).with_context(|| {
        format!("cannot start {program}; --on slurm needs Slurm's commands in PATH")
    })?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
