//! The parts of the page for a model of classes.

use genboost::Evaluation;

use super::html::{Parts, header_row, row, section, table};
use super::plots;
use super::tables::{
    CLASS_HEADER, MISTAKE_HEADER, MOST_CLASSES_IN_MATRIX, class_rows, mistake_rows,
};
use crate::output::{count, percent};

pub(super) fn parts(figures: &Evaluation) -> Parts<'_> {
    Parts {
        rows: figures.rows,
        answers: format!("with {} classes", figures.classes.len()),
        warnings: &figures.discreet_warnings,
        headline: headline(figures),
        plots: plots::margins(figures) + &plots::calibration(figures),
        last_panel: section("Classes", "", &table(&CLASS_HEADER, class_rows(figures))),
        below: confusion(figures),
    }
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
