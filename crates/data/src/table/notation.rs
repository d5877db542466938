//! How a column or a file writes its numbers and dates.

use serde::{Deserialize, Serialize};

use super::cells::{Cell, Column};
use super::date::{self, Date};
use super::number::{self, Mark, Number};

/// What is known of how a column or a file writes numbers and dates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Notation {
    pub decimal: Option<Mark>,
    pub day_first: Option<bool>,
}

/// After this many words, a column is taken to have no numbers or dates to learn from.
pub(super) const PATIENCE: u8 = 200;

impl Notation {
    /// Learns from the first cell that can be read in one way only. Each word uses up `patience`.
    pub fn learn(&mut self, column: &Column, patience: &mut u8) {
        if column.bytes().is_some() {
            return;
        }
        match column.sparse_cells() {
            Some(cells) => self.learn_from(cells.map(|(_, cell)| cell), patience),
            None => self.learn_from(column.cells(), patience),
        }
    }

    fn learn_from<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>, patience: &mut u8) {
        for cell in cells {
            if *self != Self::default() || *patience == 0 {
                return;
            }
            match cell {
                Cell::Number(value) if value.is_finite() && !number::is_whole(value) => {
                    self.decimal = Some(Mark::Point)
                }
                Cell::Number(_) => {}
                Cell::Text(text) => match number::parse(text) {
                    Some(Number::Marked(_, mark)) => self.decimal = Some(mark),
                    Some(_) => {}
                    None => match (cell.spelling(), date::parse(&cell.spelling())) {
                        (_, Some(Date::Ordered { day_first, .. })) => {
                            self.day_first = Some(day_first)
                        }
                        (word, None) if !number::is_missing_number(&word) => *patience -= 1,
                        _ => {}
                    },
                },
            }
        }
    }

    /// What no two of `columns` disagree on.
    pub fn shared(columns: &[Self]) -> Self {
        fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
            votes
                .next()
                .filter(|first| votes.all(|vote| vote == *first))
        }
        Self {
            decimal: unanimous(columns.iter().filter_map(|column| column.decimal)),
            day_first: unanimous(columns.iter().filter_map(|column| column.day_first)),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            decimal: self.decimal.or(other.decimal),
            day_first: self.day_first.or(other.day_first),
        }
    }
}
