//! `reproduce report`: the tables and the docs' marked regions, from the records alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::{bounds, conclude, folder_for, note_damage};
use crate::cli::ReportOptions;
use crate::output::{note, print};
use crate::report::{Report, regions};
use crate::store::write_atomically;
use crate::study::Study;
use crate::study::experiment::Experiment;
use crate::study::selection::Selection;

pub fn run(options: &ReportOptions) -> Result<ExitCode> {
    options.selection.check()?;
    let experiment = match (&options.experiment, &options.scale) {
        (Some(path), _) => Some(Experiment::from_file(path)?),
        (None, scale) => scale.as_deref().map(Experiment::built_in).transpose()?,
    };
    let scale = experiment.as_ref().map_or("quick", |e| e.scale.as_str());
    let folder = folder_for(options.out.as_deref(), scale);
    ensure!(
        folder.join("records").is_dir(),
        "{} has no records; give the folder of a run with --out",
        folder.display()
    );
    let replaced = experiment.is_some();
    let study = match experiment {
        Some(experiment) => Study::new(&folder, experiment)?,
        None => Study::reopen(&folder)?,
    };
    study.check_scale()?;
    note_damage(&study);
    if !options.check {
        publish(&study, &options.selection, &options.docs)?;
        if replaced {
            study.keep_experiment()?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let report = Report::new(&study, bounds::page(&folder)?)?;
    let complaint = |(path, _): &(PathBuf, _)| {
        let path = path.display();
        format!("{path} differs from the records; give this command without --check")
    };
    let stale = stale_files(&report, &options.docs)?;
    Ok(conclude(&stale.iter().map(complaint).collect::<Vec<_>>()))
}

/// Writes the report and fills the `docs`, then prints the selected cells.
pub fn publish(study: &Study, selection: &Selection, docs: &[PathBuf]) -> Result<()> {
    let report = Report::new(study, bounds::page(study.folder())?)?;
    for (path, content) in stale_files(&report, docs)? {
        write_atomically(&path, &content)?;
    }
    print(&report.for_terminal(selection))?;
    note(&format!(
        "The records, report.html and tables.md, .csv and .tex are in {}",
        study.folder().display()
    ));
    Ok(())
}

/// The files that are not as they should be, each with what it should hold.
fn stale_files(report: &Report, docs: &[PathBuf]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = report.files()?;
    for given in docs {
        let unusable = |path: &Path| format!("cannot fill the regions of {}", path.display());
        for path in pages(given).with_context(|| unusable(given))? {
            let fill = || regions::fill(report, &fs::read_to_string(&path)?);
            let filled = fill().with_context(|| unusable(&path))?;
            // A link must stay a link.
            let target = if path.is_symlink() {
                fs::canonicalize(path)?
            } else {
                path
            };
            files.push((target, filled.into()));
        }
    }
    files.retain(|(path, content)| fs::read(path).ok().as_ref() != Some(content));
    Ok(files)
}

/// `path` itself, or the Markdown files in that folder.
fn pages(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut pages = entries.collect::<Result<Vec<_>>>()?;
    pages.retain(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages.sort();
    Ok(pages)
}
