//! What training decided about each column. None of it depends on the target's values.

use std::collections::HashSet;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use genboost_boost::{Shape, Task};
use serde::{Deserialize, Serialize};

use super::levels::{LEAST_LEVEL_ROWS, Levels};
use super::sparse::SparseColumns;
use super::text::Terms;
use crate::columns::{Categories, Columns, Numbers, Values};
use crate::dataset::Features;
use crate::error::{Error, Result};
use crate::scale::Spread;
use crate::threads::map_columns;
use crate::times::spell_date;
use crate::words::rounded;

/// The year, the week and the day, in days.
pub(crate) const PERIODS: [f64; 3] = [365.2425, 7.0, 1.0];
/// The statistics of the target that a level or a bag has, if the target has as many dimensions.
/// Within this range they are limited by the features, and by the stored values, that they make.
const STATISTICS: RangeInclusive<usize> = 8..=64;
const STATISTIC_FEATURES: usize = 256;
const STATISTIC_VALUES: usize = 200_000;
const MISSING: &str = "(missing)";
/// What stands for the categories that are not stored.
pub(super) const RARE: &str = "(rare or unknown)";
const VALUES_AT_ONCE: usize = 1 << 21;

/// The columns that a model reads, and the features that it makes of each. A row is encoded by
/// its own cells alone, so it scores the same in any table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// A column of codes may stand twice in a row: with its levels, then with its number.
    pub(crate) columns: Vec<Column>,
    /// The statistics of the target for each level that has any, and for each bag.
    pub(crate) statistics: usize,
    image: Option<Shape>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Encoding {
    /// The value, then any flag, then a sine and a cosine for each cycle.
    Number {
        /// What stands for a missing value.
        fill: f64,
        /// Whether missing values have a feature that flags them.
        flag: bool,
        /// For a time, how many of [`PERIODS`] are encoded. For a number, 0.
        cycles: usize,
    },
    /// The indicators, then any frequency and statistics.
    Levels(Levels),
    /// The logarithm of the number of its terms, then its statistics.
    Text(Terms),
    /// Many columns under a name of the encoder's own, with the same features.
    Sparse(SparseColumns),
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Numbers, durations and times of day.
    Number,
    /// Categories, booleans and codes among them.
    Category,
    /// Dates, perhaps with a time.
    Date,
    /// Free text.
    Text,
    /// Numbers that are mostly 0, in one of very many such columns.
    Sparse,
}

/// A column that a model reads.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// Its name in the training table.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Number => "numeric",
            Self::Category => "categorical",
            Self::Date => "date",
            Self::Text => "text",
            Self::Sparse => "sparse",
        })
    }
}

impl Column {
    pub(super) fn kind(&self) -> Kind {
        match self.encoding {
            Encoding::Number { cycles: 0, .. } => Kind::Number,
            Encoding::Number { .. } => Kind::Date,
            Encoding::Levels(_) => Kind::Category,
            Encoding::Text(_) => Kind::Text,
            Encoding::Sparse(_) => Kind::Sparse,
        }
    }

    pub(super) fn numbers_in<'c>(&self, columns: &'c Columns) -> Result<&'c Numbers> {
        let is_date = self.kind() == Kind::Date;
        let alike = (columns.get(&self.name))
            .filter(|values| matches!(values, Values::Times(_)) == is_date);
        (alike.and_then(Values::numbers))
            .ok_or_else(|| self.missing(if is_date { "times" } else { "numbers" }))
    }

    pub(super) fn categories_in<'c>(&self, columns: &'c Columns) -> Result<&'c Categories> {
        (columns.get(&self.name).and_then(Values::categories))
            .ok_or_else(|| self.missing("categories"))
    }

    pub(super) fn texts_in<'c>(&self, columns: &'c Columns) -> Result<&'c Categories> {
        (columns.get(&self.name).and_then(Values::texts)).ok_or_else(|| self.missing("text"))
    }

    fn missing(&self, expected: &'static str) -> Error {
        let name = self.name.clone();
        Error::MissingColumn { name, expected }
    }
}

impl Encoder {
    /// Whether the column at `place` has the numbers of the codes whose categories come just before.
    pub(crate) fn is_code(&self, place: usize) -> bool {
        place > 0 && self.columns[place - 1].name == self.columns[place].name
    }

