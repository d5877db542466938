//! The tables that both the page and the terminal show.

use std::cmp::Reverse;

use genboost_learn::words::percent;
use genboost_learn::{Evaluation, Figures, Measure, OperatingPoint, Ranking, Slice, Summary};

/// With more classes than this, the commonest mistakes are shown in place of the whole matrix.
pub const MOST_CLASSES_IN_MATRIX: usize = 30;
const MISTAKES_SHOWN: usize = 20;

/// A share, or a dash where there is none.
pub fn optional_percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), percent)
}

/// The two ends of an interval.
pub fn interval(measure: Measure, [low, high]: [f64; 2]) -> String {
    format!("{} to {}", measure.spell(low), measure.spell(high))
}

/// Sentences on which of the `classes` the measures of ranking are for, and on what time does to the intervals.
pub fn scope(figures: &Figures, classes: &[String], summary: &Summary) -> Vec<String> {
    let is_ranked = matches!(figures, Figures::Classes(all) if all.roc_auc.is_some());
    let of_time = summary.last_time.as_ref().map(|_| {
        "The intervals take no account of drift, and say nothing of later periods.".to_owned()
    });
    (is_ranked
        .then(|| ranked_class(classes, summary.positive))
        .into_iter())
    .chain(of_time)
    .collect()
}

/// The first of those.
pub fn ranked_class(classes: &[String], positive: Option<usize>) -> String {
    match positive.and_then(|class| classes.get(class)) {
        Some(class) => format!("ROC AUC and average precision are for {class:?}."),
        None => "ROC AUC and average precision are means over the classes.".to_owned(),
    }
}

/// The header of [`threshold_rows`].
pub const THRESHOLD_HEADER: [&str; 5] = [
    "Threshold",
    "Flagged",
    "Precision",
    "Recall",
    "False alarms",
];

/// What a few thresholds do, that in use among them.
pub fn threshold_rows(ranking: &Ranking) -> impl Iterator<Item = Vec<String>> {
    let is_in_use = |point: &OperatingPoint| {
        ranking
            .in_use
            .is_some_and(|own| own.threshold == point.threshold)
    };
    let others = ranking.thresholds.iter().filter(|point| !is_in_use(point));
    let mut points = Vec::from_iter(others.chain(&ranking.in_use));
    points.sort_by(|a, b| b.threshold.total_cmp(&a.threshold));
    points.into_iter().map(move |point| {
        let mark = if is_in_use(point) { " (in use)" } else { "" };
        let shares = [
            Some(point.flagged),
            point.precision,
            Some(point.recall),
            Some(point.false_alarm_rate),
        ];
        let cells = shares.map(optional_percent).into_iter();
        [format!("{:?}{mark}", point.threshold)]
            .into_iter()
            .chain(cells)
            .collect()
    })
}

/// The measure whose unit a slice's error has.
pub(super) fn error_measure(figures: &Figures) -> Measure {
    match figures {
        Figures::Classes(_) => Measure::Accuracy,
        Figures::Numbers(_) => Measure::Mae,
    }
}

/// The header of [`slice_cells`], with this `first` cell.
pub fn error_header<'a>(figures: &Figures, first: &'a str) -> [&'a str; 4] {
    let error = match figures {
        Figures::Classes(_) => "Wrong",
        Figures::Numbers(_) => "MAE",
    };
    [first, "Rows", error, "95% interval"]
}

/// One period or slice of the rows that have these `figures`.
pub fn slice_cells(figures: &Figures, name: String, slice: &Slice) -> Vec<String> {
    let measure = error_measure(figures);
    let range = slice
        .interval
        .map_or_else(|| "-".to_owned(), |ends| interval(measure, ends));
    vec![
        name,
        slice.rows.to_string(),
        measure.spell(slice.error),
        range,
    ]
}

/// The header of [`class_rows`].
pub const CLASS_HEADER: [&str; 5] = ["Class", "Rows", "Precision", "Recall", "F1"];

/// Each class's figures.
pub fn class_rows(figures: &Evaluation) -> impl Iterator<Item = Vec<String>> {
    figures.classes.iter().map(|class| {
        let shares = [class.precision, class.recall, class.f1].map(optional_percent);
        let cells = [class.label.clone(), class.rows.to_string()];
        cells.into_iter().chain(shares).collect()
    })
}

/// The header of [`mistake_rows`].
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
