//! Finding the training table's columns in another table.

use super::fields::{Naming, Schema, Stored};
use crate::table::contents::Table;
use crate::table::description::Format;
use crate::table::error::{Error, Result};
use crate::table::names::Names;
use crate::table::warning::Warning;

pub(super) struct Matched {
    /// For each training column, where it is. A feature is absent only from LIBSVM, where it is 0.
    pub columns: Vec<Option<usize>>,
    pub warning: Option<Warning>,
}

impl Naming {
    pub fn of(table: &Table) -> Self {
        match table.description.format {
            Format::Libsvm => Self::Libsvm,
            _ if table.description.header => Self::Header,
            _ => Self::Position,
        }
    }
}

impl Matched {
    pub fn new(Schema(stored): &Schema, table: &Table) -> Result<Self> {
        let columns = match stored.names == table.names {
            true => (0..stored.names.len()).map(Some).collect(),
            false => by_name(stored, table),
        };
        let used = || stored.fields.iter().map(|field| field.column);
        let matched = |columns, warning| Ok(Self { columns, warning });
        match (stored.naming, Naming::of(table)) {
            _ if stored.names == table.names => matched(columns, None),
            (Naming::Libsvm, Naming::Libsvm) => {
                check_index_base(&stored.names, &table.names)?;
                matched(columns, None)
            }
            (_, Naming::Libsvm) => by_index(stored, table),
            (naming, Naming::Position) => matched(
                by_position(stored, table)?,
                (naming != Naming::Position).then_some(Warning::MatchedByPosition),
            ),
            (naming, Naming::Header)
                if naming != Naming::Header && used().all(|column| columns[column].is_none()) =>
            {
                matched(
                    by_position(stored, table)?,
                    Some(Warning::MatchedByPosition),
                )
            }
            (_, Naming::Header) => {
                let missing: Vec<_> = used()
                    .filter(|&column| columns[column].is_none())
                    .map(|column| stored.names[column].clone())
                    .collect();
                if !missing.is_empty() {
                    return Err(Error::MissingColumns {
                        missing,
                        found: table.names.clone(),
                    });
                }
                matched(columns, None)
            }
        }
    }
}

/// Whether the columns of a LIBSVM file start at the index 0.
pub(super) fn counts_from_zero(names: &[String]) -> bool {
    names.get(1).is_some_and(|name| name == "feature_0")
}

/// Refuses a file that has an index beyond one end of training's, and lacks the one at the other.
fn check_index_base(trained: &[String], found: &[String]) -> Result<()> {
    let range = |names: &[String]| {
        let zero = usize::from(counts_from_zero(names));
        (1 - zero, names.len() - 1 - zero)
    };
    let ((first, last), (least, most)) = (range(trained), range(found));
    let (index, absent) = match (first, least) {
        (0, 1) if most > last => (most, 0),
        (1, 0) if most < last => (0, last),
        _ => return Ok(()),
    };
    Err(Error::IndexBase {
        index,
        absent,
        first,
        last,
    })
}

fn by_name(stored: &Stored, table: &Table) -> Vec<Option<usize>> {
    let (trained, found) = (Names::new(&stored.names), Names::new(&table.names));
    // The match has to hold both ways, or `X` could stand in for a missing `x`.
    let find = |(column, name): (usize, &String)| {
        found
            .find(name)
            .filter(|&index| trained.find(&table.names[index]) == Some(column))
    };
    stored.names.iter().enumerate().map(find).collect()
}

/// The table has every training column, or lacks the target, or lacks the weight too.
fn by_position(stored: &Stored, table: &Table) -> Result<Vec<Option<usize>>> {
    let absent = match stored.names.len().checked_sub(table.names.len()) {
        // LIBSVM does not tell where a table would have its target.
        Some(0) if stored.naming != Naming::Libsvm => [None, None],
        Some(1) => [Some(stored.target), None],
        Some(2) if stored.weight.is_some() => [Some(stored.target), stored.weight],
        _ => return Err(wrong_width(stored, table.names.len())),
    };
    let mut positions = 0..;
    Ok((0..stored.names.len())
        .map(|column| {
            if absent.contains(&Some(column)) {
                None
            } else {
                positions.next()
            }
        })
        .collect())
}

/// LIBSVM's indices stand for the training columns other than the target, in their order.
fn by_index(stored: &Stored, table: &Table) -> Result<Matched> {
    if table.names.len() > stored.names.len() {
        return Err(wrong_width(stored, table.names.len() - 1));
    }
    let mut positions = 1..table.names.len();
    let columns = (0..stored.names.len())
        .map(|column| {
            if column == stored.target {
                Some(0)
            } else {
                positions.next()
            }
        })
        .collect();
    let certain = counts_from_zero(&table.names) || table.names.len() == stored.names.len();
    Ok(Matched {
        columns,
        warning: (!certain).then_some(Warning::IndicesFromOne),
    })
}

fn wrong_width(stored: &Stored, got: usize) -> Error {
    Error::Width {
        got,
        features: stored.names.len() - 1,
        names: stored.names.clone(),
    }
}
