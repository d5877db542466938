//! Users' text in messages.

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
