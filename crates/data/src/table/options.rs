//! What a user can say about a file and its columns.

use encoding_rs::{Encoding, UTF_8};

use super::description::Format;
use super::error::{Error, Result};
use super::names::Names;
use super::number::Mark;

/// Overrides for files that are ambiguous. By default everything is found from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(super) delimiter: Option<char>,
    pub(super) header: Option<bool>,
    pub(super) decimal: Option<char>,
    pub(super) day_first: Option<bool>,
    pub(super) missing: Vec<String>,
    pub(super) target: Option<String>,
    pub(super) encoding: Option<String>,
    pub(super) sheet: Option<String>,
    pub(super) memory: Option<u64>,
}

impl ReadOptions {
    /// The character between cells. A space stands for any run of spaces.
    pub fn delimiter(mut self, delimiter: char) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// Whether the first row names the columns.
    pub fn header(mut self, header: bool) -> Self {
        self.header = Some(header);
        self
    }

    /// The decimal mark, `.` or `,`. The other one then separates thousands.
    pub fn decimal(mut self, mark: char) -> Self {
        self.decimal = Some(mark);
        self
    }

    /// Whether 01/02/2024 is the first of February.
    pub fn day_first(mut self, day_first: bool) -> Self {
        self.day_first = Some(day_first);
        self
    }

    /// More spellings of a missing value, such as `-999`. A schema remembers them.
    pub fn missing(mut self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        self.missing.extend(words.into_iter().map(Into::into));
        self
    }

    /// The target's name, which helps to find the header.
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.target = Some(name.into());
        self
    }

    /// The character set of a text file, such as `windows-1252`, by its name in the WHATWG
    /// Encoding Standard. By default it is UTF-8, and a byte-order mark comes first in any case.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.encoding = Some(name.into());
        self
    }

    /// The sheet of a workbook: its name, else its position from 1. By default it is the first
    /// visible one that has cells.
    pub fn sheet(mut self, name: impl Into<String>) -> Self {
        self.sheet = Some(name.into());
        self
    }

    /// Refuses a table that would take more than this many bytes. Of several limits the least holds.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(self.memory.map_or(bytes, |earlier| earlier.min(bytes)));
        self
    }

    /// `None` for UTF-8, which is checked row by row and not mended.
    pub(super) fn character_set(&self) -> Result<Option<&'static Encoding>> {
        let Some(name) = &self.encoding else {
            return Ok(None);
        };
        let found = Encoding::for_label_no_replacement(name.as_bytes());
        let found = found.ok_or_else(|| Error::UnknownEncoding { name: name.clone() })?;
        Ok((found != UTF_8).then_some(found))
    }

    pub(super) fn mark(&self) -> Option<Mark> {
        self.decimal.map(|mark| {
            if mark == ',' {
                Mark::Comma
            } else {
                Mark::Point
            }
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let refuse = |option, value, rule| {
            Err(Error::Option {
                option,
                value,
                rule,
            })
        };
        match (self.delimiter, self.decimal) {
            (Some(value), _) if !value.is_ascii() || "\"\r\n".contains(value) => refuse(
                "delimiter",
                value,
                "an ASCII character other than a quote or a line break",
            ),
            (_, Some(value)) if !".,".contains(value) => {
                refuse("decimal mark", value, "'.' or ','")
            }
            _ => Ok(()),
        }
    }
}

/// What the columns are for. Any column that is not named is a feature of the type it appears to have.
///
/// A column is given by its name, else by its position from 1, else as `first` or `last`.
#[derive(Clone, Debug)]
pub struct Roles {
    target: String,
    others: Vec<(String, Role)>,
    group: Option<String>,
    time: Option<String>,
    task: TaskChoice,
}

/// What the target holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TaskChoice {
    /// Numbers if its values are numerals that seldom repeat, as measurements are. Otherwise classes.
    #[default]
    Auto,
    /// Classes, however many there are.
    Classify,
    /// Numbers, however few distinct ones there are.
    Regress,
}

/// What [`Roles`] makes of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A feature of the type that it appears to have.
    Feature,
    /// The labels.
    Target,
    /// How much each row counts.
    Weight,
    /// Left out.
    Ignored,
    /// A feature of categories.
    Categorical,
    /// A feature of numbers.
    Numeric,
    /// A feature of free text.
    Text,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Feature => "a feature",
            Self::Target => "the target",
            Self::Weight => "the weight",
            Self::Ignored => "ignored",
            Self::Categorical => "categorical",
            Self::Numeric => "numeric",
            Self::Text => "text",
        }
    }
}

