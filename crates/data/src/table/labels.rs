//! The target column, as classes or as numbers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use foldhash::fast::RandomState;
use genboost_learn::spelling::unquoted;

use super::cells::{Cell, spell};
use super::contents::Table;
use super::error::{Error, Result};
use super::limits::MAX_CLASSES;
use super::names::{self, tidy};
use super::notation::Notation;
use super::number::{self, Number};
use super::options::{Assigned, Roles, TaskChoice};
use super::reading::Reading;
use super::warning::Warning;

/// The rows of a table that have a label, and their classes or their numbers.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Labels {
    /// The classes as they were spelled: by value if all are numbers, else by their bytes.
    pub classes: Vec<String>,
    /// The rows that have a label, from 0.
    pub rows: Vec<usize>,
    /// The class of each of those rows.
    pub labels: Vec<usize>,
    /// Or else the number of each. There are then no classes.
    pub numbers: Vec<f64>,
}

impl Table {
    /// The labels alone.
    pub fn labels(&self, roles: &Roles) -> Result<Labels> {
        let assigned = roles.assign(&self.names, self.description.format)?;
        let ((labels, _), _) = fit(self, &assigned, &mut Vec::new())?;
        Ok(labels)
    }
}

/// The labels as [`look_up`] gives them, and whether they are words. Among words, a marker such as
/// `NA` is one of them.
pub(super) fn fit(
    table: &Table,
    roles: &Assigned,
    warnings: &mut Vec<Warning>,
) -> Result<((Labels, Option<Warning>), bool)> {
    let reading = Reading::new(table, roles.target, Notation::default(), &[]);
    let column = reading.name().to_owned();
    if roles.task == TaskChoice::Regress
        || (roles.task == TaskChoice::Auto && is_measured(&reading))
    {
        let found = numbers(&reading)?;
        return match found
            .0
            .numbers
            .iter()
            .all(|&number| number == found.0.numbers[0])
        {
            true => Err(Error::OneNumber { column }),
            false => Ok((found, false)),
        };
    }
    let mut spellings = BTreeMap::<_, usize>::new();
    for cell in reading
        .cells()
        .filter(|&cell| !reading.is_surely_missing(cell))
    {
        *spellings.entry(cell.spelling()).or_default() += 1;
    }
    let is_word = |label: &str| {
        !number::is_missing(label) && value(label).is_none() && number::truth(label).is_none()
    };
    let words = spellings.keys().any(|label| is_word(label));
    spellings.retain(|label, _| words || !number::is_missing(label));
    let markers = spellings.keys().filter(|label| number::is_missing(label));
    let labels = Vec::from_iter(markers.map(|label| label.to_string()));
    if !labels.is_empty() {
        warnings.push(Warning::MarkerLabels { labels });
    }

    let mut counted: Vec<(String, usize)> = Vec::new();
    let mut by_key = HashMap::<_, usize>::new();
    for (spelling, count) in spellings {
        // 1 and 1.0 are one class, but 1.1 and 1.10 may be two chapters.
        let whole = value(&spelling)
            .filter(|value| value.fract() == 0.0)
            .map(spell);
        let key = whole.or_else(|| number::truth(&spelling).map(|truth| truth.to_string()));
        let key = key.unwrap_or_else(|| tidy(spelling.clone()).into_owned());
        match *by_key.entry(key).or_insert(counted.len()) {
            class if class < counted.len() => {
                warnings.push(Warning::MergedLabels {
                    kept: counted[class].0.clone(),
                    merged: spelling.into_owned(),
                });
                counted[class].1 += count;
            }
            _ => counted.push((spelling.into_owned(), count)),
        }
    }

    let (distinct, rows) = (counted.len(), counted.iter().map(|(_, count)| count).sum());
    match counted.as_slice() {
        [] if table.rows() == 0 => return Err(Error::NoRows),
        [] => return Err(Error::NoLabels { column }),
        [(class, _)] => {
            return Err(Error::OneClass {
                column,
                class: class.clone(),
            });
        }
        _ if distinct > MAX_CLASSES => return Err(Error::TooManyClasses { column, distinct }),
        _ if roles.task == TaskChoice::Auto && seldom_repeat(distinct, rows) => {
            return Err(Error::NotClasses {
                column,
                distinct,
                rows,
            });
        }
        _ => {}
    }

    let mut classes: Vec<_> = counted.into_iter().map(|(class, _)| class).collect();
    if classes.iter().all(|class| value(class).is_some()) {
        classes.sort_by(|a, b| value(a).unwrap_or(0.0).total_cmp(&value(b).unwrap_or(0.0)));
    }
    let mut by_look = HashMap::new();
    for class in &classes {
        if let Some(first) = by_look.insert(names::loose(class.trim_end_matches('.')), class) {
            warnings.push(Warning::SimilarLabels {
                first: first.clone(),
                second: class.clone(),
            });
        }
    }
    Ok((look_up(&reading, &classes, words)?, words))
}

