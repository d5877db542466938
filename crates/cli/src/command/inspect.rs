//! `genboost inspect`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::input;
use super::output::{self, columns, count, optional_percent, percent, r_squared, warn};
use crate::Model;
use crate::learn::words::number;
use crate::learn::{Kind, Summary};

#[derive(Args)]
pub struct Arguments {
    /// A model from `genboost fit`
    model: PathBuf,
    /// Print it all as JSON, with each round's scores
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let model = input::load(&arguments.model)?;
    if model.needs_stripping() {
        warn([
            "this model comes from format 1, which kept hashes of rows and rare categories; `genboost strip` makes a copy to share",
        ]);
    }
    output::result(arguments.json, &figures(&model)?, || text(&model))
}

/// What `genboost inspect --json` prints.
pub fn figures(model: &Model) -> Result<Value> {
    let mut figures = output::value(&model.fitted().summary())?;
    figures["format"] = json!(model.format());
    figures["task"] = json!(if model.classes().is_empty() {
        "regress"
    } else {
        "classify"
    });
    figures["classes"] = json!(model.classes());
    figures["curve"] = json!(model.fitted().curve());
    if let Some(schema) = model.schema() {
        let sources = model.fitted().encoder().sources().into_iter();
        let columns = sources.map(|c| json!({ "name": c.name, "kind": c.kind.to_string() }));
        figures["target"] = json!(schema.target());
        figures["columns"] = columns.collect();
    }
    if let Some(shape) = model.image_shape() {
        figures["image"] = json!(shape);
    }
    Ok(figures)
}

fn text(model: &Model) -> String {
    let answers = match model.classes() {
        [] => "for a number".to_owned(),
        classes => format!("with {} classes: {}", classes.len(), classes.join(", ")),
    };
    let (format, training) = (model.format(), training(model));
    let mut text = format!("A genboost model in format {format}, {answers}\n\n{training}");
    if let Some(calibration) = model.fitted().summary().calibration {
        let rows = count(calibration.rows, "row");
        text += &format!("It is calibrated on {rows}, for sets, intervals and abstention.\n");
    }
    if let Some(schema) = model.schema() {
        let sources = model.fitted().encoder().sources().into_iter();
        let (sparse, others): (Vec<_>, Vec<_>) =
            sources.partition(|source| source.kind == Kind::Sparse);
        let rows = others
            .into_iter()
            .map(|source| vec![source.name, source.kind.to_string()]);
        let mut table = columns(&["Column", "Read as"], rows);
        if !sparse.is_empty() {
            table += &format!(
                "and {}, which --json lists",
                count(sparse.len(), "sparse column")
            );
        }
        text += &format!("\nIt predicts {:?} from:\n{table}", schema.target());
    }
    if let Some(shape) = model.image_shape() {
        let (width, height) = (shape.width, shape.height);
        let channels = count(shape.channels, "channel");
        text += &format!("\nIt reads images as {width} × {height} pixels of {channels}.");
    }
    text
}

/// How the model was trained, and its parts.
pub fn training(model: &Model) -> String {
    let summary = model.fitted().summary();
    let baseline = baseline(&summary, model.classes());
    let (options, rows) = (&summary.options, count(summary.rows, "row"));
    let mut text = format!("Trained on {rows} with the {} recipe", options.recipe);
    if options.recipe == crate::Recipe::Tuned && options.effort != crate::Effort::Normal {
        text += &format!(" at effort {}", options.effort);
    }
    let given = [
        ("method", options.method.map(|method| method.to_string())),
        (
            "update",
            options
                .update
                .map(|update| format!("{update:?}").to_lowercase()),
        ),
        ("width", options.width.map(|number| number.to_string())),
        ("rounds", options.rounds.map(|number| number.to_string())),
        ("epochs", options.epochs.map(|number| number.to_string())),
        (
            "batch size",
            options.batch_size.map(|number| number.to_string()),
        ),
        ("seed", Some(options.seed.to_string())),
    ];
    for (name, value) in given {
        text.extend(value.map(|value| format!(", {name} {value}")));
    }
    text += if summary.cut_short {
        ", and cut short.\n"
    } else {
        ".\n"
    };
    if summary.families.is_empty() {
        let answer = if model.classes().is_empty() {
            "mean"
        } else {
            "class frequencies"
        };
        return format!("{text}It predicts the {answer}, whatever the row.\n{baseline}")
            + &design(&summary, model.classes());
    }
    let header = [
        "Part",
        "Share",
        "Members",
        "Rounds",
        "Width",
        "Parameters",
        if summary.misses.is_empty() {
            "Validation"
        } else {
            "Validation loss"
        },
    ];
    let parts = summary.families.iter().map(|family| {
        vec![
            family.name.clone(),
            percent(family.share),
            family.members.to_string(),
            family.rounds.to_string(),
            (family.width).map_or_else(|| "-".to_owned(), |width| width.to_string()),
            family.parameters.to_string(),
            match family.validation {
                Some(score) if score.accuracy.is_nan() => number(score.loss),
                score => optional_percent(score.map(|score| score.accuracy)),
            },
        ]
    });
    text += &columns(&header, parts);
    if let Some(score) = summary.validation {
        let figures = match summary.misses.first() {
            Some(misses) => format!(
                "RMSE {}, MAE {}, R² {}",
                number(misses.rmse),
                number(misses.mae),
                r_squared(misses.r_squared)
            ),
            None => format!(
                "accuracy {}, log loss {:.4}",
                percent(score.accuracy),
                score.loss
            ),
        };
        let area = summary.roc_auc.map(|area| format!(", ROC AUC {area:.4}"));
        let (area, rows) = (
            area.unwrap_or_default(),
            count(summary.held_out_rows, "row"),
        );
        text += &format!("Validation {figures}{area}, on {rows} that also chose the rounds.\n");
    }
    text + &baseline + &design(&summary, model.classes())
}

/// Its groups, its times and its threshold, a line for each.
fn design(summary: &Summary, classes: &[String]) -> String {
    let lines = [
        (summary.group_column.as_ref())
            .map(|column| format!("No split parted a group of {column:?}.")),
        (summary.last_time.as_ref()).map(|last| {
            format!(
                "The rows follow each other in {:?}, up to {}.",
                last.column, last.text
            )
        }),
        summary.repeated_id.as_ref().map(|id| {
            format!(
                "Quick trees had {} on held-out rows, but {} on held-out groups of {:?}.",
                id.on_rows, id.on_groups, id.column
            )
        }),
        summary
            .threshold
            .map(|threshold| threshold.describe(classes)),
    ];
    lines
        .into_iter()
        .flatten()
        .map(|line| line + "\n")
        .collect()
}

fn baseline(summary: &Summary, classes: &[String]) -> String {
    let (figure, rows, answer) = match (&summary.baseline, summary.misses.first()) {
        (Some(baseline), _) => (
            percent(baseline.accuracy),
            baseline.rows,
            format!("the commonest class, {:?}", classes[baseline.class]),
        ),
        (None, Some(misses)) => (
            format!("RMSE {}", number(misses.baseline_rmse)),
            misses.rows,
            format!("the mean, {}", number(misses.mean)),
        ),
        (None, None) => return String::new(),
    };
    let rows = match summary.validation {
        Some(_) => "the same rows".to_owned(),
        None => format!("{rows} of the training rows"),
    };
    format!("Baseline {figure} on {rows}, by always answering {answer}.\n")
}
