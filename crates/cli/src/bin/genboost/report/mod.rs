//! The page that `evaluate --report` writes. It has no script, and loads nothing.

mod html;
mod plots;
pub mod tables;

use std::path::Path;

use genboost::{Evaluation, Importance, Model};
use html_escape::encode_text;

use self::html::{header_row, row, section, table};
use self::tables::{
    CLASS_HEADER, MISTAKE_HEADER, MOST_CLASSES_IN_MATRIX, class_rows, mistake_rows,
};
use crate::input::{self, Subject};
use crate::output::{count, percent};

const COLUMNS_SHOWN: usize = 20;

pub fn page(
    subject: &Subject,
    model: &Model,
    figures: &Evaluation,
    importance: &Importance,
) -> String {
    // The page may be passed on, so it leaves out the folders.
    let short = |path: &Path| input::name(path.file_name().map_or(path, Path::new));
    let title = format!("{} on {}", short(&subject.model), short(&subject.file));
    let title = encode_text(&title);
    let summary = model.fitted().summary();
    let about = format!(
        "Scored on {}. Trained by genboost's {} recipe on {}, with {} classes.",
        count(figures.rows, "row"),
        summary.options.recipe,
        count(summary.rows, "row"),
        figures.classes.len(),
    );
    let warnings = figures.discreet_warnings.iter().map(encode_text);
    let warnings: String = warnings
        .map(|text| format!(r#"<p class="warning">Warning: {text}</p>"#))
        .collect();
    let panels = [
        plots::learning_curves(model.fitted().curve()),
        plots::margins(figures),
        plots::calibration(figures),
        importance_section(importance),
        section("Classes", "", &table(&CLASS_HEADER, class_rows(figures))),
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
        headline(figures),
        panels.concat(),
        confusion(figures),
    )
}

fn headline(figures: &Evaluation) -> String {
    let [low, high] = figures.accuracy_interval.map(percent);
    format!(
        "<div>Accuracy<b>{}</b>95% interval: {low} to {high}</div>\
         <div>Baseline<b>{}</b>always the commonest class</div>\
         <div>Errors<b>{}</b>in {}</div>\
         <div>Log loss<b>{:.4}</b>lower is better</div>\
         <div>Calibration error<b>{}</b>confidence against accuracy</div>",
        percent(figures.accuracy),
        percent(figures.baseline.accuracy),
        figures.errors,
        count(figures.rows, "row"),
        figures.log_loss,
        percent(figures.calibration_error),
    )
}

fn importance_section(importance: &Importance) -> String {
    let Some(top) = importance.columns.first() else {
        return String::new();
    };
    let rows = importance.columns.iter().take(COLUMNS_SHOWN).map(|column| {
        let (rise, fall) = (column.log_loss_rise, 100.0 * column.accuracy_fall);
        let length = 100.0 * rise.max(0.0) / top.log_loss_rise.max(1e-4);
        let bar = format!(r#"<span style="width:{length:.1}%"></span>"#);
        let cells = format!(
            "<td>{:+.2}</td><td>{rise:+.4}</td><td>{bar}</td>",
            0.0 - fall
        );
        row(&column.name, &cells)
    });
    let header = header_row(["Column", "Accuracy, points", "Log loss", ""]);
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

fn confusion(figures: &Evaluation) -> String {
    if figures.classes.len() > MOST_CLASSES_IN_MATRIX {
        let mistakes = table(&MISTAKE_HEADER, mistake_rows(figures));
        return section("The commonest mistakes", "", &mistakes);
    }
    let labels = figures.classes.iter().map(|class| class.label.as_str());
    let header = header_row([""].into_iter().chain(labels));
    let mut rows = String::new();
    for (truth, (class, counts)) in figures.classes.iter().zip(&figures.confusion).enumerate() {
        let cell = |(predicted, &rows): (usize, &usize)| {
            let style = if predicted == truth { "right" } else { "wrong" };
            // The root lets a rare mistake show.
            let share = 60.0 * (rows as f64 / class.rows.max(1) as f64).sqrt();
            let rows = if rows == 0 {
                "·".to_owned()
            } else {
                rows.to_string()
            };
            format!(r#"<td class="{style}" style="--share:{share:.0}%">{rows}</td>"#)
        };
        rows += &row(
            &class.label,
            &String::from_iter(counts.iter().enumerate().map(cell)),
        );
    }
    section(
        "Confusion matrix",
        "The true class runs down, and the predicted class across.",
        &format!(
            r#"<div class="scroll"><table class="confusion">{header}<tbody>{rows}</tbody></table></div>"#
        ),
    )
}
