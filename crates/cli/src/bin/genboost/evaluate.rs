//! `genboost evaluate`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use genboost::learn::words::number;
use genboost::{Evaluation, Importance, Misses, Model, NumberEvaluation};
use serde::Serialize;

use crate::destination::{Draft, Kind};
use crate::input::{self, Dialect, Machine, Subject};
use crate::output::{self, columns, count, note, percent, r_squared, warn};
use crate::report::tables::{
    CLASS_HEADER, MISTAKE_HEADER, MOST_CLASSES_IN_MATRIX, class_rows, mistake_rows,
};
use crate::report::{self, Figures};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Also write one self-contained page, with plots and each column's importance
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    dialect: Dialect,
}

#[derive(Serialize)]
struct Output {
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    importance: Option<Importance>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let subject = &arguments.subject;
    if let Some(path) = &arguments.report {
        subject.check_destination("--report", path, Kind::Report)?;
    }
    let model = subject.load(&arguments.machine)?;
    let data = subject.read(&model, &arguments.dialect)?;
    let figures = match model.classes().is_empty() {
        true => model.evaluate_numbers(&data).map(Figures::Numbers),
        false => model.evaluate(&data).map(Figures::Classes),
    };
    let figures = figures.with_context(|| input::name(&subject.file))?;
    let (Figures::Classes(Evaluation {
        training_rows,
        warnings,
        ..
    })
    | Figures::Numbers(NumberEvaluation {
        training_rows,
        warnings,
        ..
    })) = &figures;
    if training_rows.is_none() {
        let rows = Model::rows_path(&subject.model);
        note(format_args!(
            "Could not check for leaks without the model's own {}",
            rows.display()
        ));
    }
    warn(warnings);

    let mut importance = None;
    if let Some(path) = &arguments.report {
        let importance = importance.insert(model.importance(&data)?);
        let page = report::page(subject, &model, &figures, importance);
        let mut draft = Draft::new(path)?;
        draft.write(page.as_bytes())?;
        draft.finish()?;
        note(format_args!("Wrote {}", path.display()));
    }
    let all = Output {
        figures,
        importance,
    };
    output::result(arguments.json, &all, || match &all.figures {
        Figures::Classes(figures) => text(figures),
        Figures::Numbers(figures) => text_of_numbers(&figures.misses),
    })
}

fn text_of_numbers(misses: &Misses) -> String {
    format!(
        "RMSE      {} (on {})\n\
         MAE       {}\n\
         R²        {}\n\
         Baseline  RMSE {}, MAE {} (always answering the mean, {})",
        number(misses.rmse),
        count(misses.rows, "row"),
        number(misses.mae),
        r_squared(misses.r_squared),
        number(misses.baseline_rmse),
        number(misses.baseline_mae),
        number(misses.mean),
    )
}

fn text(figures: &Evaluation) -> String {
    let [low, high] = figures.accuracy_interval.map(percent);
    format!(
        "Accuracy           {} (95% interval {low} to {high}; {} in {})\n\
         Baseline           {} (always answering the commonest class, {:?})\n\
         Log loss           {:.4}\n\
         Calibration error  {}\n\n{}\n{}",
        percent(figures.accuracy),
        count(figures.errors, "error"),
        count(figures.rows, "row"),
        percent(figures.baseline.accuracy),
        figures.classes[figures.baseline.class].label,
        figures.log_loss,
        percent(figures.calibration_error),
        columns(&CLASS_HEADER, class_rows(figures)),
        confusion(figures),
    )
}

fn confusion(figures: &Evaluation) -> String {
    if figures.classes.len() > MOST_CLASSES_IN_MATRIX {
        let mistakes = columns(&MISTAKE_HEADER, mistake_rows(figures));
        return format!("The commonest mistakes (--json has the confusion matrix)\n{mistakes}");
    }
    let labels = figures.classes.iter().map(|class| class.label.as_str());
    let header = Vec::from_iter([""].into_iter().chain(labels.clone()));
    let rows = labels.zip(&figures.confusion).map(|(label, counts)| {
        let counts = counts.iter().map(usize::to_string);
        [label.to_owned()].into_iter().chain(counts).collect()
    });
    let matrix = columns(&header, rows);
    format!("Confusion matrix: the true class down, the predicted class across\n{matrix}")
}
