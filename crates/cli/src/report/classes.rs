//! The panels on which classes are taken for which.

use genboost_learn::Evaluation;
use genboost_learn::words::count;

use super::html::{FIRST, SECOND, SIZE, header_row, panel, row, table};
use super::tables::{
    CLASS_HEADER, MISTAKE_HEADER, MOST_CLASSES_IN_MATRIX, class_rows, mistake_rows,
};
use crate::chart::{Axis, Chart};

/// A larger matrix takes the page's whole width.
const CLASSES_IN_PANEL: usize = 8;

pub(super) fn panels(figures: &Evaluation) -> String {
    let about = "Precision is the share of its answers of a class that are right. Recall is the share of \
                 the class's rows that it finds. F1 joins the two.";
    let classes = panel(
        "Precision and recall",
        about,
        &table(&CLASS_HEADER, class_rows(figures)),
    );
    match figures.classes.len() > CLASSES_IN_PANEL {
        true => format!(r#"{classes}<div class="wide">{}</div>"#, confusion(figures)),
        false => classes + &confusion(figures),
    }
}

fn confusion(figures: &Evaluation) -> String {
    if figures.classes.len() > MOST_CLASSES_IN_MATRIX {
        let mistakes = table(&MISTAKE_HEADER, mistake_rows(figures));
        return panel("The commonest mistakes", "", &mistakes);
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
    panel(
        "Confusion matrix",
        "The true class runs down, and the predicted class across.",
        &format!(
            r#"<div class="scroll"><table class="confusion">{header}<tbody>{rows}</tbody></table></div>"#
        ),
    )
}

pub(super) fn margins(figures: &Evaluation) -> String {
    let bins = figures.margins.len();
    let fullest = figures.margins.iter().copied().max().unwrap_or(1);
    let mut chart = Chart::new(
        Axis::linear("Margin", [-1.0, 1.0]),
        Axis::whole("Rows", [0.0, fullest as f64]),
        SIZE,
    );
    let edge = |bin: usize| 2.0 * bin as f64 / bins as f64 - 1.0;
    for (bin, &rows) in figures
        .margins
        .iter()
        .enumerate()
        .filter(|(_, rows)| **rows > 0)
    {
        let colour = if bin < bins / 2 { SECOND } else { FIRST };
        let (low, high) = (edge(bin), edge(bin + 1));
        let tip = format!("{} from {low:.1} to {high:.1}", count(rows, "row"));
        chart.bar(colour, low..=high, rows as f64, &tip);
    }
    let about = r#"The probability of the true class less the highest other. Below 0 the likeliest class is <b class="second">wrong</b>, and above it <b class="first">right</b>."#;
    panel("Margins", about, &chart.inline())
}
