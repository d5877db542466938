//! A model's figures as text, and its report as a file.

use std::path::Path;

use anyhow::Result;

use super::destination::write_whole;
use super::input;
use super::output::{columns, count, note, optional_percent, percent};
use crate::learn::words::number;
use crate::report::Report;
use crate::report::tables::{
    CLASS_HEADER, MISTAKE_HEADER, MOST_CLASSES_IN_MATRIX, THRESHOLD_HEADER, class_rows,
    error_header, interval, mistake_rows, scope, slice_cells, threshold_rows,
};
use crate::{Evaluation, Figures, Model};

/// Each measure beside its baseline, and any periods.
pub fn headline(model: &Model, figures: &Figures) -> String {
    let rows = figures.measures().into_iter().map(|(measure, figure)| {
        let range =
            (figure.interval).map_or_else(|| "-".to_owned(), |ends| interval(measure, ends));
        vec![
            measure.name().to_owned(),
            measure.spell(figure.value),
            range,
            measure.spell(figure.baseline),
        ]
    });
    let mut text = columns(&["", "Model", "95% interval", "Baseline"], rows);
    let rows = match figures.groups() {
        Some(groups) => format!(
            "{}, in {}",
            count(figures.rows(), "row"),
            count(groups, "group")
        ),
        None => count(figures.rows(), "row"),
    };
    text += &match figures {
        Figures::Classes(all) => format!(
            "{} in {rows}. The baseline answers the commonest class, {:?}, with the classes' shares as its probabilities.\n",
            count(all.errors, "error"),
            all.classes[all.baseline.class].label
        ),
        Figures::Numbers(all) => format!(
            "On {rows}. The baseline answers the mean, {}.\n",
            number(all.misses.mean)
        ),
    };
    text.extend(
        scope(figures, model.classes(), &model.fitted().summary())
            .into_iter()
            .map(|scope| scope + "\n"),
    );
    if let (Figures::Classes(all), Some(threshold)) = (figures, model.fitted().threshold()) {
        let class = &all.classes[threshold.class];
        let [precision, recall] = [class.precision, class.recall].map(optional_percent);
        text += &format!(
            "At the threshold {}, {:?} has recall {recall} and precision {precision}.\n",
            threshold.value, class.label
        );
    }
    if let Some(first) = figures.periods().first() {
        let periods = (figures.periods().iter())
            .map(|period| slice_cells(figures, period.values.clone(), period));
        text += &format!(
            "\n{}",
            columns(&error_header(figures, &first.column), periods)
        );
    }
    text
}

/// What follows the headline for classes.
pub fn details(figures: &Evaluation) -> String {
    let classes = columns(&CLASS_HEADER, class_rows(figures));
    let mut text = format!(
        "Calibration error {}\n\n{classes}\n{}",
        percent(figures.calibration_error),
        confusion(figures)
    );
    if let Some(ranking) = &figures.ranking {
        let (class, table) = (
            &figures.classes[ranking.class].label,
            columns(&THRESHOLD_HEADER, threshold_rows(ranking)),
        );
        text += &format!("\nFlagging rows as {class:?}\n{table}");
    }
    text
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

/// Writes the page on the `model` of this path, and on some `rows` of a `file`.
pub fn write_report(
    report: &Report,
    path: &Path,
    model: &Path,
    rows: &str,
    file: &Path,
) -> Result<()> {
    // The page may be passed on, so it leaves out the folders.
    let short = |path: &Path| input::name(path.file_name().map_or(path, Path::new));
    let page = report.html(&format!("{}, on {rows} {}", short(model), short(file)));
    write_whole(path, page.as_bytes())?;
    note(format_args!("Wrote {}", path.display()));
    Ok(())
}
