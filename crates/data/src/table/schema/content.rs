//! What the cells of a column look like. The labels have no part in it.

use std::collections::HashSet;

use genboost_learn::spelling::{LEAST_SENTENCE_ROWS, is_named_id, is_sentence};

use crate::table::contents::Table;
use crate::table::number::is_whole;
use crate::table::reading::{Keys, Reading, Values};

pub(super) fn present(values: &Values) -> usize {
    values.values.iter().filter(|value| !value.is_nan()).count()
        + values.ambiguous.len()
        + values.infinite.len()
}

/// Whether any words among `values` are strays, and not categories like the `3+` of `0, 1, 2, 3+`.
pub(super) fn is_quantity(reading: &Reading, values: &Values) -> bool {
    let words = values.words.len();
    if words == 0 {
        return true;
    }
    let present = present(values);
    if present < words {
        return false;
    }
    let mut distinct = HashSet::new();
    let many = values
        .values
        .iter()
        .filter(|value| !value.is_nan())
        .any(|value| distinct.insert(value.to_bits()) && distinct.len() > 12);
    let measured = many || distinct.len() * 2 > present || !values.ambiguous.is_empty();
    let cells: Vec<_> = reading.cells().collect();
    let vocabulary: HashSet<_> = values
        .words
        .iter()
        .map(|&row| cells[row].spelling())
        .collect();
    measured && (words * 10 <= present || vocabulary.len() <= 3)
}

/// Whether most rows have a value that no other row has.
pub(super) fn is_text(keys: &Keys) -> bool {
    let rows = keys.rows.len();
    let lone = keys
        .counts()
        .into_iter()
        .filter(|&count| count == 1)
        .count();
    (lone * 2 > rows && lone > 20) || (lone == rows && lone > 8)
}

/// Whether most of many values are sentences that few rows have. They are free text even where
/// most cells are empty, or the rows were copied.
pub(super) fn is_prose(keys: &Keys) -> bool {
    let levels = keys.distinct.iter().zip(keys.counts());
    let sentences = levels.filter(|(key, rows)| *rows < LEAST_SENTENCE_ROWS && is_sentence(key));
    keys.distinct.len() > 20 && sentences.count() * 2 > keys.distinct.len()
}

/// Whether most values are of several words, or are web addresses. The characters of a lone word
/// or code say little, and those of an id may tell where in the file its row stood.
pub(super) fn is_language(keys: &Keys) -> bool {
    let has_words = |key: &str| {
        let mut words = key
            .split(' ')
            .filter(|word| word.contains(char::is_alphabetic));
        let mut unspaced = key.chars().filter(|&c| c.is_alphabetic() && c >= '\u{e00}');
        words.nth(1).is_some() || unspaced.nth(3).is_some() || key.contains("://")
    };
    // `Order no. 17` is an id, whatever stands around its digits.
    let wordings = (keys.distinct.iter()).map(|key| key.replace(|c: char| c.is_ascii_digit(), ""));
    keys.distinct.iter().filter(|key| has_words(key)).count() * 2 > keys.distinct.len()
        && HashSet::<_>::from_iter(wordings).len() > 1
}

/// Whether pandas gave the column its name, to an index that it saved or read without one.
pub(super) fn is_named_index(name: &str) -> bool {
    let numbered = |start| {
        let rest = name.strip_prefix(start);
        rest.is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    name.starts_with("Unnamed: 0") || numbered("__index_level_")
}

/// Whether an index holds times or fractions, which are data and do not just name the rows.
pub(super) fn is_measured_index(reading: &Reading) -> bool {
    let is_all = |values: &Values| values.words.is_empty() && present(values) > 0;
    let numbers = reading.numbers();
    // One decimal place may only number the copies of a row.
    let is_fine = |value: &f64| (value * 10.0 - (value * 10.0).round()).abs() > 1e-6;
    let fractions = numbers.values.iter().filter(|value| is_fine(value)).count();
    (is_all(&numbers) && fractions * 2 > numbers.values.len())
        || is_all(&reading.dates(true))
        || is_all(&reading.durations())
}

/// Whether a column is named as an id and has a few rows to a value, as after resampling.
pub(super) fn is_repeated_id(table: &Table, column: usize, values: &[f64]) -> bool {
    let present = || values.iter().filter(|value| !value.is_nan());
    let has = |name: &str| table.names.iter().any(|other| other == name);
    let named = match table.names[column].as_str() {
        "index" | "level_0" | "...1" => true,
        // What R and Spark call an index that they read without a name, unless it is one of a series.
        "X" | "X.1" => column <= 2 && table.index_columns > 0 && !has("Y"),
        "_c0" => !has("_c1"),
        name => is_named_id(name),
    };
    // R calls the copies of its row 7 "7.1", "7.2" and so on.
    let whole = present().filter(|value| value.fract() == 0.0);
    if !named || whole.count() * 4 < present().count() {
        return false;
    }
    let distinct = HashSet::<_>::from_iter(present().map(|value| value.to_bits())).len();
    distinct > 20 && distinct * 4 > present().count()
}

/// Whether a column numbers the rows. In a file sorted by class, that would give the label away.
pub(super) fn is_id(name: &str, position: usize, values: &[f64]) -> bool {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let (named, mut seen) = (is_named_id(name), HashSet::new());
    let allowed = if named { present().count() / 10 } else { 0 };
    // Most columns show a fraction or a repeat within a few rows.
    let mut repeats = 0;
    let fits = |value: f64| {
        repeats += usize::from(!seen.insert(value.to_bits()));
        is_whole(value) && repeats <= allowed
    };
    if !present().all(fits) {
        return false;
    }
    let rows = present().count();
    if rows < 5 {
        return false;
    }
    let range = present().fold(f64::MIN, f64::max) - present().fold(f64::MAX, f64::min) + 1.0;
    // Measurements over this range would have had this many equal pairs, on average.
    let expected_ties = (rows * rows) as f64 / (2.0 * range);
    named || (rows >= 20 && (expected_ties > 7.0 || (position == 0 && present().is_sorted())))
}
