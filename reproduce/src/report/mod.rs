//! The tables: ours beside the paper's, for the terminal, as Markdown and as CSV.

mod markdown;
mod spreadsheet;

use std::path::Path;

use anyhow::Result;

use crate::cli::Selection;
use crate::experiment::Experiment;
use crate::layout::{Layout, Table};
use crate::plan::Plan;
use crate::record::Record;
use crate::store::{Store, write_atomically};

/// Three columns of figures fit a terminal 90 characters wide.
const TERMINAL_COLUMNS: usize = 3;

/// Every cell of every table, whatever was selected for training.
pub struct Report<'a> {
    layout: &'a Layout,
    experiment: &'a Experiment,
    seed: u64,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    table: &'a Table,
    method: &'a str,
    dataset: &'a str,
    /// Data that is not the paper's is never set against the paper's figure.
    stand_in: bool,
    published: Option<f64>,
    /// The final fit, or why the cell is empty.
    result: Result<&'a Record, &'a str>,
}

impl Entry<'_> {
    /// Rounded as it is shown, so that the difference agrees with the two figures beside it.
    fn accuracy(&self) -> Option<f64> {
        let score = self.result.ok()?.last()?;
        Some((score.accuracy * 100.0).round() / 100.0)
    }

    fn difference(&self) -> Option<f64> {
        Some(self.accuracy()? - self.published?)
    }
}

impl<'a> Report<'a> {
    pub fn new(
        layout: &'a Layout,
        experiment: &'a Experiment,
        seed: u64,
        plan: &'a Plan,
        store: &'a Store,
    ) -> Self {
        let mut entries = Vec::new();
        for table in &layout.tables {
            for method in &table.methods {
                for dataset in &table.datasets {
                    let result = plan.result(dataset, method, store);
                    let stand_in = layout.stand_ins.contains_key(dataset)
                        || result.is_ok_and(|record| record.stand_in);
                    let published = layout
                        .published(table, method, dataset)
                        .filter(|_| !stand_in);
                    entries.push(Entry {
                        table,
                        method,
                        dataset,
                        stand_in,
                        published,
                        result,
                    });
                }
            }
        }
        Self {
            layout,
            experiment,
            seed,
            entries,
        }
    }

    /// Writes `tables.md` and `tables.csv`.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let page = markdown::render(self, &Selection::default(), usize::MAX);
        write_atomically(&folder.join("tables.md"), page.as_bytes())?;
        write_atomically(&folder.join("tables.csv"), &spreadsheet::render(self)?)
    }

    pub fn for_terminal(&self, selection: &Selection) -> String {
        markdown::render(self, selection, TERMINAL_COLUMNS)
    }
}
