//! The error on parts of the rows: in each period, and wherever one column's values make it high.

use serde::Serialize;

use super::interval::{of_mean_size, of_rate};
use crate::draws::Draws;
use crate::encode::{Encoded, Kind};
use crate::error::Result;
use crate::times::{Times, date, spell_date};
use crate::words::rounded;

/// Periods are days, months or years if that makes so many, and else about equal numbers of rows.
const CALENDAR_PERIODS: std::ops::RangeInclusive<usize> = 3..=24;
const EQUAL_PERIODS: usize = 8;
/// A column of numbers is cut into up to so many ranges.
const RANGES: usize = 5;
const LEAST_SLICE_ROWS: usize = 20;
const MOST_SLICES: usize = 8;
const MOST_OF_A_COLUMN: usize = 2;
/// About this many cells are looked at, so a wide table has only its leading columns sliced.
const CELLS: usize = 20_000_000;

/// The rows that have some values in one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Slice {
    /// The column.
    pub column: String,
    /// The values, in words: `2024-03`, `rent` or `under 25`.
    pub values: String,
    /// How many rows have them.
    pub rows: usize,
    /// The share of those that are wrong, or for numbers their mean absolute error.
    pub error: f64,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
}

/// How wrong a model is on each of some rows.
pub(super) struct Errors<'a> {
    /// For classes, 1 or 0.
    pub(super) of_row: Vec<f64>,
    pub(super) are_classes: bool,
    pub(super) draws: &'a Draws,
}

impl Errors<'_> {
    fn slice(&self, column: &str, values: String, rows: &[usize]) -> Result<Slice> {
        let errors = Vec::from_iter(rows.iter().map(|&row| self.of_row[row]));
        let draws = self.draws.select(rows);
        let (error, of_size) = of_mean_size(&errors, &draws);
        Ok(Slice {
            column: column.to_owned(),
            values,
            rows: rows.len(),
            error,
            interval: match self.are_classes {
                true => Some(of_rate(&errors, &draws)?),
                false => of_size,
            },
        })
    }

    /// From the earliest to the latest. A row without a time is in none.
    pub(super) fn by_period(&self, times: &Times) -> Result<Vec<Slice>> {
        let time = |row: usize| times.values[row];
        let mut rows = Vec::from_iter((0..times.values.len()).filter(|&row| !time(row).is_nan()));
        rows.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
        let ties = Vec::from_iter(rows.chunk_by(|&a, &b| time(a) == time(b)));
        let named = |name: &dyn Fn(f64) -> String| {
            let mut periods = Vec::<(String, Vec<usize>)>::new();
            for tie in &ties {
                let is_full = periods.len() == *CALENDAR_PERIODS.end();
                match (name(time(tie[0])), periods.last_mut()) {
                    (name, Some((last, rows))) if name == *last => rows.extend(*tie),
                    _ if is_full => return None,
                    (name, _) => periods.push((name, tie.to_vec())),
                }
            }
            Some(periods)
        };
        let of_calendar = |format: &str| {
            named(&|days| {
                date(days).map_or_else(String::new, |date| date.format(format).to_string())
            })
            .filter(|periods| CALENDAR_PERIODS.contains(&periods.len()))
        };
        let formats = ["%Y-%m-%d", "%Y-%m", "%Y"]
            .into_iter()
            .filter(|_| times.are_dates);
        // Of two that part the rows alike, the coarser has the shorter names.
        let periods = (formats.filter_map(of_calendar).max_by_key(Vec::len))
            .or_else(|| named(&|time| times.spell(time)))
            .unwrap_or_else(|| {
                let span = |rows: Vec<usize>| {
                    let [first, last] = [0, rows.len() - 1].map(|at| times.spell(time(rows[at])));
                    (format!("{first} to {last}"), rows)
                };
                equal_parts(&ties, EQUAL_PERIODS)
                    .into_iter()
                    .map(span)
                    .collect()
            });
        let slice = |(name, rows): (String, Vec<usize>)| self.slice(&times.column, name, &rows);
        periods.into_iter().map(slice).collect()
    }

    /// The slices whose error stands highest above that of all rows, for their size. `leading` are
    /// the columns to try, the most important first.
    pub(super) fn worst_slices(&self, encoded: &Encoded, leading: &[&str]) -> Result<Vec<Slice>> {
        let (all, overall) = (
            Vec::from_iter(0..encoded.rows()),
            of_mean_size(&self.of_row, self.draws).0,
        );
        let excess = |rows: &[usize]| {
            let gaps = rows.iter().map(|&row| self.of_row[row] - overall);
            gaps.sum::<f64>() / (rows.len() as f64).sqrt()
        };
        let mut found = Vec::new();
        for &column in leading.iter().take((CELLS / all.len()).max(MOST_SLICES)) {
            let mut parts = parts(encoded, column, &all);
            parts.retain(|(_, rows)| rows.len() >= LEAST_SLICE_ROWS && rows.len() < all.len());
            found.extend(
                (parts.into_iter()).map(|(values, rows)| (excess(&rows), column, values, rows)),
            );
            found.retain(|slice| slice.0 > 0.0);
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut own = 0;
            found.retain(|slice| {
                own += usize::from(slice.1 == column);
                slice.1 != column || own <= MOST_OF_A_COLUMN
            });
            found.truncate(MOST_SLICES);
        }
        (found.into_iter())
            .map(|(_, column, values, rows)| self.slice(column, values, &rows))
            .collect()
    }
}

