//! `genboost predict`

use std::num::NonZero;

use anyhow::{Result, ensure};
use clap::Args;

use super::chunks::{self, Chunk};
use super::decision::{Given, chance, with_flags};
use super::destination::Kind;
use super::input::{self, Dialect, Machine, Subject};
use super::output::{note, percent, warn};
use super::row::{Kept, Layout, Prediction, Probabilities, Row};
use super::sink::{Form, Sink};
use crate::learn::Answerer;
use crate::learn::words::short_percent;
use crate::{Model, Questions};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Add a column for each class, with its probability
    #[arg(long)]
    proba: bool,
    /// Copy these columns through, as text. Lists are separated by commas
    #[arg(long, value_name = "COLUMNS")]
    keep: Vec<String>,
    /// Add each row's K strongest columns, with contributions that add up to its score
    #[arg(long, value_name = "K")]
    explain: Option<NonZero<usize>>,
    #[command(flatten)]
    form: Form,
    #[command(flatten)]
    guarantees: Guarantees,
    #[command(flatten)]
    decision: Given,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

#[derive(Args)]
#[command(next_help_heading = "Guarantees (after `calibrate` or `fit --test`)")]
struct Guarantees {
    /// Add a set of classes, or an interval, that holds the truth with this probability
    #[arg(long, value_name = "SHARE", value_parser = chance)]
    coverage: Option<f64>,
    /// Keep that coverage for the rows of each class
    #[arg(long, requires = "coverage")]
    per_class: bool,
    /// Abstain, so that at most this share of the answered rows are wrong
    #[arg(long, value_name = "SHARE", value_parser = chance, conflicts_with = "threshold")]
    max_error: Option<f64>,
    /// The greatest chance that --max-error is passed [default: 0.05]
    #[arg(long, value_parser = chance, requires = "max_error")]
    delta: Option<f64>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (subject, options) = (&arguments.subject, arguments.dialect.options());
    let mut model = subject.load(&arguments.machine)?;
    arguments.decision.apply(&mut model)?;
    let questions = arguments.questions(&model)?;
    let answerer = model.fitted().answerer(&questions).map_err(with_flags)?;
    let kept = input::column_names(
        &arguments.keep,
        model.schema().map_or(&[], |schema| schema.names()),
    );
    let layout = Layout {
        classes: model.classes(),
        kept: &kept,
        has_file: model.image_shape().is_some(),
        has_fold: false,
        abstains: questions.max_error.is_some(),
        has_coverage: questions.coverage.is_some(),
        has_probabilities: arguments.proba,
        reasons: questions.reasons,
    };
    let header = layout.header();
    if let Some(path) = &arguments.form.out {
        let (class, line) = (
            model.classes().first().map_or("", String::as_str),
            header.join(",") + "\n",
        );
        subject.check_destination("--out", path, Kind::Predictions(class, &line))?;
    }
    announce(&model, &answerer, &questions);
    let sink = Sink::new(&arguments.form, header)?;
    chunks::for_each(&model, &subject.file, &options, sink, &|chunk, sink| {
        print(&model, &answerer, &layout, chunk, sink)
    })
}

impl Arguments {
    fn questions(&self, model: &Model) -> Result<Questions> {
        let Guarantees {
            coverage,
            per_class,
            max_error,
            delta,
        } = self.guarantees;
        for (is_given, flag) in [
            (self.proba, "probabilities for --proba"),
            (per_class, "classes for --per-class"),
        ] {
            ensure!(
                !is_given || !model.classes().is_empty(),
                "the model predicts a number, so there are no {flag}"
            );
        }
        ensure!(
            model.schema().is_some() || (self.keep.is_empty() && self.explain.is_none()),
            "the model reads images, which have no columns for --keep or --explain"
        );
        let columns = model.fitted().encoder().groups().len();
        ensure!(
            columns > 0 || self.explain.is_none(),
            "the model reads no column, so it has no reasons to give"
        );
        Ok(Questions {
            coverage,
            per_class,
            max_error,
            delta: delta.unwrap_or(Questions::default().delta),
            reasons: self.explain.map_or(0, |reasons| reasons.get().min(columns)),
        })
    }
}

/// States what is promised, and on what conditions.
fn announce(model: &Model, answerer: &Answerer, questions: &Questions) {
    let summary = model.fitted().summary();
    let Some(calibration) = summary.calibration else {
        return;
    };
    let rows = match &summary.group_column {
        Some(column) => format!(
            "rows of new groups of {column:?} from the source that calibrated it, each group counting once"
        ),
        None => "new rows from the source that calibrated it".to_owned(),
    };
    let condition = if summary.last_time.is_some() {
        ", if nothing drifts"
    } else {
        ""
    };
    if let Some(coverage) = questions.coverage {
        let answer = if model.classes().is_empty() {
            "interval"
        } else {
            "set"
        };
        let scope = if questions.per_class {
            ", within each class"
        } else {
            ""
        };
        note(format_args!(
            "On average{scope}, the {answer} holds the truth for at least {} of {rows}{condition}",
            short_percent(coverage)
        ));
    }
    if let Some((max_error, abstention)) = questions.max_error.zip(answerer.abstention()) {
        let errs = (calibration.tolerance).map_or("are wrong".to_owned(), |most| {
            format!("miss by more than {most:?}")
        });
        note(format_args!(
            "It answers about {} of {rows}. With {} confidence, at most {} of those answers {errs}{condition}",
            percent(abstention.answered),
            short_percent(1.0 - questions.delta),
            short_percent(max_error)
        ));
        if summary.threshold.is_some() {
            warn([
                "--max-error answers with the likeliest class, and not by the model's threshold",
            ]);
        }
    }
    warn(answerer.warnings());
}

fn print(
    model: &Model,
    answerer: &Answerer,
    layout: &Layout,
    chunk: Chunk,
    sink: &mut Sink,
) -> Result<()> {
    let kept = match model.schema().zip(chunk.table) {
        Some((schema, table)) if !layout.kept.is_empty() => schema.cells(table, layout.kept)?,
        _ => Vec::new(),
    };
    let mut found = model.named(answerer.answer(chunk.features, chunk.unknown)?);
    if let Some(table) = chunk.table {
        model.spell_reasons(table, &mut found.explanations)?;
    }
    sink.print(chunk.features.rows(), |row| {
        let (abstained, explanation) = (
            found.answered.get(row).map(|answered| !answered),
            found.explanations.get(row),
        );
        let prediction = match found.labels.get(row) {
            Some(label) => Prediction::Class(label),
            None => Prediction::Number(found.numbers[row]),
        };
        Row {
            kept: (!kept.is_empty()).then_some(Kept {
                names: layout.kept,
                columns: &kept,
                row,
            }),
            file: chunk.paths.get(row).map(|path| path.to_string_lossy()),
            fold: None,
            prediction: Some(prediction).filter(|_| abstained != Some(true)),
            abstained,
            set: found.sets.get(row).map(Vec::as_slice),
            interval: found.intervals.get(row).copied(),
            probabilities: layout.has_probabilities.then(|| Probabilities {
                classes: layout.classes,
                values: found.probabilities.row(row),
            }),
            score_of: explanation.and_then(|own| Some(&*layout.classes[own.class?])),
            explanation,
        }
    })
}
