//! The tables that both the page and the terminal show.

use std::cmp::Reverse;

use genboost::Evaluation;

use crate::output::optional_percent;

/// With more classes than this, the commonest mistakes are shown in place of the whole matrix.
pub const MOST_CLASSES_IN_MATRIX: usize = 30;
const MISTAKES_SHOWN: usize = 20;

pub const CLASS_HEADER: [&str; 5] = ["Class", "Rows", "Precision", "Recall", "F1"];

pub fn class_rows(figures: &Evaluation) -> impl Iterator<Item = Vec<String>> {
    figures.classes.iter().map(|class| {
        let shares = [class.precision, class.recall, class.f1].map(optional_percent);
        let cells = [class.label.clone(), class.rows.to_string()];
        cells.into_iter().chain(shares).collect()
    })
}

pub const MISTAKE_HEADER: [&str; 3] = ["True class", "Predicted", "Rows"];

/// The fullest cells off the confusion matrix's diagonal.
pub fn mistake_rows(figures: &Evaluation) -> impl Iterator<Item = Vec<String>> {
    let mut mistakes = Vec::new();
    for (truth, counts) in figures.confusion.iter().enumerate() {
        let cells = counts.iter().enumerate();
        let wrong = cells.filter(|&(predicted, &rows)| predicted != truth && rows > 0);
        mistakes.extend(wrong.map(|(predicted, &rows)| (Reverse(rows), truth, predicted)));
    }
    mistakes.sort_unstable();
    let label = |class: usize| figures.classes[class].label.clone();
    (mistakes.into_iter().take(MISTAKES_SHOWN))
        .map(move |(rows, truth, guess)| vec![label(truth), label(guess), rows.0.to_string()])
}