/// Joins runs of rows into up to `count` parts of about equal size.
fn equal_parts(ties: &[&[usize]], count: usize) -> Vec<Vec<usize>> {
    let rows: usize = ties.iter().map(|tie| tie.len()).sum();
    let (mut parts, mut before) = (vec![Vec::new(); count], 0);
    for tie in ties {
        parts[(before + tie.len() / 2) * count / rows].extend(*tie);
        before += tie.len();
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// The rows of each of a column's categories or ranges. Text has none.
fn parts(encoded: &Encoded, column: &str, all: &[usize]) -> Vec<(String, Vec<usize>)> {
    let Some((kind, keys)) = encoded.keys_of(column, all) else {
        return Vec::new();
    };
    let mut rows = all.to_vec();
    rows.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    let mut ties = Vec::from_iter(rows.chunk_by(|&a, &b| keys[a] == keys[b]));
    let alone = |tie: &[usize]| (encoded.encoder().spell(column, keys[tie[0]]), tie.to_vec());
    match kind {
        Kind::Text | Kind::Sparse => return Vec::new(),
        Kind::Category => return ties.into_iter().map(alone).collect(),
        _ if ties.len() <= RANGES => return ties.into_iter().map(alone).collect(),
        _ => {}
    }
    let missing = ties.pop_if(|tie| keys[tie[0]].is_infinite()).map(alone);
    let present = &rows[..ties.iter().map(|tie| tie.len()).sum()];
    // Round ends read better, and quote no cell.
    let span = keys[present[present.len() * 9 / 10]] - keys[present[present.len() / 10]];
    let short = |value: f64| match kind {
        Kind::Date if span > RANGES as f64 => value.floor(),
        _ => rounded(
            value,
            2 + (value.abs() / span).log10().ceil().clamp(0.0, 13.0) as usize,
        ),
    };
    let starts = equal_parts(&ties, RANGES).into_iter().skip(1);
    let mut edges = Vec::from_iter(starts.map(|part| short(keys[part[0]])));
    edges.dedup();
    let spell = |edge: &f64| match kind {
        Kind::Date => spell_date(*edge),
        _ => edge.to_string(),
    };
    let range = |place: usize| {
        let (low, high) = (edges[..place].last(), edges.get(place));
        let name = match (low.map(spell), high.map(spell), kind) {
            (Some(low), Some(high), Kind::Date) => format!("from {low}, before {high}"),
            (Some(low), Some(high), _) => format!("{low} to under {high}"),
            (Some(low), None, Kind::Date) => format!("from {low}"),
            (Some(low), None, _) => format!("{low} or more"),
            (None, high, Kind::Date) => format!("before {}", high?),
            (None, high, _) => format!("under {}", high?),
        };
        let is_in = |&row: &usize| edges.partition_point(|&edge| edge <= keys[row]) == place;
        Some((name, present.iter().copied().filter(is_in).collect()))
    };
    (0..=edges.len()).filter_map(range).chain(missing).collect()
}
