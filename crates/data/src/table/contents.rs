//! A table in memory.

use genboost_learn::threads::map_columns;
use ndarray::ArrayView2;

use super::cells::Column;
use super::description::{Description, Format};
use super::error::{Error, Result};
use super::names::{self, Names};
use super::notation::{Notation, PATIENCE};
use super::options::{ReadOptions, find_column};
use super::room::{Room, check_cells, check_columns};
use super::warning::Warning;

/// Named columns of cells, whose types are not yet decided.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) names: Vec<String>,
    pub(super) columns: Vec<Column>,
    /// Where a user finds each row: its line in a text file.
    pub(super) lines: Vec<usize>,
    /// The columns at the left that a header leaves unnamed, as pandas and R do their index.
    pub(super) index_columns: usize,
    /// The columns that the file itself declares to be categories.
    pub(super) nominal: Vec<usize>,
    /// The bytes of text in the cells, and the limits on them and on the rows.
    pub(super) text_bytes: usize,
    pub(super) room: Room,
    pub(super) notations: Vec<Notation>,
    /// What the columns' notations agree on.
    pub(super) notation: Notation,
    /// What they agreed on before this chunk of a stream, and each column's patience within it.
    earlier_notation: Notation,
    patience: Vec<u8>,
    /// Whether a pipe paused before the chunk was full, so that the next rows still belong to it.
    pub(super) is_paused: bool,
    pub(super) options: ReadOptions,
    pub(super) description: Description,
    pub(super) warnings: Vec<Warning>,
}

impl Table {
    /// Copies an array, as a table without a header. NaN is a missing value.
    pub fn from_array<T: Copy + Into<f64>>(array: ArrayView2<'_, T>) -> Result<Self> {
        let description = Description {
            header: false,
            ..Description::new(Format::Memory)
        };
        check_cells(array.nrows(), array.ncols())?;
        let mut table = Self::new(vec![String::new(); array.ncols()], description)?;
        for row in array.rows() {
            table
                .columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, &value)| column.push_number(value.into()));
        }
        table.lines.extend(1..=array.nrows());
        table.learn_notation();
        Ok(table)
    }

    /// Adds a last column, such as the labels of an array.
    pub fn with_column(
        mut self,
        name: &str,
        values: impl IntoIterator<Item: ToString>,
    ) -> Result<Self> {
        let mut column = Column::default();
        values
            .into_iter()
            .for_each(|value| column.push_text(value.to_string().trim()));
        let got = column.cells().count();
        if got != self.rows() {
            return Err(Error::Length {
                expected: self.rows(),
                got,
            });
        }
        self.names.push(name.trim().to_owned());
        self.names = names::complete(self.names)?;
        self.columns.push(column);
        self.learn_notation();
        Ok(self)
    }

    /// The number of rows, without the header.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The columns' names. One that has none is `column_1`, `column_2` and so on, by its position.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A column's cells as they were spelled. It is given by its name, or else as in [`Roles`](super::Roles).
    pub fn cells(&self, column: &str) -> Result<Vec<String>> {
        let (names, format) = (Names::new(&self.names), self.description.format);
        Ok(self.spellings(find_column(&self.names, &names, format, column)?))
    }

    pub(super) fn spellings(&self, column: usize) -> Vec<String> {
        let cells = self.columns[column].cells();
        cells.map(|cell| cell.spelling().into_owned()).collect()
    }

    /// How the table was read.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// What was skipped or assumed in reading.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(super) fn new(names: Vec<String>, description: Description) -> Result<Self> {
        check_columns(names.len())?;
        let first_named = names.iter().position(|name| !name.is_empty());
        Ok(Self {
            index_columns: first_named.unwrap_or(0),
            nominal: Vec::new(),
            text_bytes: 0,
            room: Room::default(),
            columns: vec![Column::default(); names.len()],
            names: names::complete(names)?,
            lines: Vec::new(),
            notations: Vec::new(),
            notation: Notation::default(),
            earlier_notation: Notation::default(),
            patience: Vec::new(),
            is_paused: false,
            options: ReadOptions::default(),
            description,
            warnings: Vec::new(),
        })
    }

    /// Counts one more row, which has `text` bytes and stands in `line` of its file.
    pub(super) fn add_row(&mut self, line: usize, text: usize) -> Result<()> {
        self.lines.push(line);
        self.text_bytes += text;
        (self.room).check(self.rows(), self.columns.len(), self.text_bytes)
    }

    /// With the rows of `later` too, and what they showed of the notation.
    pub(super) fn followed_by(mut self, later: &Self) -> Self {
        let columns = self.columns.iter_mut().zip(&later.columns);
        columns.for_each(|(all, more)| all.extend(more));
        self.lines.extend(&later.lines);
        self.notations.clone_from(&later.notations);
        self.notation = later.notation;
        self
    }

    /// Takes in the rows just added. What earlier chunks of a stream showed still holds.
    pub(super) fn learn_notation(&mut self) {
        self.earlier_notation = self.notation;
        self.patience.clear();
        self.learn_more_notation();
    }

    /// The same for further rows of one chunk. It ends as if they had all come together.
    pub(super) fn learn_more_notation(&mut self) {
        let width = self.columns.len();
        self.notations.resize(width, Notation::default());
        self.patience.resize(width, PATIENCE);
        let columns = (self.notations.iter_mut().zip(&mut self.patience)).zip(&self.columns);
        map_columns(
            self.lines.len(),
            columns,
            |((notation, patience), column)| notation.learn(column, patience),
        );
        self.notation = self.earlier_notation.or(Notation::shared(&self.notations));
        self.description.decimal_comma =
            self.options.mark().or(self.notation.decimal) == Some(super::number::Mark::Comma);
        self.description.rows = self.rows();
        self.description.columns = self.columns.len();
    }
}
