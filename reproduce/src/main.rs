//! `reproduce` trains every method on the paper's data and prints its tables beside the
//! published ones. `docs/reproduce.md` is the manual.
//!
//! An [`experiment`] gives each cell of the [`layout`] its candidates. The [`protocol`] turns
//! them into [`run`]s, the [`runner`] hands each missing one to a [`worker`] process, and the
//! worker leaves a [`record`] in the [`store`]. The [`report`] is made from the records.

mod cli;
mod data;
mod data_command;
mod estimate;
mod experiment;
mod layout;
mod learners;
mod machine;
mod plan;
mod progress;
mod protocol;
mod record;
mod report;
mod run;
mod runner;
mod store;
mod worker;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Parser;

use crate::cli::{Cli, Command, Options};
use crate::experiment::Experiment;
use crate::layout::Layout;
use crate::learners::Resources;
use crate::plan::Plan;
use crate::progress::note;
use crate::report::Report;
use crate::run::Run;
use crate::runner::Runner;
use crate::store::Store;
use crate::worker::Job;

const DEFAULT_OUT: &str = "reproduce-out";

fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = match cli.command {
        Some(Command::Worker { folder }) => worker::serve(folder).map(|()| ExitCode::SUCCESS),
        Some(Command::Data(arguments)) => data_command::run(&arguments),
        None => reproduce(&cli.options),
    };
    result.unwrap_or_else(|error| {
        note(&format!("error: {error:#}"));
        ExitCode::from(2)
    })
}

fn reproduce(options: &Options) -> Result<ExitCode> {
    let layout = Layout::built_in()?;
    options.selection.check(&layout)?;
    let experiment = match &options.experiment {
        Some(path) => Experiment::from_file(path, &layout)?,
        None => Experiment::built_in(&options.scale, &layout)?,
    };
    let (jobs, threads) = options.share_cores(machine::cores());
    let resources = Resources {
        device: options.device.clone(),
        threads,
    };
    resources
        .engine()
        .with_context(|| format!("cannot use --device {}", options.device))?;
    let mut store = open_store(options.out.as_deref(), &experiment)?;

    let mut plan = Plan::new(
        &layout,
        &experiment,
        &options.selection,
        options.seed,
        &store,
    )?;
    let runner = Runner {
        jobs,
        job_for: &|run: Run| Job {
            resources: resources.clone(),
            scale: experiment.scale.clone(),
            reduced: experiment.reduced,
            stand_in: layout.stand_ins.contains_key(&run.dataset),
            run,
        },
    };
    let failed = runner.complete(&plan.cells_to_train(), &mut store)?;
    plan.mark_failed(&failed);

    let report = Report::new(&layout, &experiment, options.seed, &plan, &store);
    report.write(store.folder())?;
    print(&report.for_terminal(&options.selection))?;
    plan.advice
        .iter()
        .for_each(|advice| note(&format!("note: {advice}")));
    note(&format!(
        "Records, tables.md and tables.csv are in {}",
        store.folder().display()
    ));

    let mut problems = plan.broken_data;
    problems.extend(failed.iter().map(|run| format!("{run} failed")));
    problems
        .iter()
        .for_each(|problem| note(&format!("error: {problem}")));
    Ok(if problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn open_store(out: Option<&Path>, experiment: &Experiment) -> Result<Store> {
    let default = PathBuf::from(DEFAULT_OUT).join(&experiment.scale);
    let store = Store::open(out.unwrap_or(&default))?;
    if out.is_none() {
        // The folder ignores itself, so it stays out of whichever repository it is made in.
        fs::write(Path::new(DEFAULT_OUT).join(".gitignore"), "*\n")
            .with_context(|| format!("cannot write in {DEFAULT_OUT}"))?;
    }
    // The tables are written anew from one scale's records, which would wipe out another's.
    let throwaway = |scale: &str| ["smoke", "quick"].contains(&scale);
    let kept = |scale: &str| scale != experiment.scale && !throwaway(scale);
    if let Some(record) = store.records().find(|record| kept(&record.scale)) {
        bail!(
            "{} holds results at the {} scale, whose tables a {} run would replace; \
             give another --out",
            store.folder().display(),
            record.scale,
            experiment.scale
        );
    }
    for path in &store.damaged {
        note(&format!(
            "note: {} is damaged, so its run counts as not done",
            path.display()
        ));
    }
    Ok(store)
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}