    /// Fits on `rows`, for a target with so many `dimensions`. It leaves out the columns that are
    /// constant, and returns the names of those whose every level is too rare to store.
    pub(crate) fn fit(
        features: &Features,
        rows: &[usize],
        dimensions: usize,
    ) -> (Self, Vec<String>) {
        let (mut columns, mut rare, mut image) = (Vec::new(), Vec::new(), None);
        match features {
            Features::Images { shape, .. } => image = Some(*shape),
            Features::Table(table) => {
                let (sparse, is_apart) = SparseColumns::fit(table, rows).unzip();
                let apart = (table.iter().enumerate())
                    .filter(|&(index, _)| is_apart.as_ref().is_none_or(|is_apart| is_apart[index]));
                let fit = |(_, (name, values))| (name, encodings(values, rows));
                for (name, (encodings, is_rare)) in map_columns(rows.len(), apart, fit) {
                    rare.extend(is_rare.then(|| name.to_owned()));
                    columns.extend(encodings.into_iter().flatten().map(|encoding| Column {
                        name: name.to_owned(),
                        encoding,
                    }));
                }
                columns.extend(
                    sparse
                        .filter(|sparse| !sparse.names.is_empty())
                        .map(|sparse| Column {
                            name: format!("({} sparse columns)", sparse.names.len()),
                            encoding: Encoding::Sparse(sparse),
                        }),
                );
            }
        }
        let mut encoder = Self {
            columns,
            statistics: 0,
            image,
        };
        let levels = || {
            encoder
                .levels_with_statistics()
                .filter(|&levels| levels > 0)
        };
        let affordable = (STATISTIC_FEATURES / (levels().count() + encoder.bags().count()).max(1))
            .min(STATISTIC_VALUES / levels().sum::<usize>().max(1));
        encoder.statistics =
            dimensions.min(affordable.clamp(*STATISTICS.start(), *STATISTICS.end()));
        (encoder, rare)
    }

    /// The shape of the images that it reads. `None` for a table.
    pub fn image(&self) -> Option<Shape> {
        self.image
    }

    /// The columns in use, in order, but with the sparse ones last.
    pub fn sources(&self) -> Vec<Source> {
        let (mut sources, mut seen) = (Vec::new(), HashSet::new());
        for column in &self.columns {
            let names = match &column.encoding {
                Encoding::Sparse(sparse) => &sparse.names,
                _ => std::slice::from_ref(&column.name),
            };
            sources.extend(
                names
                    .iter()
                    .filter(|&name| seen.insert(name))
                    .map(|name| Source {
                        name: name.clone(),
                        kind: column.kind(),
                    }),
            );
        }
        sources
    }

    /// The name of each column of categories, and those of them that are stored.
    pub fn levels(&self) -> impl Iterator<Item = (&str, Vec<&str>)> {
        self.columns
            .iter()
            .filter_map(|column| match &column.encoding {
                Encoding::Levels(stored) => Some((&*column.name, stored.names().collect())),
                _ => None,
            })
    }

    /// The names of the columns in use, with one name for all the sparse ones.
    pub fn groups(&self) -> Vec<&str> {
        self.grouped()
            .map(|(_, columns)| &*columns[0].name)
            .collect()
    }

    /// For each of those, its places among the columns, and those columns.
    pub(super) fn grouped(&self) -> impl Iterator<Item = (Range<usize>, &[Column])> {
        let mut end = 0;
        (self.columns.chunk_by(|a, b| a.name == b.name)).map(move |columns| {
            end += columns.len();
            (end - columns.len()..end, columns)
        })
    }

    /// One of a column's [keys](super::Encoded::keys), in words.
    pub(crate) fn spell(&self, name: &str, key: f64) -> String {
        let column = self.columns.iter().find(|column| column.name == name);
        match column.map(|column| (&column.encoding, column.kind())) {
            Some((Encoding::Levels(stored), _)) => match stored.levels.get(key as usize) {
                Some(Some(level)) if level.is_empty() => MISSING.to_owned(),
                Some(Some(level)) => level.clone(),
                _ => RARE.to_owned(),
            },
            _ if !key.is_finite() => MISSING.to_owned(),
            Some((_, Kind::Date)) => spell_date(key),
            _ => rounded(key, 6).to_string(),
        }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        let widths = self.columns.iter().map(|column| self.width_of(column));
        self.image.map_or_else(|| widths.sum(), Shape::values)
    }

    /// The rows whose features are worth holding together, for an evaluator to share out.
    pub(crate) fn rows_at_once(&self) -> usize {
        (VALUES_AT_ONCE / self.width().max(1)).clamp(1, 4096)
    }

