//! Users' text and numbers in messages.

use genboost_boost::Score;

/// The first few of `items`, quoted.
pub fn list(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let quoted = items
        .iter()
        .map(|item| format!("{:?}", excerpt(item.as_ref())));
    let shown = Vec::from_iter(quoted.take(SHOWN)).join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// As much of `text` as fits in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A measurement to five digits, with an exponent only where it is very large or small.
pub fn number(value: f64) -> String {
    let power = if value == 0.0 {
        0.0
    } else {
        value.abs().log10().floor()
    };
    match (-4.0..9.0).contains(&power) {
        true => format!("{value:.*}", (4.0 - power).max(0.0) as usize),
        false => format!("{value:.4e}"),
    }
}

/// A share with two decimals: `12.50%`.
pub fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// A share that somebody chose, with the decimals that it needs: `90%` or `99.95%`.
pub fn short_percent(share: f64) -> String {
    format!("{}%", (share * 1e12).round() / 1e10)
}

/// "1 row" or "2 rows".
pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// The number nearest to `value` that has so many significant `digits`.
pub fn rounded(value: f64, digits: usize) -> f64 {
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    (text
        .parse()
        .ok()
        .filter(|rounded: &f64| rounded.is_finite()))
    .unwrap_or(value)
}

/// A round's scores on the training rows, and on any held-out ones.
pub fn scores(train: Score, validation: Option<Score>) -> String {
    let show = |score: Score| match score.accuracy.is_nan() {
        true => format!("loss {}", number(score.loss)),
        false => format!("{}, loss {:.4}", percent(score.accuracy), score.loss),
    };
    let held_out = validation.map(|score| format!("; validation {}", show(score)));
    format!("training {}{}", show(train), held_out.unwrap_or_default())
}
