//! The tables as plain text in rows and columns. Each format renders this, and escapes it.

use crate::study::layout::Table;

pub struct Section<'a> {
    pub table: &'a Table,
    /// Names the scale, so that no figure appears without it.
    pub label: String,
    pub grid: Grid,
    pub notes: Vec<String>,
}

impl Section<'_> {
    pub fn heading(&self) -> String {
        let table = self.table;
        format!("{}: {} ({})", table.caption(), table.title, self.label)
    }
}

/// The first column names the rows.
pub struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

pub enum Row {
    Cells(Vec<Text>),
    /// A heading for the rows below.
    Divider(&'static str),
}

/// What one cell says.
#[derive(Clone, Default)]
pub struct Text {
    pub ours: String,
    /// Letters, to be raised after `ours`.
    pub marks: String,
    pub interval: Option<String>,
    /// The paper's figure, to be shown in brackets.
    pub reference: Option<String>,
}

impl Text {
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            ours: text.into(),
            ..Self::default()
        }
    }

    /// `ours`, with its marks in the form that `raised` gives them.
    pub fn marked(&self, escape: impl Fn(&str) -> String, raised: fn(&str) -> String) -> String {
        match self.marks.as_str() {
            "" => escape(&self.ours),
            marks => escape(&self.ours) + &raised(marks),
        }
    }

    /// What follows `ours`.
    pub fn context(&self) -> impl Iterator<Item = String> {
        let reference = self.reference.as_ref().map(|text| format!("({text})"));
        [self.interval.clone(), reference].into_iter().flatten()
    }
}

impl Grid {
    /// Cuts the grid into parts of at most `columns` columns besides the first, all about as wide.
    pub fn parts(&self, columns: usize) -> Vec<Self> {
        let all: Vec<_> = (1..self.header.len()).collect();
        let even = all.len().div_ceil(all.len().div_ceil(columns).max(1));
        let part = |chosen: &[usize]| {
            let indices = || [0].iter().chain(chosen);
            let row = |row: &Row| match row {
                Row::Cells(cells) => Row::Cells(indices().map(|&i| cells[i].clone()).collect()),
                Row::Divider(text) => Row::Divider(text),
            };
            Self {
                header: indices().map(|&i| self.header[i].clone()).collect(),
                rows: self.rows.iter().map(row).collect(),
            }
        };
        all.chunks(even.max(1)).map(part).collect()
    }
}

pub fn column_name(dataset: &str, stand_in: bool) -> String {
    format!("{dataset}{}", if stand_in { " (stand-in)" } else { "" })
}