    pub(crate) fn width_of(&self, column: &Column) -> usize {
        match &column.encoding {
            Encoding::Number { flag, cycles, .. } => 1 + usize::from(*flag) + 2 * cycles,
            Encoding::Levels(levels) => {
                levels.indicators() + usize::from(levels.has_statistics()) * (1 + self.statistics)
            }
            Encoding::Text(_) | Encoding::Sparse(_) => 1 + self.statistics,
        }
    }

    /// For each column, its number of levels if they have statistics, and else 0.
    pub(super) fn levels_with_statistics(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| match &column.encoding {
            Encoding::Levels(levels) => levels.frequencies.len(),
            _ => 0,
        })
    }

    /// The place of each column of bags, and the number of values that one may hold.
    pub(crate) fn bags(&self) -> impl Iterator<Item = (usize, usize)> {
        let columns = self.columns.iter().enumerate();
        columns.filter_map(|(index, column)| match &column.encoding {
            Encoding::Text(terms) => Some((index, terms.len())),
            Encoding::Sparse(sparse) => Some((index, sparse.names.len())),
            _ => None,
        })
    }

    pub(crate) fn has_statistics(&self) -> bool {
        self.levels_with_statistics().any(|levels| levels > 0) || self.bags().next().is_some()
    }

    /// The statistics for each level or bag, or 0 if no column has any.
    pub(crate) fn statistics_in_use(&self) -> usize {
        self.statistics * usize::from(self.has_statistics())
    }

    /// Fails unless `features` are a table, or images of its shape, as it reads.
    pub(super) fn check_kind(&self, features: &Features) -> Result<()> {
        let (expected, got) = match (self.image, features) {
            (None, Features::Table(_)) => return Ok(()),
            (Some(own), Features::Images { shape, .. }) if own == *shape => return Ok(()),
            (None, _) => ("a table", "images"),
            (Some(_), Features::Table(_)) => ("images", "a table"),
            (Some(_), _) => ("images of the shape that it was trained on", "others"),
        };
        Err(Error::WrongInput { expected, got })
    }

    /// Whether one from a file is safe to use for `task`.
    pub(crate) fn is_valid(&self, task: Task) -> bool {
        let is_valid = |column: &Column| match &column.encoding {
            Encoding::Number { fill, cycles, .. } => fill.is_finite() && *cycles <= PERIODS.len(),
            Encoding::Levels(levels) => levels.is_valid(),
            Encoding::Text(terms) => terms.is_valid(),
            Encoding::Sparse(sparse) => sparse.is_valid(),
        };
        self.statistics <= *STATISTICS.end()
            && (!self.has_statistics() || self.statistics <= task.outputs())
            && self.columns.iter().all(is_valid)
            && (self.image.is_none() || self.columns.is_empty())
    }
}

/// What becomes of a column's levels and of its numbers, and whether every level is too rare to store.
fn encodings(values: &Values, rows: &[usize]) -> ([Option<Encoding>; 2], bool) {
    if let Some(texts) = values.texts() {
        let terms = Terms::fit(texts, rows).map(Encoding::Text);
        let is_rare = terms.is_none() && !texts.counts(rows).contains(&rows.len());
        return ([terms, None], is_rare);
    }
    let categories = values.categories();
    let levels = categories.and_then(|categories| Levels::fit(categories, rows));
    let varies = |categories: &Categories| !categories.counts(rows).contains(&rows.len());
    let is_rare = levels.is_none() && categories.is_some_and(varies);
    (
        [levels.map(Encoding::Levels), number(values, rows)],
        is_rare,
    )
}

/// `None` for a column that has no numbers, or the same one in all `rows`.
fn number(values: &Values, rows: &[usize]) -> Option<Encoding> {
    let mut rows = rows.to_vec();
    // The median is stored, so it must not be a rare code.
    if let Some(categories) = values.categories() {
        let counts = categories.counts(&rows);
        rows.retain(|&row| counts[categories.codes[row] as usize] >= LEAST_LEVEL_ROWS);
    }
    let numbers = values.numbers()?.dense().of(&rows);
    let cycles = match values {
        Values::Times(_) => 2 + usize::from(numbers.iter().any(|days| days.fract().abs() > 0.0)),
        _ => 0,
    };
    let spread = Spread::of(numbers).filter(|spread| spread.varies || spread.has_missing)?;
    Some(Encoding::Number {
        fill: spread.median,
        flag: spread.has_missing,
        cycles,
    })
}
