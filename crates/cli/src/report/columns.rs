//! The chapters on columns: which matter, how the answer follows them, and where it errs.

use genboost_learn::words::{count, number, percent, rounded};
use genboost_learn::{Effect, EffectPoint, Figures, Importance, Kind, Slice};
use html_escape::encode_text;

use super::frame::Frame;
use super::html::{FIRST, SIZE, bar_table, chapter, panel};
use super::study::Report;
use super::tables::{error_header, error_measure, slice_cells};
use crate::chart::{Axis, Chart, Stroke};

const COLUMNS_SHOWN: usize = 15;

pub(super) fn chapters(report: &Report) -> String {
    let effects = "Each shows the average answer when that column is set to one value in every row, and the rest \
                   stay as they are. This describes the model, not cause and effect.";
    let errors = periods(&report.figures) + &slices(report);
    chapter("What it leans on", "", &importance(&report.importance))
        + &chapter(
            "How the leading columns move its answer",
            effects,
            &self::effects(report),
        )
        + &chapter("Where it errs", "", &errors)
}

fn importance(importance: &Importance) -> String {
    let Some(top) = importance.columns.first() else {
        return String::new();
    };
    let rows = importance.columns.iter().take(COLUMNS_SHOWN).map(|column| {
        let (name, rise) = (column.name.clone(), column.loss_rise());
        match column.rmse_rise {
            Some(_) => (
                vec![name, number(rise)],
                rise / top.loss_rise().max(f64::MIN_POSITIVE),
            ),
            None => {
                let points = format!("{:+.2}", 0.0 - 100.0 * column.accuracy_fall);
                (
                    vec![name, points, format!("{rise:+.4}")],
                    rise / top.loss_rise().max(1e-4),
                )
            }
        }
    });
    let header: &[&str] = match top.rmse_rise {
        Some(_) => &["Column", "Rise of the RMSE"],
        None => &["Column", "Accuracy, points", "Log loss"],
    };
    let mut about = format!(
        "What changes when one column is shuffled among {}. Columns that can stand in for each \
         other hide their importance.",
        count(importance.rows, "row")
    );
    if importance.columns.len() > COLUMNS_SHOWN {
        about += &format!(
            " The first {COLUMNS_SHOWN} of {}.",
            importance.columns.len()
        );
    }
    panel("Importance", &about, &bar_table(header, rows))
}

/// They share one scale, so that their sizes compare.
fn effects(report: &Report) -> String {
    let (classes, effects) = (&report.about.classes, &report.effects);
    let means = |effect: &Effect, output: usize| {
        Vec::from_iter(effect.points.iter().map(|point| point.means[output]))
    };
    let ends = |values: Vec<f64>| {
        [f64::min, f64::max].map(|end| values.iter().copied().reduce(end).unwrap_or(0.0))
    };
    // Without a class of interest, each shows the one that its column moves most.
    let output = |effect: &Effect| {
        let swing = |&class: &usize| {
            ends(means(effect, class))
                .into_iter()
                .fold(0.0, |low, high| high - low)
        };
        let moved = (0..classes.len()).max_by(|a, b| swing(a).total_cmp(&swing(b)));
        report.about.summary.positive.or(moved).unwrap_or(0)
    };
    let [low, high] = ends(
        effects
            .iter()
            .flat_map(|effect| means(effect, output(effect)))
            .collect(),
    );
    let one = |effect: &Effect| {
        let (output, is_number) = (output(effect), classes.is_empty());
        let spell = |point: &EffectPoint| match point.means[output] {
            mean if !is_number => percent(mean),
            // Five digits would not tell these apart.
            mean if mean.abs() > 100.0 * (high - low) && high > low => rounded(
                mean,
                3 + (mean.abs() / (high - low)).log10().ceil().min(14.0) as usize,
            )
            .to_string(),
            mean => number(mean),
        };
        let about = match classes.get(output) {
            Some(class) => format!("The probability of “{}”.", encode_text(class)),
            None => String::new(),
        };
        if effect.kind == Kind::Category {
            let origin = if is_number {
                low - (high - low) / 10.0
            } else {
                0.0
            };
            let row = |point: &EffectPoint| {
                let length = (point.means[output] - origin) / (high - origin);
                (vec![point.label.clone(), spell(point)], length)
            };
            let header = [
                "Category",
                if is_number {
                    "Prediction"
                } else {
                    "Probability"
                },
            ];
            return panel(
                &effect.column,
                &about,
                &bar_table(&header, effect.points.iter().map(row)),
            );
        }
        let first = &effect.points[0];
        let (title, origin) = match effect.kind {
            Kind::Date => (
                format!("Days after {}", first.label),
                first.value.unwrap_or(0.0),
            ),
            _ => ("Value".to_owned(), 0.0),
        };
        let value = |point: &EffectPoint| point.value.unwrap_or(0.0) - origin;
        let across = Frame::of(&title, effect.points.iter().map(value));
        let up = Frame::of("Prediction", [low, high].into_iter());
        let (axis, height): (_, &dyn Fn(f64) -> f64) = match is_number {
            true => (up.axis.clone(), &|mean| up.at(mean)),
            false => (
                Axis::linear("Probability, %", [0.0, 100.0 * high]),
                &|mean| 100.0 * mean,
            ),
        };
        let place = |point: &EffectPoint| (across.at(value(point)), height(point.means[output]));
        let mut chart = Chart::new(across.axis.clone(), axis, (SIZE.0, 0.7 * SIZE.1));
        chart.line(FIRST, Stroke::Solid, effect.points.iter().map(place));
        (effect.points.iter()).for_each(|point| chart.dot(FIRST, place(point), 2.5, &spell(point)));
        panel(&effect.column, &about, &chart.inline())
    };
    effects.iter().map(one).collect()
}

fn error_table(
    figures: &Figures,
    first: &str,
    slices: &[Slice],
    name: fn(&Slice) -> String,
) -> String {
    let highest = slices.iter().map(|slice| slice.error).fold(0.0, f64::max);
    let row = |slice: &Slice| {
        (
            slice_cells(figures, name(slice), slice),
            slice.error / highest,
        )
    };
    let table = bar_table(&error_header(figures, first), slices.iter().map(row));
    format!(r#"<div class="errors">{table}</div>"#)
}

fn periods(figures: &Figures) -> String {
    let Some(first) = figures.periods().first() else {
        return String::new();
    };
    let about = format!(
        "By “{}”. An error that grows is a sign of drift.",
        encode_text(&first.column)
    );
    panel(
        "Periods",
        &about,
        &error_table(figures, "Period", figures.periods(), |period| {
            period.values.clone()
        }),
    )
}

fn slices(
    Report {
        figures, slices, ..
    }: &Report,
) -> String {
    if slices.is_empty() {
        return String::new();
    }
    let overall = match figures {
        Figures::Classes(all) => 1.0 - all.accuracy,
        Figures::Numbers(all) => all.misses.mae,
    };
    let about = format!(
        "The parts of the rows whose error stands out most from that of all rows, {}. They are the worst of many, \
         so on other rows they will look better.",
        error_measure(figures).spell(overall)
    );
    let name = |slice: &Slice| format!("{}: {}", slice.column, slice.values);
    panel(
        "Slices",
        &about,
        &error_table(figures, "Rows with", slices, name),
    )
}