/// As ids and measurements do.
fn seldom_repeat(distinct: usize, rows: usize) -> bool {
    (distinct == rows && distinct > 4) || (distinct * 2 > rows && distinct > 20)
}

/// Whether the column holds numbers that are too many, for its rows, to name classes.
fn is_measured(reading: &Reading) -> bool {
    let found = reading.numbers();
    let cells = Vec::from_iter(reading.cells());
    let distinct_of = |rows: &[usize]| {
        HashSet::<_>::from_iter(rows.iter().map(|&row| cells[row].spelling())).len()
    };
    let mut values = found.values;
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    let equal = Vec::from_iter(values.chunk_by(f64::eq).map(<[f64]>::len));
    let (distinct, rows) = (
        equal.len() + distinct_of(&found.ambiguous),
        values.len() + found.ambiguous.len(),
    );
    let lone = equal.iter().filter(|&&count| count == 1).count();
    let has_fractions = values.iter().any(|value| value.fract() != 0.0);
    distinct >= 9 * distinct_of(&found.words)
        && (seldom_repeat(distinct, rows)
            || distinct > MAX_CLASSES
            || (has_fractions && (distinct > 20 || (distinct > 4 && distinct * 2 > rows)))
            || (distinct > 50 && lone * 4 > distinct))
}

/// Finds the number of each row that has one, and warns of any that have none. A word is refused,
/// as it may stand for a value, such as one below a limit of detection.
pub(super) fn numbers(reading: &Reading) -> Result<(Labels, Option<Warning>)> {
    let found = reading.numbers();
    reading.unambiguous(&found, false)?;
    if let Some(&row) = found.words.iter().chain(&found.infinite).min() {
        return Err(Error::TargetNotNumber(reading.place(row)));
    }
    let (rows, empty): (Vec<_>, Vec<_>) =
        (0..found.values.len()).partition(|&row| !found.values[row].is_nan());
    let labels = Labels {
        numbers: rows.iter().map(|&row| found.values[row]).collect(),
        rows,
        ..Labels::default()
    };
    with_unlabelled(reading, labels, &empty)
}

/// Adds a warning of the `empty` rows. Fails if there are no others.
fn with_unlabelled(
    reading: &Reading,
    found: Labels,
    empty: &[usize],
) -> Result<(Labels, Option<Warning>)> {
    if found.rows.is_empty() {
        let column = reading.name().to_owned();
        return Err(Error::NoLabels { column });
    }
    let unlabelled = empty.first().map(|&first| Warning::EmptyLabels {
        rows: empty.len(),
        first: reading.place(first),
    });
    Ok((found, unlabelled))
}

/// The number that a label spells, if it is short enough to be exact.
fn value(label: &str) -> Option<f64> {
    let (Number::Plain(value) | Number::Marked(value, _) | Number::Either { decimal: value, .. }) =
        number::parse(label.as_bytes())?;
    let bare = label
        .chars()
        .all(|c| c.is_ascii_digit() || "+-−.,eE".contains(c));
    // 1,000 may be a thousand, so it is not a spelling of 1.
    let doubtful = label.ends_with(",000");
    (bare && !doubtful && value.abs() < 1e15).then_some(value)
}

/// What a label has in common with its other spellings.
fn loose(label: &str) -> String {
    let number = value(label).or_else(|| number::truth(label).map(f64::from));
    number.map_or_else(|| tidy(unquoted(label).into()).to_lowercase(), spell)
}

/// Finds the class of each row that has a label, and warns of any that have none.
pub(super) fn look_up(
    reading: &Reading,
    classes: &[String],
    words: bool,
) -> Result<(Labels, Option<Warning>)> {
    let exact: HashMap<_, _, RandomState> = classes.iter().map(String::as_str).zip(0..).collect();
    let mut similar = HashMap::new();
    for (index, class) in classes.iter().enumerate() {
        similar
            .entry(loose(class))
            .and_modify(|found| *found = None)
            .or_insert(Some(index));
    }
    let cells: Vec<Cell> = reading.cells().collect();
    let mut found = Labels {
        classes: classes.to_vec(),
        ..Labels::default()
    };
    let (mut empty, mut unknown) = (Vec::new(), Vec::new());
    for (row, &cell) in cells.iter().enumerate() {
        let label = cell.spelling();
        match exact
            .get(&*label)
            .copied()
            .or_else(|| *similar.get(&loose(&label))?)
        {
            _ if reading.is_surely_missing(cell) || (!words && number::is_missing(&label)) => {
                empty.push(row)
            }
            Some(class) => {
                found.rows.push(row);
                found.labels.push(class);
            }
            None => unknown.push(row),
        }
    }
    if let Some(&first) = unknown.first() {
        let labels: BTreeSet<_> = unknown
            .iter()
            .map(|&row| cells[row].spelling().into_owned())
            .collect();
        return Err(Error::UnknownLabels {
            rows: unknown.len(),
            first_row: reading.place(first).row,
            unknown: labels.into_iter().collect(),
            known: found.classes,
        });
    }
    with_unlabelled(reading, found, &empty)
}
