//! The two charts of a column: accuracy by round, and ours against the published figures.

use super::canvas::{Axis, Canvas, Point};
use crate::report::entry::Entry;
use crate::study::layout::LAYOUT;
use crate::study::run::Learner;

const SIZE: Point = (580.0, 300.0);
const TOP: f64 = 34.0;
const BOTTOM: f64 = 258.0;
const LEGEND_STEP: f64 = 20.0;

/// By a row's place in its table, so that a method has one colour in every chart. All show on
/// both a light and a dark page.
const COLOURS: [&str; 10] = [
    "#8a8f98", "#b07c3a", "#e69f00", "#009e73", "#2f7fe0", "#cc79a7", "#d5450e", "#56b4e9",
    "#8e6bd8", "#8aab1a",
];

fn colour(entry: &Entry) -> &'static str {
    let place = entry.table.rows().position(|row| row == entry.method);
    let short_table = if entry.table.beyond.is_empty() { 2 } else { 0 };
    COLOURS[(place.unwrap_or(0) + short_table) % COLOURS.len()]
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
    let (left, right) = (44.0, 440.0);
    let curves = entries.iter().filter(|entry| has_curve(entry));
    let points: Vec<_> = curves
        .flat_map(|e| [e.curve(), published_curve(e)].concat())
        .collect();
    let levels = entries.iter().filter_map(|entry| entry.measured(None));
    let accuracies = (points.iter().map(|point| point.1)).chain(levels.map(|level| level.mean));
    let rounds = points.iter().map(|point| point.0 as f64).chain([1.0]);
    let x = Axis::covering(rounds, 1.0, (left, right));
    let y = Axis::covering(accuracies, 0.1, (BOTTOM, TOP));

    let mut canvas = Canvas::default();
    canvas.text((0.0, 10.0), "start", "Test accuracy by round, %");
    for (place, label) in y.ticks() {
        canvas.rule((left, place), (right, place));
        canvas.text((left - 8.0, place), "end", &label);
    }
    for (place, label) in x.ticks() {
        canvas.text((place, BOTTOM + 14.0), "middle", &label);
    }
    canvas.text(
        ((left + right) / 2.0, BOTTOM + 32.0),
        "middle",
        "round (depth for end-to-end)",
    );

    let place = |&(round, accuracy): &(usize, f64)| (x.at(round as f64), y.at(accuracy));
    let mut legend = Vec::new();
    for entry in entries {
        let (colour, method) = (colour(entry), entry.method);
        legend.push((method, colour, !has_curve(entry)));
        if !has_curve(entry) {
            let level = y.at(entry.measured(None).map_or(0.0, |measured| measured.mean));
            canvas.line(&[(left, level), (right, level)], colour, true);
            continue;
        }
        let (ours, papers) = (entry.curve(), published_curve(entry));
        if !papers.is_empty() {
            canvas.line(&papers.iter().map(place).collect::<Vec<_>>(), colour, true);
            legend.push(("published", colour, true));
        }
        canvas.line(&ours.iter().map(place).collect::<Vec<_>>(), colour, false);
        for point in &ours {
            let hint = format!("{method}, round {}: {:.2}", point.0, point.1);
            canvas.dot(place(point), colour, &hint);
        }
    }
    for (index, (name, colour, dashed)) in legend.into_iter().enumerate() {
        let level = TOP + LEGEND_STEP * index as f64;
        canvas.line(
            &[(right + 14.0, level), (right + 37.0, level)],
            colour,
            dashed,
        );
        canvas.text((right + 42.0, level), "start", name);
    }
    canvas.finish(SIZE, "Test accuracy by round")
}

pub fn against_published(entries: &[&Entry]) -> String {
    let (left, right) = (110.0, 560.0);
    let rows: Vec<_> = (entries.iter())
        .filter_map(|entry| Some((entry, entry.measured(None)?, entry.published(None))))
        .collect();
    let values = rows.iter().flat_map(|(_, ours, paper)| {
        let published = paper.map_or(ours.mean, |paper| paper.accuracy);
        [ours.interval.0, ours.interval.1, published]
    });
    let x = Axis::covering(values, 0.1, (left, right));

    let mut canvas = Canvas::default();
    let compared = rows.iter().any(|(_, _, paper)| paper.is_some());
    let title = "Ours (●) with its 95% test-set interval";
    let against = if compared {
        ", and published (◇)"
    } else {
        ""
    };
    canvas.text((0.0, 10.0), "start", &format!("{title}{against}"));
    for (place, label) in x.ticks() {
        canvas.rule((place, TOP), (place, BOTTOM));
        canvas.text((place, BOTTOM + 14.0), "middle", &label);
    }
    canvas.text(
        ((left + right) / 2.0, BOTTOM + 32.0),
        "middle",
        "test accuracy, %",
    );
    for (index, (entry, ours, paper)) in rows.iter().enumerate() {
        let y = TOP + (BOTTOM - TOP) * (index as f64 + 0.5) / rows.len() as f64;
        let (low, high) = ours.interval;
        canvas.text((left - 12.0, y), "end", entry.method);
        if let Some(paper) = paper {
            let hint = format!("published: {:.2}", paper.accuracy);
            canvas.diamond((x.at(paper.accuracy), y), &hint);
        }
        canvas.line(&[(x.at(low), y), (x.at(high), y)], colour(entry), false);
        let hint = format!("ours: {:.2} [{low:.2}, {high:.2}]", ours.mean);
        canvas.dot((x.at(ours.mean), y), colour(entry), &hint);
    }
    canvas.finish(SIZE, "Our test accuracy against the published one")
}
