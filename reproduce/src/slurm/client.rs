//! Slurm's own commands. Every argument goes to them as it is, through no shell.

use std::env;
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

/// What became of a submission.
pub enum Answer {
    Job(u64),
    /// A limit of the user's account or QOS refused it, with this message. Fewer tasks may pass.
    OverLimit(String),
}

/// Speaks to the cluster that the jobs go to.
pub struct Client {
    /// Its name, unless it is the login node's own.
    cluster: Option<String>,
}

impl Client {
    /// Finds the cluster as `sbatch` would with these further `options`.
    pub fn new(options: &[String]) -> Result<Self> {
        let variables = ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"].map(env::var);
        let named = (variables.into_iter().flatten()).chain(clusters_among(options));
        let cluster = named.filter(|name| !name.is_empty()).last();
        ensure!(
            cluster
                .as_ref()
                .is_none_or(|name| name != "all" && !name.contains(',')),
            "give --clusters one name, as a job cannot wait for one on another cluster"
        );
        Ok(Self { cluster })
    }

    /// The most tasks in one array whose indices start at 0.
    pub fn array_limit(&self) -> Result<usize> {
        let config = output(self.command("scontrol").args(["show", "config"]))?;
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
    pub fn queue(&self) -> Result<Vec<Queued>> {
        let mut command = self.command("squeue");
        // These set the user's own filters and layout, which would hide jobs from us.
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"SQUEUE_") {
                command.env_remove(name);
            }
        }
        let listing = output(command.args([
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

    /// The job inherits this process's environment.
    pub fn submit(&self, arguments: &[OsString], threads: usize) -> Result<Answer> {
        let mut command = self.command("sbatch");
        command.args(["--parsable", "--export=ALL"]).args(arguments);
        let answer = match output(crate::machine::limit_threads(&mut command, threads)) {
            Err(error) if error.to_string().contains("job submit limit") => {
                return Ok(Answer::OverLimit(error.to_string()));
            }
            answer => answer?,
        };
        // The id may be followed by a cluster's name.
        let id = answer.trim().split(';').next().unwrap_or_default();
        (id.parse().map(Answer::Job))
            .with_context(|| format!("sbatch gave no job id, but `{}`", answer.trim()))
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.cluster.iter().map(|name| format!("--clusters={name}")));
        command
    }
}

/// The values of `--clusters` among sbatch's options, in any of its spellings.
fn clusters_among(options: &[String]) -> impl Iterator<Item = String> {
    let value = |(place, option): (usize, &String)| {
        let mut spellings = ["--clusters", "--cluster", "-M"].into_iter();
        spellings.find_map(|flag| match option.strip_prefix(flag)? {
            "" => options.get(place + 1).cloned(),
            joined if flag == "-M" => Some(joined.to_owned()),
            joined => joined.strip_prefix('=').map(str::to_owned),
        })
    };
    options.iter().enumerate().filter_map(value)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_cluster_is_found() {
        for line in [
            "--clusters=b",
            "--cluster=b",
            "--hold --clusters b",
            "-Mb",
            "-M b --cluster-constraint=c",
        ] {
            let options = Vec::from_iter(line.split(' ').map(str::to_owned));
            assert_eq!(Vec::from_iter(clusters_among(&options)), ["b"], "{line}");
        }
    }
}
