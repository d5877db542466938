//! `--dry-run`: the missing runs and what they would cost. Nothing is downloaded or trained.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::Result;
use bytesize::ByteSize;

use super::limit_seeds;
use crate::cli::{Options, Place};
use crate::estimate::Cost;
use crate::fit::Resources;
use crate::output::print;
use crate::progress::duration;
use crate::study::Study;
use crate::study::backlog::Backlog;
use crate::study::layout::distinct;
use crate::study::protocol::Cell;
use crate::study::run::Run;
use crate::study::survey::Survey;

pub fn run(
    mut study: Study,
    options: &Options,
    resources: &Resources,
    jobs: usize,
) -> Result<ExitCode> {
    let survey = Survey::take(&mut study, &options.selection, false);
    // A real run may download the data that is absent now, so its cells are listed as well.
    let plan =
        |(dataset, method)| (study.cell(dataset, method)).or(study.cell_on(dataset, method, ""));
    let mut cells: Vec<_> = options
        .selection
        .cells()
        .into_iter()
        .filter_map(plan)
        .collect();
    limit_seeds(&mut cells, options);
    let (here, absent): (Vec<_>, Vec<_>) =
        cells.into_iter().partition(|c| survey.found(&c.dataset));
    let backlog = |cells| Backlog::of(cells, &study.store, &BTreeSet::new(), resources);
    let (now, with_data) = (backlog(&here), backlog(&absent));

    let experiment = &study.experiment;
    let mut lines = vec![
        format!(
            "The {} scale. {}\n",
            experiment.scale,
            experiment.description.trim()
        ),
        format!("{:>12}  {:>9}  {:50}  settings", "time", "memory", "run"),
    ];
    lines.extend(list(&now).into_iter().chain(list(&with_data)));
    lines.push(format!(
        "\nWith the data at hand: {}.",
        total(&now, options, jobs)
    ));
    if with_data.runs() > 0 {
        let names = distinct(absent.iter().map(|cell| cell.dataset.as_str())).join(", ");
        let total = total(&with_data, options, jobs);
        lines.push(format!("Once {names} can be had, also: {total}."));
    }
    if options.selection.has_bounds() {
        lines.push("The runs of the bounds table come on top.".to_owned());
    }
    lines.push(format!(
        "These are rough estimates for a recent x86 CPU, at --threads {}.\n",
        resources.threads
    ));
    print(&lines.join("\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn list(backlog: &Backlog) -> Vec<String> {
    let line = |cost: Cost, label: String, settings: String| {
        let (time, memory) = (duration(cost.seconds), size(cost.bytes));
        format!("{time:>12}  {memory:>9}  {label:50}  {settings}")
    };
    let mut lines = Vec::new();
    for waiting in &backlog.ready {
        let (cell, run) = (waiting.cell, &waiting.run);
        lines.push(line(waiting.cost, cell.label(run), settings(cell, run)));
    }
    for later in &backlog.later {
        for &seed in &later.cell.seeds {
            let label = later
                .cell
                .label(&later.cell.candidates[0].to_final(None, seed));
            lines.push(line(later.cost, label, "as the search chooses".to_owned()));
        }
    }
    lines
}

/// The settings that size a run, and those that tell it from the cell's other candidates.
fn settings(cell: &Cell, run: &Run) -> String {
    let shown = run.settings.iter().filter(|&(name, value)| {
        let varies = (cell.candidates.iter()).any(|other| other.settings.get(name) != Some(value));
        varies || ["rounds", "width", "widths", "depth", "epochs"].contains(&name.as_str())
    });
    let mut words: Vec<_> = shown
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    words.extend((!cell.searches()).then(|| "(no search)".to_owned()));
    words.join(" ")
}

fn total(backlog: &Backlog, options: &Options, jobs: usize) -> String {
    let costs =
        || (backlog.ready.iter().map(|w| w.cost)).chain(backlog.later.iter().map(|l| l.cost));
    let longest = costs().map(|cost| cost.seconds).fold(0.0, f64::max);
    let largest = costs().map(|cost| cost.bytes).fold(0.0, f64::max);
    let mut text = format!("{} runs", backlog.runs());
    if backlog.runs() > 0 {
        text += &format!(", {} in all", duration(backlog.seconds()));
        if options.on == Place::Local {
            let wall = (backlog.seconds() / jobs as f64).max(longest);
            text += &format!(" or {} with --jobs {jobs}", duration(wall));
        }
        text += &format!(
            "; the longest {}, the largest {}",
            duration(longest),
            size(largest)
        );
    }
    text
}

fn size(bytes: f64) -> String {
    ByteSize(bytes as u64).display().si().to_string()
}
