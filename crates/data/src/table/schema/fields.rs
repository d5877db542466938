//! The schema as a model file holds it, and the checks that make a loaded one safe to use.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::table::contents::Table;
use crate::table::error::Result;
use crate::table::limits::{MAX_CLASSES, MAX_COLUMNS};
use crate::table::notation::Notation;
use crate::table::options::ReadOptions;
use crate::table::read::{self, Expected};
use crate::table::reading::{Reading, Values};

/// Turns tables into typed columns, and the target into classes or numbers.
///
/// A row is typed by its own cells alone, so it is the same in any file. Of the cells that it was
/// inferred from, a schema holds only the classes, and any odd spellings of categories that three
/// or more rows have. It is checked when it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Schema(pub(super) Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    /// Every column of the training table, in its order.
    pub names: Vec<String>,
    pub naming: Naming,
    /// A file with the same delimiter is taken to write numbers in the same way.
    pub delimiter: Option<char>,
    pub missing: Vec<String>,
    pub target: usize,
    pub weight: Option<usize>,
    pub group: Option<usize>,
    /// It may be among the `fields` too.
    pub time: Option<Field>,
    pub classes: Vec<String>,
    /// Whether the classes are words, among which `NA` is a label and not a missing one.
    pub word_labels: bool,
    pub fields: Vec<Field>,
}

/// How the training table named its columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Naming {
    Header,
    Position,
    Libsvm,
}

/// One column in use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Field {
    /// Its position in the training table.
    pub column: usize,
    pub notation: Notation,
    pub holds: Type,
    /// Whether words may stand among its numbers or times. If not, `true` and `false` are 1 and 0.
    pub lenient: bool,
    /// Unusual ways in which training wrote its common categories, each with the category.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spellings: Vec<(String, String)>,
}

impl Field {
    /// The cells as numbers, as seconds, or for times as days.
    pub fn values(&self, reading: &Reading) -> Values {
        match self.holds {
            Type::Times { wall_clock } => reading.dates(wall_clock),
            Type::Durations => reading.durations(),
            _ => reading.numbers(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Type {
    Numbers,
    /// These and times of day become seconds.
    Durations,
    /// A time with an offset is taken by the wall clock, or else in UTC.
    Times {
        wall_clock: bool,
    },
    /// Numerals that are `spelled` keep their zeros. The user or the file `declared` the type.
    Categories {
        spelled: bool,
        declared: bool,
    },
    Codes,
    Text,
}

impl TryFrom<Stored> for Schema {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let distinct = |items: &[String]| items.iter().collect::<HashSet<_>>().len() == items.len();
        // LIBSVM's label and index 0 come on top of the limit.
        if !(2..=MAX_COLUMNS + 2).contains(&stored.names.len()) || !distinct(&stored.names) {
            return Err("its column names are too few, too many or repeated");
        }
        if stored.classes.len() == 1
            || stored.classes.len() > MAX_CLASSES
            || !distinct(&stored.classes)
        {
            return Err("its classes are too few, too many or repeated");
        }
        let (mut used, features) = (
            HashSet::new(),
            stored.fields.iter().map(|field| field.column),
        );
        let is_sound = features
            .chain(stored.weight)
            .chain([stored.target])
            .all(|column| column < stored.names.len() && used.insert(column))
            && (stored
                .time
                .iter()
                .map(|time| time.column)
                .chain(stored.group))
            .all(|column| column < stored.names.len());
        match is_sound {
            true => Ok(Self(stored)),
            false => Err("it uses a column twice, or one that it does not name"),
        }
    }
}

impl Schema {
    /// The labels as they were spelled, in the order of their indices. A target of numbers has none.
    pub fn classes(&self) -> &[String] {
        &self.0.classes
    }

    /// The names of all the training table's columns.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// Whether those names came with the table, and were not made up from positions.
    pub fn has_header(&self) -> bool {
        self.0.naming == Naming::Header
    }

    /// The name of the column that grouped the training rows, if one did.
    pub fn group(&self) -> Option<&str> {
        self.0.group.map(|column| self.0.names[column].as_str())
    }

    /// The name of the column that put them in the order of time, if one did.
    pub fn time(&self) -> Option<&str> {
        (self.0.time.as_ref()).map(|time| self.0.names[time.column].as_str())
    }

    /// The name of the target column.
    pub fn target(&self) -> &str {
        &self.0.names[self.0.target]
    }

    /// The name of the column that weighed the training rows, if one did.
    pub fn weight(&self) -> Option<&str> {
        self.0.weight.map(|column| self.0.names[column].as_str())
    }

    /// The number of the training table's other columns, whether they are read or left out.
    pub fn other_columns(&self) -> usize {
        self.0.names.len() - 1 - usize::from(self.0.weight.is_some())
    }

    /// Leaves out the features whose names are not to `keep`. A table then need not have them.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        let Stored { names, fields, .. } = &mut self.0;
        fields.retain(|field| keep(&names[field.column]));
    }

    /// As [`Table::read`], with the training table's names to settle the header and delimiter.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table> {
        read::from_path(path.as_ref(), options, Some(self.expected()))?.rest()
    }

    /// As [`Schema::read`], from a pipe or from bytes.
    pub fn read_from(
        &self,
        input: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Table> {
        read::from_input(Box::new(input), options, Some(self.expected()))?.rest()
    }

    pub(super) fn expected(&self) -> Expected<'_> {
        let all = self.0.names.len();
        Expected {
            names: &self.0.names,
            delimiter: self.0.delimiter,
            libsvm: self.0.naming == Naming::Libsvm,
            widths: [self.other_columns(), all - 1, all],
        }
    }
}
