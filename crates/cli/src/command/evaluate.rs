//! `genboost evaluate`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::decision::Given;
use super::destination::Kind;
use super::figures;
use super::input::{self, Dialect, Machine, Subject};
use super::output::{self, note, warn};
use crate::{Figures, Model};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Also write one self-contained page, with plots, the columns' effects and the worst slices
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    decision: Given,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { subject, json, .. } = arguments;
    if let Some(path) = &arguments.report {
        subject.check_destination("--report", path, Kind::Report)?;
    }
    let mut model = subject.load(&arguments.machine)?;
    arguments.decision.apply(&mut model)?;
    let data = subject.read(&model, &arguments.dialect)?;
    let Some(path) = &arguments.report else {
        let figures = model
            .figures(&data)
            .with_context(|| input::name(&subject.file))?;
        remark(subject, &figures);
        return output::result(*json, &figures, || text(&model, &figures));
    };
    let report = model
        .report(&data)
        .with_context(|| input::name(&subject.file))?;
    remark(subject, &report.figures);
    figures::write_report(&report, path, &subject.model, "the rows of", &subject.file)?;
    output::result(*json, &report, || text(&model, &report.figures))
}

fn remark(subject: &Subject, figures: &Figures) {
    if figures.training_rows().is_none() {
        let rows = Model::rows_path(&subject.model);
        note(format_args!(
            "Could not check for leaks without the model's own {}",
            rows.display()
        ));
    }
    warn(figures.warnings());
}

fn text(model: &Model, figures: &Figures) -> String {
    let details = match figures {
        Figures::Classes(figures) => format!("\n{}", figures::details(figures)),
        Figures::Numbers(_) => String::new(),
    };
    figures::headline(model, figures) + &details
}
