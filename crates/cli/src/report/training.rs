//! The learning curves.

use genboost_learn::words::number;
use genboost_learn::{RoundScore, Score};

use super::html::{FIRST, SECOND, SIZE, panel};
use crate::chart::{Axis, Chart, Stroke};

/// One plot for each part of the model, as their rounds are not alike.
pub(super) fn learning_curves(curve: &[RoundScore]) -> String {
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
    let title = format!("Learning curve: {family}");
    let about = format!(
        "{measure} during the fit, on the {} rows.",
        keys.join(" and ")
    );
    panel(&title, &about, &chart.inline())
}
