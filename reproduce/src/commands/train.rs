//! `reproduce` itself: train what is missing, then write and print the tables.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use genboost::{Compute, Device, EngineChoice, Recipe};

use super::{DEFAULT_OUT, bounds, conclude, dry_run, folder_for, limit_seeds, note_damage, report};
use crate::cli::{Options, Place, SlurmOptions};
use crate::fit::{Resources, Setup};
use crate::local::runner;
use crate::machine;
use crate::output::note;
use crate::slurm::{self, batch::Task};
use crate::study::Study;
use crate::study::experiment::Experiment;
use crate::study::layout::LAYOUT;
use crate::study::manifest::Manifest;
use crate::study::protocol::Cell;
use crate::study::run::Learner;
use crate::study::survey::Survey;

pub fn run(options: &Options) -> Result<ExitCode> {
    options.selection.check()?;
    ensure!(
        options.on == Place::Slurm || options.slurm == SlurmOptions::default(),
        "--partition, --time, --gpus and --sbatch need --on slurm"
    );
    let experiment = match &options.experiment {
        Some(path) => Experiment::from_file(path)?,
        None => Experiment::built_in(&options.scale)?,
    };
    let (jobs, resources) = share_out(options);
    check_engine(options, &experiment, &resources)?;
    let setup = Setup {
        resources,
        scale: experiment.scale.clone(),
        reduced: experiment.reduced,
    };
    let folder = folder_for(options.out.as_deref(), &experiment.scale);
    let mut study = Study::new(&folder, experiment)?;
    study.check_scale()?;
    study.manifest.seed = options.seed.into();
    note_damage(&study);
    if options.dry_run {
        return dry_run::run(study, options, &setup.resources, jobs);
    }
    study.store.create()?;
    if options.out.is_none() {
        // The folder ignores itself, so it stays out of whichever repository it is made in.
        fs::write(Path::new(DEFAULT_OUT).join(".gitignore"), "*\n")
            .with_context(|| format!("cannot write in {DEFAULT_OUT}"))?;
    }
    let mut survey = Survey::take(&mut study, &options.selection, true);
    survey.keep(&study)?;
    limit_seeds(&mut survey.cells, options);

    let mut problems = survey.broken_data;
    let (seed, selection) = (study.manifest.seed, &options.selection);
    let under_way = match options.on {
        Place::Slurm => {
            let datasets = selection.datasets.clone();
            let wanted =
                selection.has_bounds() && !bounds::is_done(&folder, &setup.scale, seed, &datasets)?;
            let bounds = wanted.then_some(Task::Bounds { seed, datasets });
            slurm::submit(&survey.cells, bounds, &folder, &setup, options)?
        }
        Place::Local => {
            problems.extend(train_here(&mut study, &survey.cells, &setup, jobs)?);
            if selection.has_bounds() {
                let threads = jobs * setup.resources.threads;
                match bounds::train(&folder, &setup.scale, seed, &selection.datasets, threads) {
                    Ok(notes) => survey.advice.extend(notes),
                    Err(error) => problems.push(format!("the bounds failed: {error:#}")),
                }
            }
            false
        }
    };
    // Read anew, so that this is the report that anyone would make of the folder.
    let study = Study::reopen(&folder)?;
    if !under_way {
        report::publish(&study, selection, &[])?;
    }
    let diverged = survey
        .cells
        .iter()
        .filter(|cell| cell.diverged(&study.store));
    problems.extend(diverged.map(|Cell { dataset, row, .. }| {
        format!("{dataset} {row} diverged; give it a lower learning rate")
    }));
    for advice in &survey.advice {
        note(&format!("note: {advice}"));
    }
    Ok(conclude(&problems))
}

/// The fits at a time, and what each gets. At batch 64 a fit gains little from a second thread,
/// so by default every core gets a fit of its own. Processes on one GPU only take turns, so that
/// gets one fit.
fn share_out(options: &Options) -> (usize, Resources) {
    let cores = machine::cores();
    let threads = options.threads.map(|threads| usize::from(threads.get()));
    let mut compute = Compute::default();
    (compute.engine, compute.device) = (options.engine, options.device);
    let jobs = match options.jobs {
        Some(jobs) => jobs.get(),
        None if options.on == Place::Local && compute.uses_gpu() => 1,
        None => (cores / threads.unwrap_or(1)).max(1),
    };
    let (default_threads, memory, fits_on_gpu) = match options.on {
        Place::Local => {
            let total = options.memory.unwrap_or_else(genboost::default_memory);
            ((cores / jobs).max(1), Some(total / jobs as u64), jobs)
        }
        // Slurm kills a job that outgrows its memory, so a quarter is left for the program itself.
        Place::Slurm => (1, options.memory.map(|bytes| bytes / 4 * 3), 1),
    };
    let resources = Resources {
        engine: options.engine.to_string(),
        device: options.device.to_string(),
        precision: options.precision.to_string(),
        threads: threads.unwrap_or(default_threads),
        fits_on_gpu,
        memory,
    };
    (jobs, resources)
}

/// Refuses now what every worker would refuse.
fn check_engine(options: &Options, experiment: &Experiment, resources: &Resources) -> Result<()> {
    if options.slurm.gpus.is_some() {
        ensure!(
            options.engine != EngineChoice::Cpu && options.device != Device::Cpu,
            "--gpus would reserve GPUs that --engine cpu or --device cpu leaves idle"
        );
        genboost_models::require_cuda_build().context("--gpus needs CUDA")?;
    }
    let conv = options
        .selection
        .cells()
        .into_iter()
        .any(|(dataset, method)| {
            let has_network = LAYOUT.methods[method].learner != Learner::XgBoost;
            has_network
                && LAYOUT.datasets[dataset].conv
                && experiment.grid(dataset, method).is_some()
        });
    let checked = match options.on {
        Place::Local => resources.engine(Recipe::Paper, conv).map(drop),
        // A login node need not have the GPU that its jobs get.
        Place::Slurm => resources.uses_torch().map(drop),
    };
    checked.with_context(|| {
        format!(
            "cannot train the selected cells on --device {}",
            options.device
        )
    })
}

/// Returns what went wrong.
fn train_here(
    study: &mut Study,
    cells: &[Cell],
    setup: &Setup,
    jobs: usize,
) -> Result<Vec<String>> {
    let failures = runner::complete(cells, &mut study.store, setup, jobs)?;
    Manifest::update(study.folder(), |manifest| {
        for (cell, _) in &failures {
            manifest.set_obstacle(&cell.dataset, &cell.row, Some("a run failed"));
        }
    })?;
    let failed = failures.iter().map(|(_, label)| format!("{label} failed"));
    Ok(failed.collect())
}
