//! The cells that stand for a column's categories, listed for a program that can only look them up.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use genboost_learn::LEAST_LEVEL_ROWS;
use genboost_learn::spelling::numeral;
use unicode_normalization::UnicodeNormalization;

use super::fields::{Field, Schema, Stored, Type};
use crate::table::cells::spell;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::Result;
use crate::table::number::{MISSING, MISSING_IN_ANY_CASE, truth};
use crate::table::reading::{Keys, Reading};

const TRUTHS: [&str; 10] = ["true", "false", "yes", "no", "y", "n", "t", "f", "1", "0"];
const BLANKS: [&str; 5] = ["\t", "\r", "\n", "\r\n", "\u{a0}"];
/// The widths to which codes are padded with zeros, and the decimals to which numbers are.
const MOST_DIGITS: usize = 15;
const MOST_DECIMALS: usize = 4;

/// The texts among `keys` that the usual spellings miss, each with its category. Rare ones are private.
pub(super) fn unusual(keys: &Keys) -> Vec<(String, String)> {
    if keys.respelled.is_empty() {
        return Vec::new();
    }
    let counts = keys.counts();
    let is_kept = |(cell, key): &&(Cow<str>, usize)| {
        let level = &keys.distinct[*key];
        counts[*key] >= LEAST_LEVEL_ROWS
            && !level.is_empty()
            && truth(cell).is_none()
            && !usual(level).iter().any(|spelling| spelling == cell)
    };
    let kept = keys.respelled.iter().filter(is_kept);
    kept.map(|(cell, key)| (cell.to_string(), keys.distinct[*key].to_string()))
        .collect()
}

impl Schema {
    /// The usual ways to write these `levels` of a `column` and a missing value, and those that
    /// training had. Each comes with the category that the schema takes it for.
    pub fn spellings(&self, column: &str, levels: &[&str]) -> Result<Vec<(String, String)>> {
        let Some(field) = self.field(column) else {
            return Ok(Vec::new());
        };
        let markers = MISSING.iter().chain(&MISSING_IN_ANY_CASE).chain(&TRUTHS);
        let words = (levels.iter().chain(markers).copied())
            .chain(self.0.missing.iter().map(|word| word.trim()))
            .chain(field.spellings.iter().map(|(cell, _)| &**cell));
        let cells = BTreeSet::from_iter(words.flat_map(usual));

        let table = table_of(cells.iter().map(|cell| cell.trim()))?;
        let are_codes = matches!(
            field.holds,
            Type::Codes | Type::Categories { spelled: true, .. }
        );
        let keys = Reading::new(&table, 0, field.notation, &self.0.missing).keys(are_codes);
        let key = |&place: &usize| keys.distinct[place].to_string();
        Ok(cells.into_iter().zip(keys.rows.iter().map(key)).collect())
    }

    /// Forgets the spellings of a `column`'s categories, but for those of these `levels`.
    pub fn retain_spellings(&mut self, column: &str, levels: &[&str]) {
        let Stored { names, fields, .. } = &mut self.0;
        for field in fields
            .iter_mut()
            .filter(|field| names[field.column] == column)
        {
            field
                .spellings
                .retain(|(_, level)| levels.contains(&&**level));
        }
    }

    /// For each column in use, the values that were named as missing: numbers, seconds, or for times days.
    pub fn missing_values(&self) -> Result<HashMap<String, Vec<f64>>> {
        let words = self.0.missing.iter().map(|word| word.trim());
        let (table, mut numbers) = (table_of(words.clone())?, Vec::new());
        for (word, value) in words.filter_map(|word| Some((word, word.parse::<f64>().ok()?))) {
            let single = f64::from(value as f32);
            numbers.push(value);
            numbers.extend((spell(single) == word).then_some(single));
        }
        let of_field = |field: &Field| {
            let reading = Reading::new(&table, 0, field.notation, &[]);
            let mut values = field.values(&reading).values;
            values.extend(&numbers);
            values.retain(|value| value.is_finite());
            values.sort_by(f64::total_cmp);
            values.dedup();
            (self.0.names[field.column].clone(), values)
        };
        Ok(self.0.fields.iter().map(of_field).collect())
    }

    fn field(&self, column: &str) -> Option<&Field> {
        (self.0.fields.iter()).find(|field| self.0.names[field.column] == column)
    }
}

/// One column, which learns no notation from its `cells`, so that training's holds.
fn table_of<'c>(cells: impl Iterator<Item = &'c str>) -> Result<Table> {
    let mut table = Table::new(vec![String::new()], Description::new(Format::Memory))?;
    cells.for_each(|cell| table.columns[0].push_text(cell));
    table.notations.push(Default::default());
    Ok(table)
}

fn usual(word: &str) -> Vec<String> {
    [of_word(word), of_number(word)].concat()
}

/// In each case, with accents apart from their letters, and with the blanks that exports leave behind.
fn of_word(word: &str) -> Vec<String> {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + &rest.to_lowercase()
    };
    let mut all = vec![
        word.to_owned(),
        word.to_lowercase(),
        word.to_uppercase(),
        capitalised(word),
        word.split_inclusive(' ').map(capitalised).collect(),
        word.nfd().collect(),
    ];
    all.extend(
        BLANKS
            .iter()
            .flat_map(|blank| [format!("{blank}{word}"), format!("{word}{blank}")]),
    );
    all
}

/// Padded, grouped, as money and as a percentage.
fn of_number(word: &str) -> Vec<String> {
    let (sign, digits) = word.split_at(usize::from(word.starts_with('-')));
    let Some((whole, fraction)) = numeral(digits) else {
        return Vec::new();
    };
    let (whole, fraction) = (
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0'),
    );
    // Python and C write a small number with at least two digits of its exponent.
    let small = digits
        .parse::<f64>()
        .ok()
        .filter(|&value| value > 0.0 && value < 1e-4);
    let small = small.map(|value| format!("{value:e}"));
    let mut all = Vec::from_iter(
        small
            .iter()
            .flat_map(|own| [own.clone(), own.replace("e-", "e-0")]),
    );
    for decimals in 0..=MOST_DECIMALS {
        let written = |whole: &str, mark: char, fraction: &str| match decimals + fraction.len() {
            0 => format!("{whole:0>1}"),
            _ => format!("{whole:0>1}{mark}{fraction:0<decimals$}"),
        };
        let plain = written(whole, '.', fraction);
        let in_hundredths = format!("{whole}{fraction:0<2}");
        let (hundredths, rest) = in_hundredths.split_at(whole.len() + 2);
        all.push(written(hundredths.trim_start_matches('0'), '.', rest) + "%");
        all.push(written(whole, ',', fraction));
        if matches!(decimals, 0 | 2) {
            let grouped = written(&grouped(whole), '.', fraction);
            for amount in [&plain, &grouped] {
                all.extend(["", "+", "$", "€", "£"].map(|prefix| format!("{prefix}{amount}")));
            }
            let padded = |width| written(&format!("{whole:0>width$}"), '.', fraction);
            all.extend((whole.len() + 1..=MOST_DIGITS).map(padded));
        }
        all.push(plain);
    }
    all.iter()
        .map(|spelling| format!("{sign}{spelling}"))
        .collect()
}

/// With a comma between the thousands.
fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev();
    Vec::from_iter(groups.map(String::from_utf8_lossy)).join(",")
}
