//! Which rows and columns the tables have, and the paper's figure for each cell.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::run::{Learner, Written};

/// Every table that the harness can fill.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub tables: Vec<Table>,
    pub methods: BTreeMap<String, Method>,
    /// Data that is not the paper's, with what it is instead.
    pub stand_ins: BTreeMap<String, String>,
    /// Data that no experiment can use, with the reason.
    pub unsupported: BTreeMap<String, String>,
    #[serde(skip)]
    published: Value,
}

/// What a row of a table trains.
#[derive(Deserialize)]
pub struct Method {
    pub learner: Learner,
    #[serde(flatten)]
    pub settings: Written,
}

/// One table: a row for each method, a column for each data set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub number: u32,
    pub title: String,
    pub methods: Vec<String>,
    pub datasets: Vec<String>,
}

impl Table {
    /// The table's name in `tables.csv` and `published-tables.json`.
    pub fn name(&self) -> String {
        format!("table{}", self.number)
    }
}

impl Layout {
    pub fn built_in() -> Result<Self> {
        let mut layout: Self = toml::from_str(include_str!("../experiments/tables.toml"))
            .context("the built-in tables.toml is invalid")?;
        layout.published = serde_json::from_str(include_str!("../published-tables.json"))
            .context("the built-in published-tables.json is invalid")?;
        Ok(layout)
    }

    /// The paper's test accuracy in percent, if it has this cell.
    pub fn published(&self, table: &Table, method: &str, dataset: &str) -> Option<f64> {
        let figures = &self.published[table.name()];
        let columns = figures["columns"].as_array()?;
        let column = columns.iter().position(|name| name == dataset)?;
        figures[method][column].as_f64()
    }

    pub fn method(&self, name: &str) -> Result<&Method> {
        (self.methods.get(name)).with_context(|| format!("tables.toml does not define {name}"))
    }

    pub fn method_names(&self) -> Vec<&str> {
        distinct(
            self.tables
                .iter()
                .flat_map(|table| &table.methods)
                .map(String::as_str),
        )
    }

    pub fn dataset_names(&self) -> Vec<&str> {
        distinct(
            self.tables
                .iter()
                .flat_map(|table| &table.datasets)
                .map(String::as_str),
        )
    }
}

/// Each name once, in the order of first appearance.
pub fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}
