//! The top of the page: what was predicted, how much better than the baseline, and any warning.

use genboost_learn::words::{count, list, number, percent};
use genboost_learn::{Evaluation, Figure, Figures, Measure, Misses};
use html_escape::encode_text;

use super::html::paragraph;
use super::study::{About, Report};
use super::tables::{interval, scope};

pub(super) fn lead(report: &Report) -> String {
    let (figures, about) = (&report.figures, &report.about);
    let rows = match figures.groups() {
        Some(groups) => format!(
            "{} in {}",
            count(figures.rows(), "row"),
            count(groups, "group")
        ),
        None => count(figures.rows(), "row"),
    };
    let sentences = match figures {
        Figures::Classes(figures) => of_classes(figures, about, &rows),
        Figures::Numbers(figures) => of_numbers(&figures.misses, &rows),
    };
    let mut html = format!(r#"<p class="lead">{}</p>"#, encode_text(&sentences));
    for warning in figures.discreet_warnings() {
        html += &format!(
            r#"<p class="warning"><b>Warning:</b> {}</p>"#,
            encode_text(warning)
        );
    }
    if let Some((claim, conditions)) = (report.certified.as_ref().map(|all| all.statement()))
        .as_deref()
        .and_then(<[_]>::split_first)
    {
        let (claim, conditions) = (encode_text(claim), conditions.join(" "));
        html += &format!(
            r#"<p class="promise"><b>{claim}</b> {}</p>"#,
            encode_text(&conditions)
        );
    }
    let cards = String::from_iter(figures.measures().into_iter().map(card));
    let legend = "A baseline reads no column. A range is a 95% interval: the figure on all rows of this source is likely to lie within it.";
    let scope = scope(figures, &about.classes, &about.summary).join(" ");
    format!(
        r#"{html}<div class="figures">{cards}</div>{}"#,
        paragraph(&format!("{legend} {scope}"))
    )
}

fn of_classes(figures: &Evaluation, about: &About, rows: &str) -> String {
    let (classes, baseline) = (&about.classes, &figures.baseline);
    let which = match classes.len() {
        2 => format!("{:?} or {:?}", classes[0], classes[1]),
        3..=6 => format!("one of {}", list(classes)),
        many => format!("one of {many} classes"),
    };
    let mut text = format!(
        "The model answers {which}. Of {rows} it gets {} right, where always answering {:?} gets {}{}.",
        percent(figures.accuracy),
        classes[baseline.class],
        percent(baseline.accuracy),
        change(
            1.0 - figures.accuracy,
            1.0 - baseline.accuracy,
            ["fewer errors", "more errors"]
        ),
    );
    if let Some(class) = about
        .summary
        .threshold
        .map(|threshold| threshold.class)
        .or(about.summary.positive)
        && let own = &figures.classes[class]
        && let Some(recall) = own.recall
    {
        let by = (about.summary.threshold)
            .map(|threshold| format!(" from a probability of {}", threshold.value));
        text += &format!(
            " It answers {:?}{}, and so finds {} of those rows",
            own.label,
            by.unwrap_or_else(|| " where that is likeliest".to_owned()),
            percent(recall)
        );
        text += &(own.precision).map_or(".".to_owned(), |share| {
            format!("; {} of these answers are right.", percent(share))
        });
    }
    text
}

fn of_numbers(misses: &Misses, rows: &str) -> String {
    format!(
        "The model answers with a number. On {rows} it misses by {} on average, where always answering the mean, {}, misses by {}{}.",
        number(misses.mae),
        number(misses.mean),
        number(misses.baseline_mae),
        change(
            misses.mae,
            misses.baseline_mae,
            ["less error", "more error"]
        ),
    )
}

/// How the model's `error` compares with the `baseline`'s.
fn change(error: f64, baseline: f64, [less, more]: [&str; 2]) -> String {
    // Rounded so as not to flatter it.
    match (100.0 * (1.0 - error / baseline) + 1e-9).floor() {
        gain if !gain.is_finite() || gain == 0.0 => String::new(),
        gain if gain > 0.0 => format!(": the model has {gain}% {less}"),
        gain => format!(": the model has {}% {more}", -gain),
    }
}

fn card((measure, figure): (Measure, Figure)) -> String {
    let meaning = match measure {
        Measure::Accuracy => "The share of rows that it gets right.",
        Measure::BalancedAccuracy => "The same, were all classes equally common.",
        Measure::RocAuc => "How often a row of the class outranks another row.",
        Measure::AveragePrecision => "How pure the top of the ranking is.",
        Measure::BrierScore => "The squared error of the probabilities. Lower is better.",
        Measure::LogLoss => "The penalty for being sure and wrong. Lower is better.",
        Measure::Rmse => "The typical miss, with large ones counting more.",
        Measure::Mae => "The average miss.",
        _ => "The share of the variation that it explains.",
    };
    let range = figure
        .interval
        .map(|ends| format!("{}<br>", interval(measure, ends)));
    format!(
        "<div>{}<b>{}</b>{}baseline {}<small>{meaning}</small></div>",
        measure.name(),
        measure.spell(figure.value),
        range.unwrap_or_default(),
        measure.spell(figure.baseline),
    )
}
