//! What the spelling of a level or a name says about it.

use std::borrow::Cow;

/// A sentence is a category, such as an answer in a survey, only if this many rows have it.
pub const LEAST_SENTENCE_ROWS: usize = 10;

/// Four words, as much in a script without spaces, or an address for mail or the web.
pub fn is_sentence(text: &str) -> bool {
    let unspaced = text
        .chars()
        .filter(|&c| c.is_alphabetic() && c >= '\u{e00}');
    let is_address = text.contains("://") || (text.contains('@') && text.contains('.'));
    text.split(' ').nth(3).is_some() || unspaced.count() >= 10 || is_address
}

/// Text without the single quotes that Weka puts round it.
pub fn unquoted(text: &str) -> &str {
    let inner = text
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''));
    inner.unwrap_or(text)
}

/// The digits before and after the point of a bare numeral, such as `+44`, `3.10` or `10E4`.
pub fn numeral(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let text = text.strip_prefix('+').unwrap_or(text);
    let (whole, fraction) = match text.split_once('E') {
        Some((digits, zeros)) if are_digits(zeros) => (
            (digits.to_owned() + &"0".repeat(zeros.parse::<u8>().ok()?.into())).into(),
            "",
        ),
        _ => {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            (Cow::from(whole), fraction)
        }
    };
    (!whole.is_empty() && are_digits(&whole) && are_digits(fraction)).then_some((whole, fraction))
}

/// What the codes that spell one number have in common. No digit is lost, however long they are.
pub fn without_zeros(code: &str) -> Option<String> {
    let (whole, fraction) = numeral(code)?;
    Some(format!(
        "{}.{}",
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0')
    ))
}

/// Whether a column has the name of an id, such as `id`, `user_id` or `orderId`.
pub fn is_named_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit(|c: char| !c.is_alphanumeric()).next();
    let camel = ["Id", "ID"].iter().any(|end| {
        name.strip_suffix(end)
            .is_some_and(|rest| rest.ends_with(char::is_lowercase))
    });
    // pandas saves its index under the last two names.
    last_word == Some("id") || camel || lower == "unnamed: 0" || lower == "__index_level_0__"
}
