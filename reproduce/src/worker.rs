//! One run in a process of its own: its peak memory is its own, and a crash harms no other.
//!
//! The parent writes a [`Job`] as one line of JSON to the worker's standard input and keeps the
//! pipe open. The worker prints the share of its work that is done, a number a line, and writes
//! its record. When the pipe closes the parent is gone, however it died, and the worker exits.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::thread;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::learners::{self, Resources};
use crate::machine::{self, Hardware};
use crate::record::{FORMAT, Record};
use crate::run::Run;
use crate::{data, store};

/// A run, how to execute it, and how to label its record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub run: Run,
    pub resources: Resources,
    pub scale: String,
    pub reduced: bool,
    pub stand_in: bool,
}

/// Executes `job` in a child process and waits for it.
pub fn supervise(
    program: &Path,
    folder: &Path,
    job: &Job,
    mut on_progress: impl FnMut(f64),
) -> Result<()> {
    let threads = job.resources.threads.to_string();
    let mut child = Command::new(program)
        .args(["worker", "--"])
        .arg(folder)
        .env("OMP_NUM_THREADS", &threads)
        .env("POLARS_MAX_THREADS", &threads)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start its process")?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(mut lifeline), Some(progress), Some(mut errors)) = pipes else {
        bail!("its process has no pipes");
    };
    // If the child is dead already, its status below says more than the failed write.
    let _ = writeln!(lifeline, "{}", serde_json::to_string(job)?);

    let mut complaint = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| errors.read_to_end(&mut complaint));
        let lines = BufReader::new(progress).lines().map_while(Result::ok);
        lines
            .filter_map(|line| line.parse().ok())
            .for_each(&mut on_progress);
    });
    let status = child.wait()?;
    drop(lifeline);

    let complaint = String::from_utf8_lossy(&complaint);
    let complaint = complaint.trim();
    match complaint.strip_prefix("error: ") {
        _ if status.success() => Ok(()),
        Some(message) => bail!("{message}"),
        None if complaint.is_empty() => bail!("its process ended with {status}"),
        None => bail!("its process ended with {status}: {complaint}"),
    }
}

/// The child's side of [`supervise`].
pub fn serve(folder: PathBuf) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = serde_json::from_str(&line).context("standard input does not hold a job")?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    let mut report = |done: f64| drop(writeln!(io::stdout(), "{done}"));
    store::write_record(&folder, &execute(job, &mut report)?)
}

fn execute(job: Job, on_progress: &mut dyn FnMut(f64)) -> Result<Record> {
    let rows = data::prepare(&job.run)?;
    let start = Instant::now();
    let outcome = learners::fit_and_score(&job.run, &rows, &job.resources, on_progress)?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Record {
        format: FORMAT,
        id: job.run.id(),
        scale: job.scale,
        reduced: job.reduced,
        stand_in: job.stand_in || !rows.original,
        run: job.run,
        full_settings: outcome.full_settings,
        trained_rows: rows.trained.len(),
        scored_rows: rows.scored.len(),
        scores: outcome.scores,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: option_env!("GENBOOST_COMMIT").map(str::to_owned),
        engine: outcome.engine,
        threads: job.resources.threads,
        hardware: Hardware::detect(),
        finished: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        seconds: (seconds * 1000.0).round() / 1000.0,
        peak_memory_bytes: machine::peak_memory_bytes(),
    })
}
