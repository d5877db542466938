//! Deciding what a column holds, from all of its cells and none of the labels.

use std::collections::HashSet;

use crate::table::error::Result;
use crate::table::notation::{Keys, Reading, Values};
use crate::table::options::Role;
use crate::table::warning::Warning;

pub(super) enum Content<'a> {
    Numbers(Values),
    Dates(Values),
    Categories(Keys<'a>),
    Text,
}

pub(super) fn infer<'a>(
    reading: &Reading<'a>,
    role: Role,
    warnings: &mut Vec<Warning>,
) -> Result<Content<'a>> {
    if role == Role::Categorical {
        return Ok(Content::Categories(reading.keys()));
    }
    let numbers = reading.numbers();
    if role == Role::Numeric || is_quantity(reading, &numbers) {
        reading.unambiguous(&numbers, false)?;
        return Ok(Content::Numbers(numbers));
    }
    let dates = reading.dates();
    if is_quantity(reading, &dates) {
        reading.unambiguous(&dates, true)?;
        return Ok(Content::Dates(dates));
    }
    let keys = reading.keys();
    if is_text(&keys) {
        return Ok(Content::Text);
    }
    if let Some(mixed) = [numbers, dates]
        .into_iter()
        .find(|values| present(values) >= values.words.len())
    {
        warnings.push(Warning::MixedColumn {
            words: mixed.words.len(),
            first: reading.place(mixed.words[0]),
        });
    }
    Ok(Content::Categories(keys))
}

fn present(values: &Values) -> usize {
    values.values.iter().filter(|value| !value.is_nan()).count()
        + values.ambiguous.len()
        + values.infinite.len()
}

/// Whether any words among `values` are strays, and not categories like the `3+` of `0, 1, 2, 3+`.
fn is_quantity(reading: &Reading, values: &Values) -> bool {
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
fn is_text(keys: &Keys) -> bool {
    let rows = keys.rows.len();
    let lone = keys
        .counts(0..rows)
        .into_iter()
        .filter(|&count| count == 1)
        .count();
    (lone * 2 > rows && lone > 20) || (lone == rows && lone > 8)
}

/// Whether a column numbers the rows. In a file sorted by class, that would give the label away.
pub(super) fn is_id(name: &str, position: usize, values: &[f64]) -> bool {
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    if !present().all(|value| value.fract() == 0.0) {
        return false;
    }
    let rows = present().count();
    let mut seen = HashSet::new();
    let named = is_named_id(name);
    let mut repeats = present().filter(|value| !seen.insert(value.to_bits()));
    if rows < 5 || repeats.nth(if named { rows / 10 } else { 0 }).is_some() {
        return false;
    }
    let range = present().fold(f64::MIN, f64::max) - present().fold(f64::MAX, f64::min) + 1.0;
    // Measurements over this range would have had this many equal pairs, on average.
    let expected_ties = (rows * rows) as f64 / (2.0 * range);
    named || (rows >= 20 && (expected_ties > 7.0 || (position == 0 && present().is_sorted())))
}

fn is_named_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit(|c: char| !c.is_alphanumeric()).next();
    let camel = ["Id", "ID"].iter().any(|end| {
        name.strip_suffix(end)
            .is_some_and(|rest| rest.ends_with(char::is_lowercase))
    });
    // pandas saves its index under the last two names.
    last_word == Some("id") || camel || lower == "unnamed: 0" || lower == "__index_level_0__"
}
