//! The cells that stand for a column's categories, listed for a program that can only look them up.

use std::collections::BTreeSet;

use genboost_learn::spelling::numeral;
use unicode_normalization::UnicodeNormalization;

use super::fields::{Schema, Type};
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::Result;
use crate::table::number::{MISSING, MISSING_IN_ANY_CASE};
use crate::table::reading::Reading;

const TRUTHS: [&str; 10] = ["true", "false", "yes", "no", "y", "n", "t", "f", "1", "0"];
/// The widths to which codes are padded with zeros, and the decimals to which numbers are.
const MOST_DIGITS: usize = 10;
const MOST_DECIMALS: usize = 4;

impl Schema {
    /// The words that were named as missing values.
    pub fn missing(&self) -> &[String] {
        &self.0.missing
    }

    /// The usual ways to write these `levels` of a `column`, and a missing value. Each comes with
    /// the category that the schema takes it for.
    pub fn spellings(&self, column: &str, levels: &[&str]) -> Result<Vec<(String, String)>> {
        let stored = &self.0;
        let Some(field) = (stored.fields.iter()).find(|field| stored.names[field.column] == column)
        else {
            return Ok(Vec::new());
        };
        let markers = MISSING.iter().chain(&MISSING_IN_ANY_CASE).chain(&TRUTHS);
        let words = (levels.iter().chain(markers).copied())
            .chain(stored.missing.iter().map(|word| word.trim()));
        let cells =
            BTreeSet::from_iter(words.flat_map(|word| [of_word(word), of_number(word)].concat()));

        // The table learns no notation from these cells, so that training's holds.
        let mut table = Table::new(vec![column.to_owned()], Description::new(Format::Memory))?;
        cells
            .iter()
            .for_each(|cell| table.columns[0].push_text(cell));
        table.notations.push(Default::default());
        let are_codes = matches!(
            field.holds,
            Type::Codes | Type::Categories { spelled: true, .. }
        );
        let keys = Reading::new(&table, 0, field.notation, &stored.missing).keys(are_codes);
        let key = |&place: &usize| keys.distinct[place].to_string();
        Ok(cells.into_iter().zip(keys.rows.iter().map(key)).collect())
    }
}

/// In each case, with accents apart from their letters, and with spaces that do not break.
fn of_word(word: &str) -> Vec<String> {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + &rest.to_lowercase()
    };
    vec![
        word.to_owned(),
        word.to_lowercase(),
        word.to_uppercase(),
        capitalised(word),
        word.split_inclusive(' ').map(capitalised).collect(),
        word.nfd().collect(),
        word.replace(' ', "\u{a0}"),
    ]
}

/// Padded, grouped, as money and as a percentage. The schema keeps none of that.
fn of_number(word: &str) -> Vec<String> {
    let (sign, digits) = word.split_at(usize::from(word.starts_with('-')));
    let Some((whole, fraction)) = numeral(digits) else {
        return Vec::new();
    };
    let (whole, fraction) = (
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0'),
    );
    let mut all = Vec::new();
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
