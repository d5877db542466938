//! Numbers as people and spreadsheets write them.

use genboost_learn::spelling::numeral;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// The same under either decimal mark.
    Plain(f64),
    /// A number under one mark only, such as `1,5` or `1,234.5`.
    Marked(f64, Mark),
    /// Such as `1.234`: `decimal` if `mark` is the decimal mark, else `grouped`.
    Either {
        mark: Mark,
        decimal: f64,
        grouped: f64,
    },
}

#[inline]
pub(super) fn parse(text: &[u8]) -> Option<Number> {
    short(text).or_else(|| decorated(std::str::from_utf8(text).ok()?))
}

/// Up to 15 digits and a point. Both terms of the division are exact, so it rounds correctly.
#[inline]
fn short(text: &[u8]) -> Option<Number> {
    const POWERS: [f64; 15] = [
        1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
    ];
    let (sign, digits) = text
        .strip_prefix(b"-")
        .map_or((1.0, text), |rest| (-1.0, rest));
    if digits.is_empty() || digits.len() > POWERS.len() || digits == b"." {
        return None;
    }
    let (mut whole, mut point) = (0_i64, None);
    for (index, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            b'.' if point.is_none() => point = Some(index),
            _ => return None,
        }
    }
    let grouped = sign * whole as f64;
    let Some(point) = point else {
        return Some(Number::Plain(grouped));
    };
    let places = digits.len() - point - 1;
    let decimal = grouped / POWERS[places];
    Some(
        if places == 3 && (1..=3).contains(&point) && digits[0] != b'0' {
            Number::Either {
                mark: Mark::Point,
                decimal,
                grouped,
            }
        } else {
            Number::Marked(decimal, Mark::Point)
        },
    )
}

/// Takes off signs, currency symbols and per cent, then reads the digits under each mark.
fn decorated(text: &str) -> Option<Number> {
    if text.starts_with(|c: char| c.is_ascii_alphabetic() && !"iInN".contains(c)) {
        return None;
    }
    if text.contains(|c| ('０'..='９').contains(&c)) {
        return parse(text.nfkc().collect::<String>().as_bytes());
    }
    if let Ok(value) = text.parse::<f64>()
        && !text.starts_with('+')
    {
        return Some(if text.contains('.') {
            Number::Marked(value, Mark::Point)
        } else {
            Number::Plain(value)
        });
    }
    let padding = |c: char| c.is_whitespace() || "$€£¥₹".contains(c);
    let mut body = text.trim_matches(padding);
    let mut divisor = 1.0;
    let bracketed = body
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    if let Some(rest) = bracketed
        .or_else(|| body.strip_prefix(['-', '−']))
        .or_else(|| {
            body.strip_suffix('-')
                .filter(|rest| rest.contains(['.', ',']))
        })
    {
        (body, divisor) = (rest, -1.0);
    } else if let Some(rest) = body.strip_prefix('+') {
        body = rest;
    }
    if let Some(rest) = body.strip_suffix('%') {
        (body, divisor) = (rest, divisor * 100.0);
    }
    body = body.trim_matches(padding);
    if body == "∞" || body.eq_ignore_ascii_case("inf") || body.eq_ignore_ascii_case("infinity") {
        return Some(Number::Plain(f64::INFINITY / divisor));
    }
    if !body.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == ',') {
        return None;
    }
    let read = |decimal, thousands| under(body, decimal, thousands).map(|value| value / divisor);
    Some(match (read('.', ','), read(',', '.')) {
        (Some(value), Some(_)) if !body.contains(['.', ',']) => Number::Plain(value),
        (Some(decimal), Some(grouped)) if body.contains('.') => Number::Either {
            mark: Mark::Point,
            decimal,
            grouped,
        },
        (Some(grouped), Some(decimal)) => Number::Either {
            mark: Mark::Comma,
            decimal,
            grouped,
        },
        (Some(value), None) => Number::Marked(value, Mark::Point),
        (None, Some(value)) => Number::Marked(value, Mark::Comma),
        (None, None) => return None,
    })
}

fn under(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let separates = |c: char| c == thousands || " '’\u{a0}\u{202f}\u{2009}".contains(c);
    if whole.contains(separates) {
        let groups: Vec<_> = whole.split(separates).collect();
        let [first, middle @ .., last] = groups.as_slice() else {
            return None;
        };
        // Indian figures group by two above the thousands.
        let regular = |group: &&str| group.len() == 3 || (group.len() == 2 && whole.contains(','));
        let digits = groups
            .iter()
            .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if !digits
            || !(1..=3).contains(&first.len())
            || first.starts_with('0')
            || last.len() != 3
            || !middle.iter().all(regular)
        {
            return None;
        }
    }
    let mut plain = whole.replace(separates, "");
    if !fraction.is_empty() {
        plain.push('.');
        plain.push_str(fraction);
    }
    plain.parse().ok()
}

/// Whether `value` is finite and has no fraction. `f64::fract` would be a call into libm on x86.
#[inline]
pub(super) fn is_whole(value: f64) -> bool {
    value.is_finite() && (value.abs() >= 2f64.powi(52) || value as i64 as f64 == value)
}

/// A bare numeral of this `value` as a code: as it is spelled, but for the `.0` that exports add.
pub(super) fn code(word: &str, value: f64) -> Option<String> {
    let pointed = word.replace(',', ".");
    let (_, fraction) = numeral(&pointed).filter(|_| pointed.parse() == Ok(value))?;
    Some(match fraction.trim_end_matches('0') {
        "" => pointed.split('.').next()?.to_owned(),
        _ => pointed,
    })
}

/// The words that stand for a missing value in a column of any type.
pub(super) const MISSING: [&str; 8] = ["", "?", "NA", "\\N", "<NA>", "NaT", "NaN", "nan"];
pub(super) const MISSING_IN_ANY_CASE: [&str; 3] = ["n/a", "#n/a", "null"];

/// Whether `word` is one of those.
pub(super) fn is_missing(word: &str) -> bool {
    MISSING.contains(&word)
        || (MISSING_IN_ANY_CASE.iter()).any(|marker| word.eq_ignore_ascii_case(marker))
}

/// Whether `word` stands for a missing number or date. Among words it may be a category.
pub(super) fn is_missing_number(word: &str) -> bool {
    const MARKERS: [&str; 15] = [
        "na", "n.a.", "none", "nil", "missing", "-", "--", "–", "—", ".", "#div/0!", "#value!",
        "#num!", "#ref!", "#null!",
    ];
    is_missing(word)
        || MARKERS
            .iter()
            .any(|marker| word.eq_ignore_ascii_case(marker))
}

/// The value of `true` or `false`, in any case.
pub(super) fn truth(word: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find(|(name, _)| word.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}
