//! Telling codes from quantities. `0117` and `117` are two codes, but one number.

use std::collections::HashSet;

use genboost_learn::LEAST_LEVEL_ROWS;
use genboost_learn::spelling::without_zeros;

use crate::table::cells::Cell;
use crate::table::number::is_whole;
use crate::table::reading::{Keys, Reading};

/// Whole numbers from this size on may lie too close for single precision.
const LONG: f64 = 1e8;

/// A column's keys, as codes if it has any that its usual keys would merge.
pub(super) fn keys<'a>(reading: &Reading<'a>) -> (Keys<'a>, bool) {
    let spelled = reading.keys(true);
    if has_two_spellings(&spelled) || has_na_as_code(&spelled) {
        return (spelled, true);
    }
    // Only numerals and `NA` have other keys as codes, so a column without them is read once.
    let may_differ = |key: &str| key == "NA" || without_zeros(key).is_some();
    match spelled.distinct.iter().any(|key| may_differ(key)) {
        true => (reading.keys(false), false),
        false => (spelled, false),
    }
}

/// The keys of a column of numbers, if it holds codes that would merge as `values`.
pub(super) fn among_numbers<'a>(reading: &Reading<'a>, values: &[f64]) -> Option<Keys<'a>> {
    if reading.bytes().is_some() {
        return None;
    }
    let present = || values.iter().filter(|value| !value.is_nan());
    let long = present().any(|&value| value >= LONG) && present().all(|&value| is_whole(value));
    if !long && !may_have_two_spellings(reading) {
        return None;
    }
    let keys = reading.keys(true);
    let counts = keys.counts();
    let levels = keys
        .distinct
        .iter()
        .zip(counts)
        .filter(|(key, _)| !key.is_empty());
    let recurring: usize = levels
        .map(|(_, rows)| rows)
        .filter(|&rows| rows >= LEAST_LEVEL_ROWS)
        .sum();
    // Measurements seldom recur, however they were typed.
    let are_codes = recurring * 2 > present().count()
        && (has_two_spellings(&keys) || (long && lie_close(&keys)));
    let as_numbers = || HashSet::<_>::from_iter(values.iter().map(|value| value.to_bits())).len();
    (are_codes || (long && as_numbers() * 2 < keys.distinct.len())).then_some(keys)
}

/// A quick look for what two spellings need: a plus, an `E`, a zero in front, or one at the end of
/// a fraction where the fractions differ in length.
fn may_have_two_spellings(reading: &Reading) -> bool {
    let (mut trailing, mut places, mut uneven) = (false, None, false);
    reading.cells().any(|cell| {
        let Cell::Text(text @ [_, _, ..]) = cell else {
            return false;
        };
        if let Some(length) = text
            .iter()
            .rev()
            .position(|byte| matches!(byte, b'.' | b','))
        {
            trailing |= length > 1 && text.ends_with(b"0");
            uneven |= *places.get_or_insert(length) != length;
        }
        matches!(text, [b'0', b'0'..=b'9', ..] | [b'+', ..])
            || text
                .windows(2)
                .any(|pair| matches!(pair, [b'E', b'0'..=b'9']))
            || (trailing && uneven)
    })
}

fn has_two_spellings(keys: &Keys) -> bool {
    let mut seen = HashSet::new();
    let mut values = keys.distinct.iter().filter_map(|key| without_zeros(key));
    values.any(|value| !seen.insert(value))
}

/// Whether two long codes differ by less than a millionth of their size, or of the codes' range.
fn lie_close(keys: &Keys) -> bool {
    let mut codes = Vec::from_iter(
        keys.distinct
            .iter()
            .filter_map(|key| key.parse::<u128>().ok()),
    );
    codes.sort_unstable();
    codes.windows(2).any(|pair| {
        let (size, range) = (pair[0] as f64, (codes[codes.len() - 1] - codes[0]) as f64);
        let unit = if size >= 1e3 * LONG { size } else { range };
        size >= LONG && (pair[1] - pair[0]) as f64 * 1e6 < unit
    })
}

/// Whether `NA` stands among codes like it, such as `EU`, while missing values are empty.
fn has_na_as_code(keys: &Keys) -> bool {
    let has = |wanted: &str| keys.distinct.iter().any(|key| key == wanted);
    let is_alike = |key: &str| key.len() <= 5 && key.bytes().all(|byte| byte.is_ascii_uppercase());
    has("NA") && has("") && keys.distinct.iter().all(|key| is_alike(key))
}
