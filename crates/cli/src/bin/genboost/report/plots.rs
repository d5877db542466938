//! The report's plots.

use genboost::Evaluation;
use genboost::chart::{Axis, Chart, Stroke};
use genboost::learn::words::number;
use genboost::learn::{RoundScore, Score};
use html_escape::encode_text;

use super::html::section;
use crate::output::{count, percent};

pub const SIZE: (f64, f64) = (390.0, 240.0);
/// The style sheet's colours.
pub const FIRST: &str = "var(--first)";
pub const SECOND: &str = "var(--second)";
pub const FAINT: &str = "var(--faint)";

/// One plot for each part of the model, as their rounds are not alike.
pub fn learning_curves(curve: &[RoundScore]) -> String {
    let mut families: Vec<&str> = Vec::new();
    for round in curve {
        if !families.contains(&round.family.as_str()) {
            families.push(&round.family);
        }
    }
    let plot = |family: &str| {
        let own = curve.iter().filter(|round| round.family == family);
        // A refit on all rows repeats the rounds, and has no validation score.
        let refit = own.clone().all(|round| round.refit);
        let rounds = Vec::from_iter(own.filter(|round| round.refit == refit));
        learning_curve(family, &rounds)
    };
    families.into_iter().map(plot).collect()
}

fn learning_curve(family: &str, rounds: &[&RoundScore]) -> String {
    let has_accuracy = rounds.iter().all(|round| !round.train.accuracy.is_nan());
    let point = |round: &RoundScore, score: Score| {
        let height = if has_accuracy {
            100.0 * score.accuracy
        } else {
            score.loss
        };
        (round.round as f64, height)
    };
    let train = Vec::from_iter(rounds.iter().map(|round| point(round, round.train)));
    let validation = Vec::from_iter(rounds.iter().filter_map(|r| Some(point(r, r.validation?))));

    let heights = train.iter().chain(&validation).map(|&(_, y)| y);
    let (low, high) = (
        heights.clone().fold(100.0, f64::min),
        heights.fold(0.0, f64::max),
    );
    let last = train.iter().map(|&(x, _)| x).fold(2.0, f64::max);
    let (measure, up) = match has_accuracy {
        true => (
            "Accuracy",
            Axis::linear("Accuracy, %", [low.min(high - 1.0).max(0.0), high]),
        ),
        false => (
            "Half the squared error of the standardised target",
            Axis::logarithmic("Loss", [low, high]),
        ),
    };
    let mut chart = Chart::new(Axis::whole("Round", [1.0, last]), up, SIZE);
    let mut keys = Vec::new();
    for (colour, name, points) in [
        (FIRST, "training", train),
        (SECOND, "validation", validation),
    ] {
        if !points.is_empty() {
            keys.push(format!(r#"<b style="color:{colour}">{name}</b>"#));
        }
        chart.line(colour, Stroke::Solid, points.iter().copied());
        for (x, y) in points {
            let height = if has_accuracy {
                format!("{y:.2}%")
            } else {
                number(y)
            };
            chart.dot(colour, (x, y), 3.0, &format!("Round {x}, {name}: {height}"));
        }
    }
    let title = format!("Learning curve: {}", encode_text(family));
    let about = format!(
        "{measure} during the fit, on the {} rows.",
        keys.join(" and ")
    );
    section(&title, &about, &chart.inline())
}

pub fn margins(figures: &Evaluation) -> String {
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
    let about = r#"The probability of the true class less the highest other. Below 0 a row is <b class="second">wrong</b>, and above it <b class="first">right</b>."#;
    section("Margins", about, &chart.inline())
}

pub fn calibration(figures: &Evaluation) -> String {
    let mut chart = Chart::new(
        Axis::linear("Confidence, %", [0.0, 100.0]),
        Axis::linear("Accuracy, %", [0.0, 100.0]),
        SIZE,
    );
    chart.line(FAINT, Stroke::Guide, [(0.0, 0.0), (100.0, 100.0)]);
    for bin in &figures.calibration {
        let radius = 2.5 + 8.0 * (bin.rows as f64 / figures.rows as f64).sqrt();
        let (confidence, accuracy) = (percent(bin.confidence), percent(bin.accuracy));
        let tip = format!(
            "{}: {confidence} sure, {accuracy} right",
            count(bin.rows, "row")
        );
        chart.dot(
            FIRST,
            (100.0 * bin.confidence, 100.0 * bin.accuracy),
            radius,
            &tip,
        );
    }
    let about = "Rows grouped by the probability of their prediction; a larger dot holds more. \
                 Below the line, the model is too sure.";
    section("Calibration", about, &chart.inline())
}
