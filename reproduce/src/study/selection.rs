//! The filters on tables, data sets and methods.

use anyhow::{Result, ensure};
use clap::Args;

use super::experiment::check_known;
use super::layout::{Kind, LAYOUT, Table, distinct};

/// The table of margin bounds, which is not one of the paper's.
const BOUNDS: &str = "bounds";

/// The cells to train and print. An empty list admits all.
#[derive(Args, Default)]
pub struct Selection {
    /// Only these tables: 1 to 9, first-block or bounds
    #[arg(long = "table", value_name = "N", value_delimiter = ',')]
    tables: Vec<String>,
    /// Only these data sets, such as letter or sim1,sim2
    #[arg(long = "dataset", value_name = "D", value_delimiter = ',')]
    pub datasets: Vec<String>,
    /// Only these methods, such as dense or xgboost,std
    #[arg(long = "method", value_name = "M", value_delimiter = ',')]
    methods: Vec<String>,
}

impl Selection {
    pub fn check(&self) -> Result<()> {
        let ids = LAYOUT.tables.iter().map(|table| table.id.as_str());
        let names: Vec<_> = ids.chain([BOUNDS]).collect();
        check_known("table", &self.tables, &names)?;
        check_known("data set", &self.datasets, &LAYOUT.dataset_names())?;
        check_known("method", &self.methods, &LAYOUT.method_names())?;
        if self.names_bounds() {
            return Ok(());
        }
        let tables = || LAYOUT.tables.iter().filter(|table| self.has_table(table));
        let columns = distinct(tables().flat_map(|t| &t.datasets).map(String::as_str));
        let rows = distinct(tables().flat_map(Table::rows));
        for (kind, wanted, valid) in [
            ("data sets", &self.datasets, columns),
            ("methods", &self.methods, rows),
        ] {
            for name in wanted {
                ensure!(
                    valid.contains(&name.as_str()),
                    "{name} is not in table {}, whose {kind} are [{}]",
                    self.tables.join(" or "),
                    valid.join(", ")
                );
            }
        }
        Ok(())
    }

    fn names_bounds(&self) -> bool {
        self.tables.iter().any(|name| name == BOUNDS)
    }

    /// A filter on methods or data sets asks for cells of the paper's tables.
    pub fn has_bounds(&self) -> bool {
        self.names_bounds() || (self.tables.is_empty() && !self.is_narrow())
    }

    fn is_narrow(&self) -> bool {
        !self.methods.is_empty() || !self.datasets.is_empty()
    }

    pub fn has_table(&self, table: &Table) -> bool {
        let has_methods = table.kind != Kind::Sizes || self.methods.is_empty();
        admits(&self.tables, &table.id) && has_methods
    }

    pub fn has_dataset(&self, dataset: &str) -> bool {
        admits(&self.datasets, dataset)
    }

    pub fn has_method(&self, method: &str) -> bool {
        admits(&self.methods, method)
    }

    pub fn has_cell(&self, dataset: &str, method: &str) -> bool {
        self.has_dataset(dataset) && self.has_method(method)
    }

    /// The data set and method of each selected cell that has to be trained.
    pub fn cells(&self) -> Vec<(&'static str, &'static str)> {
        let tables = LAYOUT.tables.iter().filter(|table| self.has_table(table));
        let cells = tables.flat_map(Table::cells);
        distinct(cells.filter(|(dataset, method)| self.has_cell(dataset, method)))
    }

    /// The data sets whose sizes are selected.
    pub fn counted(&self) -> Vec<&'static str> {
        let wanted = |table: &&Table| table.kind == Kind::Sizes && self.has_table(table);
        let columns = LAYOUT
            .tables
            .iter()
            .filter(wanted)
            .flat_map(|t| &t.datasets);
        (columns.map(String::as_str).filter(|d| self.has_dataset(d))).collect()
    }
}

fn admits(names: &[String], name: &str) -> bool {
    names.is_empty() || names.iter().any(|listed| listed == name)
}
