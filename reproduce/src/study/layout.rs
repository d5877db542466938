//! Which rows and columns the tables have, and the paper's figure for each cell.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::run::{Learner, Written};

/// The layout that is built into the binary.
pub static LAYOUT: LazyLock<Layout> = LazyLock::new(Layout::built_in);

/// Every table that the harness can fill.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub tables: Vec<Table>,
    pub methods: BTreeMap<String, Method>,
    pub datasets: BTreeMap<String, Dataset>,
    #[serde(skip)]
    published: Value,
}

/// What a row of a table trains.
#[derive(Deserialize)]
pub struct Method {
    pub learner: Learner,
    #[serde(default)]
    pub fixed_rounds: bool,
    /// The sign that `growth` must have for the row to deserve its name.
    pub growth_sign: Option<i64>,
    /// The row whose every setting it takes.
    pub control_of: Option<String>,
    /// The row whose protocol and published figure it is held to. It runs only where it is named.
    pub variant_of: Option<String>,
    /// The built-in scale at which that row has this one's settings.
    pub from_scale: Option<String>,
    #[serde(flatten)]
    pub settings: Written,
}

/// What is known of a column before its data is read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dataset {
    pub train_rows: usize,
    pub test_rows: usize,
    pub classes: usize,
    pub features: usize,
    /// Whether its networks have convolutional blocks.
    #[serde(default)]
    pub conv: bool,
    /// What it is, if it is not the paper's data.
    pub stand_in: Option<String>,
    /// The checksum of the data as the authors split it, if its test rows are drawn.
    pub authors_split: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The paper's number for it, or the name of a study of our own.
    pub id: String,
    pub title: String,
    pub kind: Kind,
    #[serde(default)]
    pub methods: Vec<String>,
    /// Rows that the paper does not have.
    #[serde(default)]
    pub beyond: Vec<String>,
    #[serde(default)]
    pub datasets: Vec<String>,
}

/// What a table shows.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A row for each method and a column for each data set.
    Accuracy,
    /// A row for each method and a column for each round.
    ByRound,
    /// A line for each seed of each two rows, with the first round and the last.
    Pairs,
    /// The rows and classes of each data set.
    Sizes,
    /// The grids of the experiment.
    Settings,
}

/// A test accuracy of the paper, in percent.
#[derive(Clone, Copy)]
pub struct Published {
    pub accuracy: f64,
    pub spread: Option<f64>,
}

impl Table {
    /// The table's name in `tables.csv` and `published-tables.json`.
    pub fn name(&self) -> String {
        format!("table{}", self.id)
    }

    /// What a reader calls it.
    pub fn caption(&self) -> String {
        let word = if self.kind == Kind::Pairs {
            "Study"
        } else {
            "Table"
        };
        format!("{word} {}", self.id)
    }

    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().chain(&self.beyond).map(String::as_str)
    }

    /// The data set and method of each cell that has to be trained, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (&str, &str)> {
        let trained = matches!(self.kind, Kind::Accuracy | Kind::ByRound | Kind::Pairs);
        let rows = self.rows().filter(move |_| trained);
        rows.flat_map(|row| self.datasets.iter().map(move |d| (d.as_str(), row)))
    }
}

impl Layout {
    fn built_in() -> Self {
        let mut layout: Self = toml::from_str(include_str!("../../experiments/tables.toml"))
            .expect("the built-in tables.toml is valid");
        layout.published = serde_json::from_str(include_str!("../../published-tables.json"))
            .expect("the built-in published-tables.json is valid");
        let all = layout.dataset_names();
        let all: Vec<_> = all.into_iter().map(str::to_owned).collect();
        for table in layout.tables.iter_mut().filter(|t| t.datasets.is_empty()) {
            table.datasets.clone_from(&all);
        }
        layout
    }

    /// The paper's figure, if it has this cell. Only a table by round needs `round`.
    pub fn published(
        &self,
        table: &Table,
        (dataset, method): (&str, &str),
        round: Option<usize>,
    ) -> Option<Published> {
        let method = self.in_paper(method);
        let figures = &self.published[table.name()];
        let columns = figures["columns"].as_array()?;
        let under = |row: &str, column: Value| {
            figures[row].get(columns.iter().position(|name| *name == column)?)
        };
        // The paper's Table 4 has the data sets as its rows.
        let figure = match round {
            Some(round) => under(method, round.into()),
            None => under(method, dataset.into()).or_else(|| under(dataset, method.into())),
        }?;
        Some(Published {
            accuracy: figure.as_f64().or(figure[0].as_f64())?,
            spread: figure[1].as_f64(),
        })
    }

    /// The row whose protocol and published figure `method` is held to.
    pub fn in_paper<'a>(&'a self, method: &'a str) -> &'a str {
        self.methods[method].variant_of.as_deref().unwrap_or(method)
    }

    /// The rounds that the paper shows in a table by round.
    pub fn published_rounds(&self, table: &Table) -> usize {
        let columns = self.published[table.name()]["columns"].as_array();
        columns.map_or(0, Vec::len)
    }

    pub fn method_names(&self) -> Vec<&str> {
        distinct(self.tables.iter().flat_map(Table::rows))
    }

    pub fn dataset_names(&self) -> Vec<&str> {
        let all = self.tables.iter().flat_map(|table| &table.datasets);
        distinct(all.map(String::as_str))
    }
}

/// Each item once, in the order of first appearance.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
