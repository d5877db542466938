//! `genboost calibrate`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::decision::{Chosen, Promise, warn_of_two_classes, with_flags};
use super::destination;
use super::input::{self, Dialect, Machine, Subject};
use super::lock::Lock;
use super::output::{self, columns, count, note, percent, warn};
use crate::learn::Offer;
use crate::learn::words::{number, short_percent};
use crate::{Calibrated, Model};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Where to write the calibrated model [default: in place of MODEL]
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Take the rows even if they seem to include training rows or groups
    #[arg(long)]
    assume_independent: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    promise: Promise,
    #[command(flatten)]
    decision: Chosen,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        subject,
        decision,
        promise,
        ..
    } = arguments;
    let mut model = subject.load(&arguments.machine)?;
    let out = arguments.out.as_ref().unwrap_or(&subject.model);
    let (rows, mut inputs) = (Model::rows_path(&subject.model), vec![&*subject.file]);
    if !destination::is_same_place(out, &subject.model) {
        inputs.extend([&*subject.model, &rows]);
    }
    destination::check_model(out, &inputs)?;
    let _lock = Lock::take(out, &inputs)?;
    promise.check(&model)?;
    decision.given.set(&mut model)?;

    let data = subject.read(&model, &arguments.dialect)?;
    let terms = promise.terms(arguments.assume_independent);
    let mut work = || {
        if let Some(rule) = decision.rule() {
            model.choose_threshold(&data, rule, terms.assume_independent)?;
        }
        model.calibrate(&data, &terms)
    };
    let calibrated = (work().map_err(with_flags)).with_context(|| input::name(&subject.file))?;
    warn(&calibrated.warnings);
    warn_of_two_classes(&model);
    model.save(out)?;
    note(format_args!("Wrote {}", out.display()));

    let threshold = model.fitted().threshold();
    let mut figures = output::value(&calibrated)?;
    figures["threshold"] = output::value(&threshold)?;
    figures["classes"] = json!(model.classes());
    output::result(arguments.json, &figures, || {
        let threshold =
            threshold.map(|threshold| format!("\n{}", threshold.describe(model.classes())));
        text(&model, &calibrated) + &threshold.unwrap_or_default()
    })
}

/// What `predict` can now promise.
pub fn text(model: &Model, calibrated: &Calibrated) -> String {
    let (summary, is_number) = (calibrated.summary, model.classes().is_empty());
    let (draws, unit) = summary
        .groups
        .map_or((summary.rows, "row"), |groups| (groups, "group"));
    let row = |flag: &str, offer: &Offer, spell: &dyn Fn(f64) -> String| {
        let outcome = match offer.outcome {
            Some(outcome) => spell(outcome),
            None if draws < offer.needed => format!("needs {}", count(offer.needed, unit)),
            None => "out of reach".to_owned(),
        };
        vec![format!("{flag} {}", offer.level), outcome]
    };
    let size = |size| {
        if is_number {
            number(size)
        } else {
            format!("{size:.2}")
        }
    };
    let coverages = (calibrated.coverages.iter()).map(|offer| row("--coverage", offer, &size));
    let header = if is_number {
        "Mean width"
    } else {
        "Mean classes in a set"
    };
    let mut text = format!("Calibrated on {}.\n", count(draws, unit))
        + &columns(&["predict with", header], coverages);
    if !calibrated.max_errors.is_empty() {
        let errors =
            (calibrated.max_errors.iter()).map(|offer| row("--max-error", offer, &percent));
        let header = format!(
            "Answered, with {} confidence",
            short_percent(1.0 - calibrated.delta)
        );
        text += &columns(&["predict with", &header], errors);
    }
    text
}