/// [`Roles`] as they apply to one table.
pub(super) struct Assigned {
    pub target: usize,
    pub task: TaskChoice,
    pub roles: Vec<Role>,
    pub group: Option<usize>,
    pub time: Option<usize>,
}

impl Assigned {
    /// The position and the role of each feature.
    pub fn features(&self) -> impl Iterator<Item = (usize, Role)> {
        let roles = self.roles.iter().copied().enumerate();
        roles.filter(|(_, role)| {
            matches!(
                role,
                Role::Feature | Role::Categorical | Role::Numeric | Role::Text
            )
        })
    }
}

impl Roles {
    /// `target` holds the classes or the numbers to predict.
    pub fn new(target: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            others: Vec::new(),
            group: None,
            time: None,
            task: TaskChoice::Auto,
        }
    }

    /// Whether the target holds classes or numbers. Naming it as categorical or numeric says so too.
    pub fn task(self, task: TaskChoice) -> Self {
        Self { task, ..self }
    }

    /// Columns to leave out.
    pub fn ignore(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(columns, Role::Ignored)
    }

    /// Columns to read as categories, whatever they hold.
    pub fn categorical(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(columns, Role::Categorical)
    }

    /// Columns to read as numbers, even if they look like ids. Words in them are missing values.
    pub fn numeric(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(columns, Role::Numeric)
    }

    /// Columns to read as free text, even if they look like ids or categories.
    pub fn text(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(columns, Role::Text)
    }

    /// The column that says how much each row counts.
    pub fn weight(mut self, column: impl Into<String>) -> Self {
        self.others.retain(|(_, role)| *role != Role::Weight);
        self.with([column], Role::Weight)
    }

    /// The column that says which rows belong together, such as a customer's id. It is no feature.
    pub fn group(self, column: impl Into<String>) -> Self {
        let group = Some(column.into());
        Self { group, ..self }
    }

    /// The column of dates or numbers that puts the rows in order. Unless it is ignored, it is a feature too.
    pub fn time(self, column: impl Into<String>) -> Self {
        let time = Some(column.into());
        Self { time, ..self }
    }

    fn with(mut self, columns: impl IntoIterator<Item: Into<String>>, role: Role) -> Self {
        self.others
            .extend(columns.into_iter().map(|column| (column.into(), role)));
        self
    }

    pub(super) fn assign(&self, columns: &[String], format: Format) -> Result<Assigned> {
        let names = Names::new(columns);
        let find = |name: &str| find_column(columns, &names, format, name);
        let target = find(&self.target)?;
        let mut roles = vec![Role::Feature; columns.len()];
        roles[target] = Role::Target;
        let mut task = self.task;
        for (name, role) in &self.others {
            let index = find(name)?;
            match (roles[index], *role) {
                (Role::Target, Role::Categorical) if task != TaskChoice::Regress => {
                    task = TaskChoice::Classify;
                }
                (Role::Target, Role::Numeric) if task != TaskChoice::Classify => {
                    task = TaskChoice::Regress;
                }
                (old, new) if old == Role::Feature || old == new => roles[index] = new,
                (old, new) => {
                    return Err(Error::TwoRoles {
                        column: columns[index].clone(),
                        first: old.name(),
                        second: new.name(),
                    });
                }
            }
        }
        let beside_target =
            |name: &Option<String>, second| match name.as_deref().map(find).transpose()? {
                Some(index) if index == target => Err(Error::TwoRoles {
                    column: columns[index].clone(),
                    first: Role::Target.name(),
                    second,
                }),
                index => Ok(index),
            };
        let group = beside_target(&self.group, "the group")?;
        if let Some(index) = group.filter(|&index| roles[index] != Role::Weight) {
            roles[index] = Role::Ignored;
        }
        Ok(Assigned {
            target,
            task,
            roles,
            group,
            time: beside_target(&self.time, "the time")?,
        })
    }
}

/// The column that a user means by `name`. `names` is the index of the `columns`.
pub(super) fn find_column(
    columns: &[String],
    names: &Names,
    format: Format,
    name: &str,
) -> Result<usize> {
    let position = || match name.trim() {
        "first" => Some(0),
        // The format names no column, and this is what its users call the label.
        "y" if format == Format::Libsvm => Some(0),
        "last" => columns.len().checked_sub(1),
        other => other.parse::<usize>().ok()?.checked_sub(1),
    };
    let found = names
        .find(name)
        .or_else(position)
        .filter(|&index| index < columns.len());
    found.ok_or_else(|| Error::NoSuchColumn {
        name: name.to_owned(),
        known: columns.to_vec(),
    })
}
