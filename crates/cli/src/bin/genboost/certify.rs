//! `genboost certify`

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use genboost::{Certified, Error, LeakCheck, learn};

use crate::input::{self, Dialect, Machine, Subject};
use crate::output::{self, count, warn};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The greatest chance that the certificate is false
    #[arg(long, default_value_t = 0.05, value_parser = chance)]
    delta: f64,
    /// For a model of numbers: a row is wrong if it is missed by more than this
    #[arg(long, value_name = "T", value_parser = tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Count the rows even if more of them equal training rows than chance explains
    #[arg(long)]
    assume_independent: bool,
    /// Also say why each other bound does not apply
    #[arg(long)]
    all_bounds: bool,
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

fn tolerance(text: &str) -> Result<f64> {
    let tolerance: f64 = text.parse()?;
    ensure!(
        tolerance.is_finite() && tolerance >= 0.0,
        "it must be zero or a positive number"
    );
    Ok(tolerance)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let subject = &arguments.subject;
    let model = subject.load(&arguments.machine)?;
    let (tolerance, delta) = (arguments.tolerance, arguments.delta);
    match (model.classes().is_empty(), tolerance) {
        (true, None) => bail!(
            "the model predicts a number: give --tolerance, the largest miss that is not wrong"
        ),
        (false, Some(_)) => bail!("the model predicts classes, and --tolerance is for numbers"),
        _ => {}
    }
    let data = subject.read(&model, &arguments.dialect)?;
    let certified = match (tolerance, arguments.assume_independent) {
        (None, true) => model.certify_assuming_independent(&data, delta),
        (None, false) => model.certify(&data, delta),
        (Some(most), true) => model.certify_within_assuming_independent(&data, most, delta),
        (Some(most), false) => model.certify_within(&data, most, delta),
    };
    let certified = certified.map_err(|error| match error {
        Error::Learn(learn::Error::TrainingRows(_)) => {
            anyhow!("{error}; if you know that these were, give --assume-independent")
        }
        _ => error.into(),
    });
    let certified = certified.with_context(|| input::name(&subject.file))?;
    warn(&certified.warnings);
    output::result(arguments.json, &certified, || {
        text(&certified, arguments.all_bounds)
    })
}

fn text(certified: &Certified, all_bounds: bool) -> String {
    // Each is rounded to the side on which the sentence stays true.
    let bound = (certified.error_bound * 1e4).ceil() / 1e2;
    let confidence = ((1.0 - certified.certificate.delta) * 1e8 + 1e-6).floor() / 1e6;
    let errs = (certified.tolerance).map_or("is wrong".to_owned(), |most| {
        format!("misses by more than {most:?}")
    });
    let mut text = match bound < 100.0 {
        true => format!(
            "With {confidence}% confidence, this model {errs} on at most {bound:.2}% of new rows.\n"
        ),
        false => "These rows guarantee nothing about this model.\n".to_owned(),
    };
    text += "New rows are those from the same source as this file.\n";
    if certified.tolerance.is_some() {
        text += "The tolerance must have been chosen without looking at these rows.\n";
    }
    if let Some(column) = &certified.weight_column {
        text += &format!(
            "The fit weighed rows by {column:?}, but this bounds the unweighted error: each row counts once, whatever its weight.\n"
        );
    }
    text += &match (certified.leak_check, certified.training_rows) {
        (LeakCheck::Passed, Some(rows @ 1..)) => format!(
            "The file has {} equal to a training row. Chance explains that many, and all are counted.\n",
            count(rows, "row")
        ),
        (LeakCheck::Passed, _) => String::new(),
        (LeakCheck::Overruled, _) => {
            "This holds only if the rows are independent of the training rows, as was assumed against the evidence.\n".to_owned()
        }
        _ => "It could not check for leaks, so this holds only if the model was not trained on these rows.\n".to_owned(),
    };
    if certified.repeated > 0 {
        let rows = certified.repeated;
        text += &format!(
            "{rows} of the rows equal another in the file; they must have been drawn separately, not copied.\n"
        );
    }
    let mut certificate = certified.certificate.clone();
    certificate.omissions.retain(|_| all_bounds);
    format!("{text}\n{certificate}")
}
