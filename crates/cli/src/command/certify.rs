//! `genboost certify`

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::decision::{Given, Promise, with_flags};
use super::input::{self, Dialect, Machine, Subject};
use super::output::{self, warn};
use crate::Certified;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Count the rows even if they seem to include training rows or groups
    #[arg(long)]
    assume_independent: bool,
    /// Also say why each other bound does not apply
    #[arg(long)]
    all_bounds: bool,
    /// Print the certificate as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    promise: Promise,
    #[command(flatten)]
    decision: Given,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        subject, promise, ..
    } = arguments;
    let mut model = subject.load(&arguments.machine)?;
    arguments.decision.apply(&mut model)?;
    promise.check(&model)?;
    ensure!(
        promise.tolerance.is_some() || !model.classes().is_empty(),
        "the model predicts a number: give --tolerance, the largest miss that is not wrong"
    );
    let data = subject.read(&model, &arguments.dialect)?;
    let certified = model.certify_on(&data, &promise.terms(arguments.assume_independent));
    let certified = (certified.map_err(with_flags)).with_context(|| input::name(&subject.file))?;
    warn(&certified.warnings);
    output::result(arguments.json, &certified, || {
        text(&certified, arguments.all_bounds)
    })
}

fn text(certified: &Certified, all_bounds: bool) -> String {
    let (statement, mut certificate) = (
        certified.statement().join("\n"),
        certified.certificate.clone(),
    );
    certificate.omissions.retain(|_| all_bounds);
    match certified.time_column {
        // It would call the bound certified.
        Some(_) => format!(
            "{statement}\n\nErrors: {} in {} rows",
            certificate.errors, certificate.rows
        ),
        None => format!("{statement}\n\n{certificate}"),
    }
}
