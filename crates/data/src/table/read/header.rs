//! Finding where the table starts, and whether its first row names the columns.

use std::collections::HashSet;

use super::dialect::{MAX_TITLE_ROWS, usual};
use super::reader::Expected;
use crate::table::names::Names;
use crate::table::number::{self, Number};
use crate::table::options::ReadOptions;
use crate::table::{date, duration};

type Row = Vec<String>;

/// How much a row looks like a header.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Evidence {
    Data,
    /// It has numbers, which could be names.
    Doubtful,
    /// It has only words, none of which recurs below.
    Likely,
    /// It has words above numbers, or names that were asked for.
    Certain,
}

/// The number of title rows, and the verdict on the row that follows them.
pub(super) fn find(
    rows: &[Row],
    options: &ReadOptions,
    expected: Option<Expected>,
) -> (usize, Evidence) {
    let top = rows.len().min(MAX_TITLE_ROWS);
    let width = usual(rows.iter().map(|row| extent(row))).0;
    let filled = |index: usize| rows[index].iter().filter(|cell| !cell.is_empty()).count();
    // A line without any delimiter cannot be a row of a wider table.
    let prose = |row: &Row| {
        width > 1 && (row.len() == 1 || (row[0].starts_with('#') && row.len() != width))
    };
    let first = (0..top).find(|&index| !prose(&rows[index])).unwrap_or(0);
    if options.header == Some(false) {
        return (first, Evidence::Data);
    }

    let target = options
        .target
        .iter()
        .filter(|name| !matches!(name.as_str(), "first" | "last") && !is_value(name));
    let target: Vec<_> = target.cloned().collect();
    let wanted = expected.map_or(target.as_slice(), |expected| expected.names);
    let names = Names::new(wanted);
    let named = |index: usize| has_names(&rows[index..], &names, wanted.len().min(width));
    if let Some(index) = (first..top).find(|&index| filled(index) * 2 > width && named(index)) {
        return (index, Evidence::Certain);
    }

    // A spreadsheet pads its title rows with empty cells.
    let sparse_above = |index: usize| {
        (first..index).all(|above| filled(above) * 2 <= width || rows[above].len() < width)
    };
    let full = (first..top).find(|&index| filled(index) >= width);
    let half_full =
        (first..top).find(|&index| rows[index].len() >= width && filled(index) * 2 > width);
    for index in full
        .into_iter()
        .chain(half_full)
        .filter(|&index| index > first)
    {
        let evidence = weigh(&rows[index], &rows[index + 1..]);
        if evidence == Evidence::Certain
            || (evidence == Evidence::Likely && expected.is_none() && sparse_above(index))
        {
            return (index, evidence);
        }
    }

    let evidence = match weigh(&rows[first], &rows[first + 1..]) {
        _ if options.header == Some(true) => Evidence::Certain,
        // The few rows of a file to predict on say little, and a header would have had known names.
        Evidence::Likely | Evidence::Doubtful if expected.is_some() => Evidence::Data,
        evidence => evidence,
    };
    (first, evidence)
}

/// Lines up a first row that is one cell off the others. R's `write.table` gives its row names no
/// heading, and NumPy's `savetxt` puts `#` before the names.
pub(super) fn align(rows: &mut [Row], text: &[u8]) {
    let [first, body @ ..] = rows else { return };
    let all_have = |width| !body.is_empty() && body.iter().all(|row| row.len() == width);
    if first[0] == "#" && text.starts_with(b"# ") && all_have(first.len() - 1) {
        first.remove(0);
        return;
    }
    let mut seen = HashSet::new();
    if !all_have(first.len() + 1) || !body.iter().all(|row| seen.insert(&row[0])) {
        return;
    }
    let mut lines = text
        .split(|&byte| byte == b'\n')
        .take(3)
        .filter(|line| !line.is_empty());
    let quoted = lines.all(|line| line.starts_with(b"\""));
    let numbered = body.iter().all(|row| row[0].parse::<u64>().is_ok());
    // The fewer its cells, the more likely the first row is a title.
    let looks_right = match first.len() {
        1 => quoted && numbered,
        2 => quoted || numbered,
        _ => {
            quoted
                || numbered
                || (body[0].iter().any(|cell| is_value(cell))
                    && !first.iter().any(|cell| is_value(cell)))
        }
    };
    if looks_right && body.iter().any(|row| extent(row) == row.len()) {
        first.insert(0, String::new());
    }
}

