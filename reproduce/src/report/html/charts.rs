//! The two charts of a column: accuracy by round, and ours against the published figures.

use genboost::chart::{Axis, Chart, Stroke};

use crate::report::entry::Entry;
use crate::study::layout::LAYOUT;
use crate::study::run::Learner;

const SIZE: (f64, f64) = (400.0, 224.0);
const DOT_RADIUS: f64 = 3.5;

/// By a row's place among all rows, so that a method has one colour in every chart. All show on
/// both a light and a dark page.
const COLOURS: [&str; 11] = [
    "#8a8f98", "#b07c3a", "#e69f00", "#009e73", "#2f7fe0", "#cc79a7", "#d5450e", "#56b4e9",
    "#8e6bd8", "#8aab1a", "#1aa6a6",
];

fn colour(entry: &Entry) -> &'static str {
    let place = LAYOUT
        .method_names()
        .iter()
        .position(|row| *row == entry.method);
    COLOURS[place.unwrap_or(0) % COLOURS.len()]
}

/// Whether the entry's rounds are blocks or networks. Others are drawn as a level.
fn has_curve(entry: &Entry) -> bool {
    !matches!(
        LAYOUT.methods[entry.method].learner,
        Learner::XgBoost | Learner::Tuned
    )
}

/// The paper's figure at each round, where it gives one.
fn published_curve(entry: &Entry) -> Vec<(usize, f64)> {
    let point = |round: Option<usize>| Some((round?, entry.published(round)?.accuracy));
    entry.columns().into_iter().filter_map(point).collect()
}

/// The final fits, which end at the round that the hold-out chose.
pub fn by_round(entries: &[&Entry]) -> String {
    let curves = entries.iter().filter(|entry| has_curve(entry));
    let points: Vec<_> = curves
        .flat_map(|e| [e.curve(), published_curve(e)].concat())
        .collect();
    let levels = entries.iter().filter_map(|entry| entry.measured(None));
    let accuracies = (points.iter().map(|point| point.1)).chain(levels.map(|level| level.mean));
    let rounds = points.iter().map(|point| point.0 as f64).chain([1.0]);
    let x = Axis::whole("round (depth for end-to-end)", rounds);
    let mut chart = Chart::new(x, Axis::linear("", accuracies), SIZE);
    chart.title("Test accuracy by round, %");

    let place = |&(round, accuracy): &(usize, f64)| (round as f64, accuracy);
    for entry in entries {
        let (colour, method) = (colour(entry), entry.method);
        if !has_curve(entry) {
            if let Some(measured) = entry.measured(None) {
                chart.level(colour, Stroke::Dashed, measured.mean);
                chart.key(colour, Stroke::Dashed, method);
            }
            continue;
        }
        let (ours, papers) = (entry.curve(), published_curve(entry));
        chart.key(colour, Stroke::Solid, method);
        if !papers.is_empty() {
            chart.line(colour, Stroke::Dashed, papers.iter().map(place));
            chart.key(colour, Stroke::Dashed, "published");
        }
        chart.line(colour, Stroke::Solid, ours.iter().map(place));
        for point in &ours {
            let tip = format!("{method}, round {}: {:.2}", point.0, point.1);
            chart.dot(colour, place(point), DOT_RADIUS, &tip);
        }
    }
    chart.inline()
}

pub fn against_published(entries: &[&Entry]) -> String {
    let rows: Vec<_> = (entries.iter())
        .filter_map(|entry| Some((entry, entry.measured(None)?, entry.published(None))))
        .collect();
    let values = rows.iter().flat_map(|(_, ours, paper)| {
        let published = paper.map_or(ours.mean, |paper| paper.accuracy);
        [ours.interval.0, ours.interval.1, published]
    });
    let methods = Axis::categories(rows.iter().map(|(entry, _, _)| entry.method));
    let mut chart = Chart::new(Axis::linear("test accuracy, %", values), methods, SIZE);
    let compared = rows.iter().any(|(_, _, paper)| paper.is_some());
    let against = if compared {
        ", and published (◇)"
    } else {
        ""
    };
    chart.title(&format!("Ours (●) with its 95% test-set interval{against}"));

    for (index, (entry, ours, paper)) in rows.iter().enumerate() {
        let (y, (low, high)) = (index as f64, ours.interval);
        if let Some(paper) = paper {
            let tip = format!("published: {:.2}", paper.accuracy);
            chart.diamond((paper.accuracy, y), &tip);
        }
        chart.line(colour(entry), Stroke::Solid, [(low, y), (high, y)]);
        let tip = format!(
            "ours: {:.2} [{low:.2}, {high:.2}] {}",
            ours.mean,
            entry.marks()
        );
        chart.dot(colour(entry), (ours.mean, y), DOT_RADIUS, &tip);
    }
    chart.inline()
}
