//! The ways in which programs quote cells, and which of them a line may use.

use memchr::memmem;

use crate::table::number;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// `"say ""hi"""`, as in RFC 4180.
    Doubled,
    /// `"say \"hi\""`, as Spark and R's `write.table` have it.
    Escaped,
    /// `'it\'s'`, as Weka has it.
    Single,
    /// A quote is a character like any other.
    None,
}

impl Quoting {
    pub fn parser(self, delimiter: u8) -> csv_core::Reader {
        let escapes = matches!(self, Self::Escaped | Self::Single);
        csv_core::ReaderBuilder::new()
            .delimiter(delimiter)
            .quoting(self != Self::None)
            .quote(if self == Self::Single { b'\'' } else { b'"' })
            .escape(escapes.then_some(b'\\'))
            .build()
    }

    /// The ways to try on `line`, the likeliest first.
    pub fn candidates(line: &[u8], delimiter: u8) -> &'static [Self] {
        if memchr::memchr2(b'"', b'\'', line).is_none() {
            return &[Self::None];
        }
        let has = |pair: [u8; 2]| line.windows(2).any(|bytes| bytes == pair);
        let opens = |quote| line.first() == Some(&quote) || has([delimiter, quote]);
        if !opens(b'"') && opens(b'\'') && (has([b'\'', delimiter]) || line.ends_with(b"'\n")) {
            return &[Self::Single, Self::Doubled];
        }
        let escapes = memmem::find_iter(line, b"\\\"");
        let followers = Vec::from_iter(escapes.filter_map(|at| line.get(at + 2)));
        // With doubling, a quote is followed by another or ends its cell.
        let is_impossible = |byte: &&u8| ![b'"', b'\n', delimiter].contains(byte);
        match followers.iter().any(is_impossible) {
            true => &[Self::Escaped, Self::Doubled],
            false if followers.is_empty() => &[Self::Doubled],
            false => &[Self::Doubled, Self::Escaped],
        }
    }
}

/// Whether the delimiter is so rare in text that files which use it often have no quoting at all.
pub(super) fn seldom_quoted(delimiter: u8) -> bool {
    matches!(delimiter, b'\t' | b'|')
}

/// Whether `line`, which leaves a quote open, and `next` are two rows and not one cell's lines.
pub(super) fn are_rows(line: &[u8], next: &[u8], delimiter: u8, width: Option<usize>) -> bool {
    let numbers = |line: &[u8]| {
        let cells = line.split(|&byte| byte == delimiter);
        Vec::from_iter(cells.map(|cell| number::parse(cell.trim_ascii()).is_some()))
    };
    let (first, second) = (numbers(line), numbers(next));
    if first.len() < 2 || width.is_some_and(|width| width != first.len()) {
        return false;
    }
    match seldom_quoted(delimiter) {
        true => next.is_empty() || second.len() == first.len(),
        // Prose has commas, so the numbers must stand in the same places too.
        false => first == second && first.contains(&true),
    }
}
