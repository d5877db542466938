//! The chapters on one class's probability: what each threshold would do, and whether it can be believed.

use genboost_learn::words::{count, percent};
use genboost_learn::{CalibrationBin, Evaluation, OperatingPoint, Ranking};
use html_escape::encode_text;

use super::html::{FAINT, FIRST, SECOND, SIZE, chapter, panel, table};
use super::study::About;
use super::tables::{THRESHOLD_HEADER, threshold_rows};
use crate::chart::{Axis, Chart, Stroke};

const ALL: [f64; 2] = [0.0, 100.0];

pub(super) fn chapters(figures: &Evaluation, about: &About) -> String {
    let of_likeliest = || {
        let text = "Rows are grouped by the probability of their likeliest class. Below the line, the model is too sure.";
        panel(
            "Calibration",
            text,
            &calibration(&figures.calibration, "Right, %"),
        )
    };
    let Some(ranking) = figures.ranking.as_ref().or(about.other_ranking.as_ref()) else {
        return chapter("Its probabilities", "", &of_likeliest());
    };
    let class = &figures.classes[ranking.class];
    let mut text = format!(
        "A row is flagged as {:?} if its probability of that reaches a threshold. A lower threshold finds more \
         of these rows, and raises more false alarms.",
        class.label
    );
    if figures.ranking.is_none() {
        text += " This is the class that the model finds least often.";
    }
    let (name, share) = (
        encode_text(&class.label),
        class.rows as f64 / figures.rows as f64,
    );
    let marked = ranking.in_use.map_or(
        "",
        |_| r#" The <b class="second">dot</b> is the threshold in use."#,
    );
    let panels = [
        panel(
            "ROC curve",
            &format!(
                "Guessing would follow the dashed line. Nearer the top left is better.{marked}"
            ),
            &roc(ranking),
        ),
        panel(
            "Precision and recall curve",
            &format!(
                "Guessing would follow the dashed line. Nearer the top right is better.{marked}"
            ),
            &precision_recall(ranking, share),
        ),
        panel(
            "Thresholds",
            "Precision is the share of flagged rows that are of the class, and recall the share of the class that is flagged. \
             False alarms are the share of the other rows that are flagged.",
            &table(&THRESHOLD_HEADER, threshold_rows(ranking)),
        ),
        match figures.ranking {
            Some(_) => panel(
                "Calibration",
                &format!(
                    "Rows are grouped by their probability of “{name}”. On the dashed line, it can be taken at its word."
                ),
                &calibration(&ranking.calibration, "Share that are, %"),
            ),
            None => of_likeliest(),
        },
    ];
    chapter(
        &format!("Finding {:?}", class.label),
        &text,
        &panels.concat(),
    )
}

/// The curve of `place`, with a dot at the threshold in use.
fn draw(
    chart: &mut Chart,
    ranking: &Ranking,
    start: Option<(f64, f64)>,
    place: fn(&OperatingPoint) -> Option<(f64, f64)>,
) {
    let in_percent = |point: &OperatingPoint| place(point).map(|(x, y)| (100.0 * x, 100.0 * y));
    chart.line(
        FIRST,
        Stroke::Solid,
        start
            .into_iter()
            .chain(ranking.curve.iter().filter_map(in_percent)),
    );
    if let Some((point, at)) = ranking
        .in_use
        .and_then(|point| Some((point, in_percent(&point)?)))
    {
        chart.dot(SECOND, at, 5.0, &format!("Threshold {}", point.threshold));
    }
}

fn roc(ranking: &Ranking) -> String {
    let mut chart = Chart::new(
        Axis::linear("False alarms, %", ALL),
        Axis::linear("Recall, %", ALL),
        SIZE,
    );
    chart.line(FAINT, Stroke::Guide, ALL.map(|end| (end, end)));
    draw(&mut chart, ranking, Some((0.0, 0.0)), |point| {
        Some((point.false_alarm_rate, point.recall))
    });
    chart.inline()
}

/// The class has this `share` of the rows.
fn precision_recall(ranking: &Ranking, share: f64) -> String {
    let mut chart = Chart::new(
        Axis::linear("Recall, %", ALL),
        Axis::linear("Precision, %", ALL),
        SIZE,
    );
    chart.level(FAINT, Stroke::Guide, 100.0 * share);
    draw(&mut chart, ranking, None, |point| {
        Some((point.recall, point.precision?))
    });
    chart.inline()
}

fn calibration(bins: &[CalibrationBin], up: &str) -> String {
    let highest = bins
        .iter()
        .map(|bin| 100.0 * bin.confidence.max(bin.accuracy));
    let ends = [0.0, highest.fold(1.0, f64::max)];
    let mut chart = Chart::new(
        Axis::linear("Probability, %", ends),
        Axis::linear(up, ends),
        SIZE,
    );
    chart.line(FAINT, Stroke::Guide, ends.map(|end| (end, end)));
    let rows: usize = bins.iter().map(|bin| bin.rows).sum();
    for bin in bins {
        let radius = 2.5 + 8.0 * (bin.rows as f64 / rows as f64).sqrt();
        let (said, found) = (percent(bin.confidence), percent(bin.accuracy));
        let tip = format!("{}: {said} said, {found} found", count(bin.rows, "row"));
        chart.dot(
            FIRST,
            (100.0 * bin.confidence, 100.0 * bin.accuracy),
            radius,
            &tip,
        );
    }
    chart.inline()
}
