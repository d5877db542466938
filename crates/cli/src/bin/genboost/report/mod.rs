//! The page that `evaluate --report` writes. It has no script, and loads nothing.

mod classes;
mod html;
mod numbers;
mod plots;
pub mod tables;

use std::path::Path;

use genboost::learn::words::number;
use genboost::{Evaluation, Importance, Model, NumberEvaluation};
use html_escape::encode_text;
use serde::Serialize;

use self::html::{header_row, row, section};
use crate::input::{self, Subject};
use crate::output::count;

const COLUMNS_SHOWN: usize = 20;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Figures {
    Classes(Evaluation),
    Numbers(NumberEvaluation),
}

pub fn page(
    subject: &Subject,
    model: &Model,
    figures: &Figures,
    importance: &Importance,
) -> String {
    let parts = match figures {
        Figures::Classes(figures) => classes::parts(figures),
        Figures::Numbers(figures) => numbers::parts(figures),
    };
    // The page may be passed on, so it leaves out the folders.
    let short = |path: &Path| input::name(path.file_name().map_or(path, Path::new));
    let title = format!("{} on {}", short(&subject.model), short(&subject.file));
    let title = encode_text(&title);
    let summary = model.fitted().summary();
    let about = format!(
        "Scored on {}. Trained by genboost's {} recipe on {}, {}.",
        count(parts.rows, "row"),
        summary.options.recipe,
        count(summary.rows, "row"),
        parts.answers,
    );
    let warnings = parts.warnings.iter().map(encode_text);
    let warnings: String = warnings
        .map(|text| format!(r#"<p class="warning">Warning: {text}</p>"#))
        .collect();
    let panels = [
        plots::learning_curves(model.fitted().curve()),
        parts.plots,
        importance_section(importance),
        parts.last_panel,
    ];
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{}</style>
</head>
<body>
<h1>{title}</h1>
<p>{about}</p>
{warnings}
<div class="figures">{}</div>
<div class="panels">{}</div>
{}
</body>
</html>
"#,
        include_str!("style.css"),
        parts.headline,
        panels.concat(),
        parts.below,
    )
}

fn importance_section(importance: &Importance) -> String {
    let Some(top) = importance.columns.first() else {
        return String::new();
    };
    let rows = importance.columns.iter().take(COLUMNS_SHOWN).map(|column| {
        let (rise, fall) = (column.loss_rise(), 100.0 * column.accuracy_fall);
        let (longest, cells) = match column.rmse_rise {
            Some(_) => (f64::MIN_POSITIVE, format!("<td>{}</td>", number(rise))),
            None => (
                1e-4,
                format!("<td>{:+.2}</td><td>{rise:+.4}</td>", 0.0 - fall),
            ),
        };
        let length = 100.0 * rise.max(0.0) / top.loss_rise().max(longest);
        let bar = format!(r#"<span style="width:{length:.1}%"></span>"#);
        row(&column.name, &format!("{cells}<td>{bar}</td>"))
    });
    let header = match top.rmse_rise {
        Some(_) => header_row(["Column", "Rise of the RMSE", ""]),
        None => header_row(["Column", "Accuracy, points", "Log loss", ""]),
    };
    let rows = String::from_iter(rows);
    let mut about = format!(
        "What changes when one column is shuffled, on {}. Columns that can stand in for each \
         other hide their importance.",
        count(importance.rows, "row")
    );
    if importance.columns.len() > COLUMNS_SHOWN {
        about += &format!(
            " The first {COLUMNS_SHOWN} of {}.",
            importance.columns.len()
        );
    }
    let body = format!(r#"<table class="importance">{header}<tbody>{rows}</tbody></table>"#);
    section("Permutation importance", &about, &body)
}
