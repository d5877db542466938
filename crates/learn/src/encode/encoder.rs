//! What training decided about each column. None of it depends on the target's values.

use std::fmt;

use genboost_boost::{Shape, Task};
use serde::{Deserialize, Serialize};

use super::levels::{LEAST_LEVEL_ROWS, Levels};
use crate::columns::{Categories, Columns, Numbers, Values};
use crate::dataset::Features;
use crate::error::{Error, Result};
use crate::scale::Spread;
use crate::threads::map_columns;

/// The year, the week and the day, in days.
pub(super) const PERIODS: [f64; 3] = [365.2425, 7.0, 1.0];
/// The most statistics of the target that a level has.
const MAX_STATISTICS: usize = 8;

/// The columns that a model reads, and the features that it makes of each. A row is encoded by
/// its own cells alone, so it scores the same in any table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    /// A column of codes may stand twice in a row: with its levels, then with its number.
    pub(super) columns: Vec<Column>,
    /// The statistics of the target for each level that has any.
    pub(super) statistics: usize,
    image: Option<Shape>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Column {
    pub(super) name: String,
    pub(super) encoding: Encoding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Encoding {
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
        })
    }
}

impl Column {
    pub(super) fn kind(&self) -> Kind {
        match self.encoding {
            Encoding::Number { cycles: 0, .. } => Kind::Number,
            Encoding::Number { .. } => Kind::Date,
            Encoding::Levels(_) => Kind::Category,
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

    fn missing(&self, expected: &'static str) -> Error {
        let name = self.name.clone();
        Error::MissingColumn { name, expected }
    }
}

impl Encoder {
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
                let fit = |(name, values)| (name, encodings(values, rows));
                for (name, (encodings, is_rare)) in map_columns(rows.len(), table.iter(), fit) {
                    rare.extend(is_rare.then(|| name.to_owned()));
                    columns.extend(encodings.into_iter().flatten().map(|encoding| Column {
                        name: name.to_owned(),
                        encoding,
                    }));
                }
            }
        }
        let statistics = dimensions.min(MAX_STATISTICS);
        (
            Self {
                columns,
                statistics,
                image,
            },
            rare,
        )
    }

    /// The shape of the images that it reads. `None` for a table.
    pub fn image(&self) -> Option<Shape> {
        self.image
    }

    /// The columns in use, in order.
    pub fn sources(&self) -> Vec<Source> {
        let columns = self.columns.chunk_by(|a, b| a.name == b.name);
        let source = |columns: &[Column]| Source {
            name: columns[0].name.clone(),
            kind: columns[0].kind(),
        };
        columns.map(source).collect()
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        let widths = self.columns.iter().map(|column| self.width_of(column));
        self.image.map_or_else(|| widths.sum(), Shape::values)
    }

    pub(super) fn width_of(&self, column: &Column) -> usize {
        match &column.encoding {
            Encoding::Number { flag, cycles, .. } => 1 + usize::from(*flag) + 2 * cycles,
            Encoding::Levels(levels) => {
                levels.indicators() + usize::from(levels.has_statistics()) * (1 + self.statistics)
            }
        }
    }

    /// For each column, its number of levels if they have statistics, and else 0.
    pub(super) fn levels_with_statistics(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| match &column.encoding {
            Encoding::Levels(levels) => levels.frequencies.len(),
            Encoding::Number { .. } => 0,
        })
    }

    pub(crate) fn has_statistics(&self) -> bool {
        self.levels_with_statistics().any(|levels| levels > 0)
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
        };
        self.statistics <= MAX_STATISTICS
            && (!self.has_statistics() || self.statistics <= task.outputs())
            && self.columns.iter().all(is_valid)
            && (self.image.is_none() || self.columns.is_empty())
    }
}

/// What becomes of a column's levels and of its numbers, and whether every level is too rare to store.
fn encodings(values: &Values, rows: &[usize]) -> ([Option<Encoding>; 2], bool) {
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
    let numbers = values.numbers()?.of(&rows);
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
