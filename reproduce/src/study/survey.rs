//! What can be done on this machine: the selected cells, or the reason why one cannot be trained.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Study;
use super::layout::{LAYOUT, distinct};
use super::manifest::{Manifest, Source};
use super::protocol::Cell;
use super::selection::Selection;
use crate::data::{self, Found};
use crate::fit;

const NO_DATA: &str = "the data was not found, and \"reproduce data\" says how to get it";

#[derive(Default)]
pub struct Survey {
    /// The selected cells that can be trained, done or not.
    pub cells: Vec<Cell>,
    /// What the user can do to fill more of the selected cells.
    pub advice: Vec<String>,
    /// Selected data that is present but cannot be used.
    pub broken_data: Vec<String>,
    sources: BTreeMap<&'static str, Source>,
    unreadable: Vec<&'static str>,
    /// For each selected cell, what stops it.
    obstacles: Vec<(&'static str, &'static str, Option<&'static str>)>,
}

impl Survey {
    /// Looks for the selected data, downloading it if `download` allows, and tells `study`.
    pub fn take(study: &mut Study, selection: &Selection, download: bool) -> Self {
        let mut survey = Self::default();
        let mut selected = selection.cells();
        selected.retain(|(dataset, method)| study.experiment.grid(dataset, method).is_some());
        let mut counted = selection.counted();
        counted.retain(|dataset| study.experiment.datasets.contains_key(*dataset));

        let trained = selected.iter().map(|(dataset, _)| *dataset);
        for dataset in distinct(trained.chain(counted.iter().copied())) {
            let known = study.manifest.datasets.get(dataset);
            let count = download && counted.contains(&dataset);
            match data::find(dataset, known, download, count) {
                Found::Ready(source) => {
                    (study.manifest.datasets).insert(dataset.to_owned(), source.clone());
                    survey.sources.insert(dataset, source);
                }
                Found::Missing { advice } => survey.advice.push(advice),
                Found::Broken { cause } => {
                    survey.broken_data.push(cause);
                    survey.unreadable.push(dataset);
                }
            }
        }
        for (dataset, method) in selected {
            let obstacle = survey.admit(study, dataset, method);
            survey.obstacles.push((dataset, method, obstacle));
        }
        survey.advice = distinct(survey.advice);
        survey
    }

    /// Adds the cell if it can be trained, or else gives the reason.
    fn admit(&mut self, study: &Study, dataset: &str, method: &str) -> Option<&'static str> {
        if !self.sources.contains_key(dataset) {
            let unreadable = self.unreadable.contains(&dataset);
            return Some(if unreadable {
                "the data cannot be read"
            } else {
                NO_DATA
            });
        }
        let cell = study.cell(dataset, method)?;
        if !cell.ready(&study.store).is_empty()
            && let Some(absent) = fit::absent(LAYOUT.methods[method].learner)
        {
            self.advice.push(absent.advice);
            return Some(absent.reason);
        }
        self.cells.push(cell);
        None
    }

    /// Writes the experiment and the findings into the output folder.
    pub fn keep(&self, study: &Study) -> Result<()> {
        study.keep_experiment()?;
        let change = |manifest: &mut Manifest| {
            manifest.seed = study.manifest.seed;
            for (dataset, source) in &self.sources {
                (manifest.datasets).insert((*dataset).to_owned(), source.clone());
            }
            for (dataset, method, reason) in &self.obstacles {
                manifest.set_obstacle(dataset, method, *reason);
            }
        };
        Manifest::update(study.folder(), change).map(drop)
    }

    /// Whether the files of `dataset` are on this machine.
    pub fn found(&self, dataset: &str) -> bool {
        self.sources.contains_key(dataset)
    }
}
