//! One run in a process of its own: its peak memory is its own, and a crash harms no other.
//!
//! The parent writes a [`Job`] as one line of JSON to the worker's standard input and keeps the
//! pipe open. The worker prints the share of its work that is done, a number a line, and writes
//! its record. When the pipe closes the parent is gone, however it died, and the worker exits.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};

use crate::fit::Job;
use crate::machine::limit_threads;

/// Executes `job` in a child process and waits for it.
pub fn supervise(
    program: &Path,
    folder: &Path,
    job: &Job,
    mut on_progress: impl FnMut(f64),
) -> Result<()> {
    let mut child = limit_threads(&mut Command::new(program), job.setup.resources.threads)
        .args(["worker", "--"])
        .arg(folder)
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
pub fn serve(folder: &Path) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let job = serde_json::from_str(&line).context("standard input does not hold a job")?;
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    let mut report = |done: f64| drop(writeln!(io::stdout(), "{done}"));
    Job::execute(&job, folder, &mut report)
}
