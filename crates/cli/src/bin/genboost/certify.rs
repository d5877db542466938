//! `genboost certify`

use anyhow::{Context, Result, ensure};
use clap::Args;
use genboost::Certified;

use crate::input::{self, Dialect, Machine, Subject};
use crate::output::{self, count, warn};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The greatest chance that the certificate is false
    #[arg(long, default_value_t = 0.05, value_parser = chance)]
    delta: f64,
    /// Print the certificate as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

fn chance(text: &str) -> Result<f64> {
    let chance = text.parse()?;
    ensure!(
        chance > 0.0 && chance < 1.0,
        "it must be above 0 and below 1"
    );
    Ok(chance)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let subject = &arguments.subject;
    let model = subject.load(&arguments.machine)?;
    let data = subject.read(&model, &arguments.dialect)?;
    let certified = model.certify(&data, arguments.delta);
    let certified = certified.with_context(|| input::name(&subject.file))?;
    warn(&certified.warnings);
    output::result(arguments.json, &certified, || text(&certified))
}

fn text(certified: &Certified) -> String {
    // Each is rounded to the side on which the sentence stays true.
    let bound = (certified.error_bound * 1e4).ceil() / 1e2;
    let confidence = ((1.0 - certified.certificate.delta) * 1e8 + 1e-6).floor() / 1e6;
    let mut text = match bound < 100.0 {
        true => format!(
            "With {confidence}% confidence, this model is wrong on at most {bound:.2}% of new rows.\n"
        ),
        false => "These rows guarantee nothing about this model.\n".to_owned(),
    };
    text += "New rows are those from the same source as this file, other than copies of training rows.\n";
    if certified.left_out > 0 {
        let rows = count(certified.left_out, "row");
        text += &format!("The file has {rows} equal to a training row, left out of the count.\n");
    }
    if certified.repeated > 0 {
        let rows = certified.repeated;
        text += &format!(
            "{rows} of the counted rows equal another; they must have been drawn separately, not copied.\n"
        );
    }
    format!("{text}\n{}", certified.certificate)
}
