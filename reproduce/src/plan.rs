//! What can be done on this machine: each cell's runs, or the reason why it has none.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::cli::Selection;
use crate::data::{self, Found};
use crate::experiment::Experiment;
use crate::layout::Layout;
use crate::learners;
use crate::protocol::{Cell, Standing};
use crate::record::Record;
use crate::run::Run;
use crate::store::Store;

/// One data set and one method.
type Key = (String, String);

#[derive(Default)]
pub struct Plan {
    /// Every cell that may have records, selected or not.
    cells: BTreeMap<Key, Cell>,
    /// Why a cell cannot be trained, in words that hold on any machine.
    obstacles: BTreeMap<Key, String>,
    selected: Vec<Key>,
    /// What the user can do to fill more of the selected cells.
    pub advice: Vec<String>,
    /// Selected data that is present but cannot be used.
    pub broken_data: Vec<String>,
}

impl Plan {
    /// Looks for the data, and downloads what the selected cells lack.
    pub fn new(
        layout: &Layout,
        experiment: &Experiment,
        selection: &Selection,
        seed: u64,
        store: &Store,
    ) -> Result<Self> {
        let mut plan = Self::default();
        for table in &layout.tables {
            for dataset in &table.datasets {
                for method in &table.methods {
                    let key = (dataset.clone(), method.clone());
                    if let Some(reason) = layout.unsupported.get(dataset) {
                        plan.obstacles.insert(key, reason.clone());
                    } else if experiment.candidates(layout, dataset, method)?.is_empty() {
                        plan.obstacles
                            .insert(key, "not in this experiment".to_owned());
                    } else if selection.has(table, dataset, method) && !plan.selected.contains(&key)
                    {
                        plan.selected.push(key);
                    }
                }
            }
        }
        for dataset in experiment.datasets.keys() {
            let Some(checksum) = plan.find_data(layout, dataset, store) else {
                continue;
            };
            for method in layout.methods.keys() {
                let cell = Cell::plan(layout, experiment, (dataset, method), &checksum, seed)?;
                plan.cells
                    .extend(cell.map(|cell| ((dataset.clone(), method.clone()), cell)));
            }
        }
        plan.find_learners(layout, store);
        Ok(plan)
    }

    /// The checksum that a record of `dataset` must carry to count.
    fn find_data(&mut self, layout: &Layout, dataset: &str, store: &Store) -> Option<String> {
        let selected = self.selected.iter().any(|(name, _)| name == dataset);
        let reason = match data::find(dataset, selected) {
            Found::Ready { checksum } => return Some(checksum),
            Found::Missing { advice } => {
                self.advice.extend(selected.then_some(advice));
                "the data was not found"
            }
            Found::Broken { cause } => {
                self.broken_data.extend(selected.then_some(cause));
                self.obstruct(layout, dataset, "the data cannot be read");
                return None;
            }
        };
        self.obstruct(layout, dataset, reason);
        // With no file to compare with, the newest record tells which data was last in use. So
        // results can be looked at on a machine that lacks the data.
        let records = store
            .records()
            .filter(|record| record.run.dataset == dataset);
        let newest = records.max_by_key(|record| &record.finished)?;
        Some(newest.run.data_checksum.clone())
    }

    fn obstruct(&mut self, layout: &Layout, dataset: &str, reason: &str) {
        for method in layout.methods.keys() {
            let key = (dataset.to_owned(), method.clone());
            self.obstacles
                .entry(key)
                .or_insert_with(|| reason.to_owned());
        }
    }

    fn find_learners(&mut self, layout: &Layout, store: &Store) {
        for (name, method) in &layout.methods {
            let unfinished = |key: &&Key| {
                let standing = self.cells.get(*key).map(|cell| cell.standing(store));
                key.1 == *name && matches!(standing, Some(Standing::Needs(_)))
            };
            let keys: Vec<_> = self.selected.iter().filter(unfinished).cloned().collect();
            if keys.is_empty() {
                continue;
            }
            if let Some(absent) = learners::absent(method.learner) {
                self.advice.push(absent.advice);
                for key in keys {
                    self.obstacles
                        .entry(key)
                        .or_insert_with(|| absent.reason.to_owned());
                }
            }
        }
    }

    pub fn cells_to_train(&self) -> Vec<&Cell> {
        let free = self
            .selected
            .iter()
            .filter(|key| !self.obstacles.contains_key(*key));
        free.filter_map(|key| self.cells.get(key)).collect()
    }

    pub fn mark_failed(&mut self, runs: &[Run]) {
        for run in runs {
            let key = (run.dataset.clone(), run.method.clone());
            self.obstacles.insert(key, "a run failed".to_owned());
        }
    }

    /// The record of a cell's final fit, or why there is none.
    pub fn result<'a>(
        &'a self,
        dataset: &str,
        method: &str,
        store: &'a Store,
    ) -> Result<&'a Record, &'a str> {
        let key = (dataset.to_owned(), method.to_owned());
        match self.cells.get(&key).map(|cell| cell.standing(store)) {
            Some(Standing::Done(record)) => Ok(record),
            _ => Err(self
                .obstacles
                .get(&key)
                .map_or("not run yet", String::as_str)),
        }
    }
}
