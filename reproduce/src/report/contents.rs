//! What a report holds, before it takes any form.

use anyhow::Result;

use super::entry::Entry;
use crate::commands::bounds::Page;
use crate::study::Study;
use crate::study::experiment::Experiment;
use crate::study::layout::{LAYOUT, Table};
use crate::study::selection::Selection;

pub const TITLE: &str = "Generalized Boosting, reproduced";

/// Every cell of every table, whatever was selected for training.
pub struct Report<'a> {
    pub(super) study: &'a Study,
    /// The paper's grids, which ours are set against.
    pub(super) paper: Experiment,
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) bounds: Option<Page>,
}

/// Whether cells show their test-set interval.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Full,
}

impl Detail {
    pub(super) fn legend(self) -> &'static str {
        match self {
            Self::Brief => {
                "Test accuracy in percent. A cell reads: ours ± spread over seeds \
                 (published, difference)."
            }
            Self::Full => {
                "Test accuracy in percent. A cell reads: ours ± spread over seeds \
                 [95% interval for a test set of this size] (published, difference)."
            }
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(study: &'a Study, bounds: Option<Page>) -> Result<Self> {
        let paper = Experiment::built_in("paper")?;
        let superseded = study.superseded();
        let mut entries = Vec::new();
        for table in &LAYOUT.tables {
            for (dataset, method) in table.cells() {
                // A variant is no gap in a table where the experiment does not ask for it.
                let is_variant = LAYOUT.methods[method].variant_of.is_some();
                if !is_variant || study.experiment.grid(dataset, method).is_some() {
                    entries.push(Entry::new(
                        study,
                        &paper,
                        &superseded,
                        table,
                        (dataset, method),
                    )?);
                }
            }
        }
        Ok(Self {
            study,
            paper,
            entries,
            bounds,
        })
    }

    pub(super) fn entries_of(&self, table: &Table) -> impl Iterator<Item = &Entry<'a>> {
        (self.entries.iter()).filter(|entry| entry.table.id == table.id)
    }

    /// The entries of `table` that `selection` admits.
    pub(super) fn selected(&self, table: &Table, selection: &Selection) -> Vec<&Entry<'a>> {
        let admitted = |entry: &&Entry| selection.has_cell(entry.dataset, entry.method);
        self.entries_of(table).filter(admitted).collect()
    }

    pub(super) fn label(&self) -> String {
        let experiment = &self.study.experiment;
        let reduced = if experiment.reduced {
            ", a reduced run"
        } else {
            ""
        };
        let seed = self.study.manifest.seed;
        format!("{} scale{reduced}, seeds from {seed}", experiment.scale)
    }
}