/// The number of cells up to the last that holds something.
pub(super) fn extent(row: &[String]) -> usize {
    row.iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}

/// Whether the first of `rows` has half of the names that it could have.
fn has_names(rows: &[Row], names: &Names, possible: usize) -> bool {
    let (mut words, mut numbers) = (HashSet::new(), HashSet::new());
    for (column, cell) in rows[0].iter().enumerate() {
        let Some(found) = names.find(cell) else {
            continue;
        };
        if is_value(cell) {
            numbers.insert(found);
        } else if below(&rows[1..], column)
            .filter(|other| *other == cell)
            .count()
            < 2
        {
            words.insert(found);
        }
    }
    // Data may hold the numbers that name some columns, but hardly all of them.
    let needed = if words.is_empty() {
        possible.saturating_sub(1).max(2)
    } else {
        possible.div_ceil(2)
    };
    words.len() + numbers.len() >= needed
}

fn weigh(row: &Row, body: &[Row]) -> Evidence {
    // Files that were joined repeat their header, which must not pass for data.
    let differing: Vec<_> = body.iter().filter(|other| *other != row).collect();
    let (mut above_values, mut recurring, mut unseen) = (0, 0, 0);
    let mut numbers = Vec::new();
    let mut distinct = HashSet::new();
    let mut repeats = false;
    for (column, cell) in row
        .iter()
        .enumerate()
        .filter(|(_, cell)| !number::is_missing_number(cell))
    {
        repeats |= !distinct.insert(cell);
        if is_value(cell) {
            numbers.push(match number::parse(cell.as_bytes()) {
                Some(Number::Plain(value) | Number::Marked(value, _)) => value,
                _ => f64::NAN,
            });
            continue;
        }

        let fresh = || {
            differing
                .iter()
                .filter_map(|other| other.get(column))
                .filter(|other| !number::is_missing_number(other))
        };
        let values = fresh().filter(|other| is_value(other)).count();
        if values > 0 && values * 5 >= fresh().count() * 4 {
            above_values += 1;
        } else if below(body, column).any(|other| other.eq_ignore_ascii_case(cell)) {
            recurring += 1;
        } else {
            unseen += 1;
        }
    }
    // pandas names columns 0, 1, 2, and so on; spectra and years rise too.
    let has_fractions =
        |column| below(body, column).any(|cell| is_value(cell) && cell.contains('.'));
    let long_enough = match numbers.len() {
        2 => row.len() == 3 && row[0].is_empty() && below(body, 0).all(|cell| !cell.is_empty()),
        3 => (0..row.len()).any(has_fractions) && !row.iter().any(|cell| cell.contains('.')),
        length => length > 3,
    };
    let counted = long_enough
        && numbers
            .iter()
            .zip(0..)
            .all(|(&value, index)| value == f64::from(index));
    let rising = numbers.len() > 4 && numbers.is_sorted_by(|a, b| a < b);
    let repeated = differing.len() < body.len();
    if (above_values > recurring || repeated) && above_values > numbers.len() {
        Evidence::Certain
    } else if recurring > 0 || (repeats && !numbers.is_empty()) {
        Evidence::Data
    } else if numbers.is_empty() && unseen > 0 {
        Evidence::Likely
    } else if above_values > 0 || counted || (rising && unseen > 0) {
        Evidence::Doubtful
    } else {
        Evidence::Data
    }
}

fn below(rows: &[Row], column: usize) -> impl Iterator<Item = &String> {
    rows.iter().filter_map(move |row| row.get(column))
}

fn is_value(cell: &str) -> bool {
    number::parse(cell.as_bytes()).is_some()
        || date::parse(cell).is_some()
        || duration::parse(cell).is_some()
}
