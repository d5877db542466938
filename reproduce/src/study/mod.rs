//! What is to be run, and what has been: an experiment and the output folder that it fills.
//!
//! An [`experiment`] gives each cell of the [`layout`] a [`grid`]. The [`protocol`] turns that
//! into [`run`]s, and each leaves a [`record`]. A [`survey`] of the machine says which cells can
//! be trained here, and the [`manifest`] remembers what it found.

pub mod backlog;
pub mod deviation;
pub mod experiment;
pub mod grid;
pub mod layout;
pub mod manifest;
pub mod protocol;
pub mod record;
pub mod run;
pub mod selection;
pub mod survey;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use self::experiment::Experiment;
use self::layout::LAYOUT;
use self::manifest::{Manifest, Source};
use self::protocol::{Cell, Standing};
use self::record::Record;
use self::run::{Run, Stage, Written};
use crate::store::{Store, write_atomically};

/// The copy of the experiment that was last run in a folder.
const EXPERIMENT: &str = "records/experiment.toml";

/// All that the tables are a function of.
pub struct Study {
    pub experiment: Experiment,
    pub manifest: Manifest,
    pub store: Store,
}

impl Study {
    /// `experiment`, with whatever `folder` already holds. Nothing is written.
    pub fn new(folder: &Path, experiment: Experiment) -> Result<Self> {
        Self::with_store(Store::open(folder)?, experiment)
    }

    /// The study that was last run in `folder`.
    pub fn reopen(folder: &Path) -> Result<Self> {
        let store = Store::open(folder)?;
        let copy = folder.join(EXPERIMENT);
        let experiment = if copy.exists() {
            Experiment::from_file(&copy)?
        } else {
            let newest = store.records().max_by_key(|record| &record.finished);
            let newest = newest.with_context(|| format!("{} has no records", folder.display()))?;
            Experiment::built_in(&newest.scale)
                .with_context(|| format!("{} is missing", copy.display()))?
        };
        Self::with_store(store, experiment)
    }

    fn with_store(store: Store, experiment: Experiment) -> Result<Self> {
        let mut manifest = Manifest::read(store.folder())?;
        // Records may come without their manifest. The newest then tells which data was in use.
        let mut records: Vec<_> = store.records().collect();
        records.sort_by_key(|record| &record.finished);
        for record in records.into_iter().rev() {
            let source = manifest.datasets.entry(record.run.dataset.clone());
            source.or_insert_with(|| Source {
                checksum: record.run.data_checksum.clone(),
                original: !record.stand_in,
                counts: None,
            });
        }
        Ok(Self {
            experiment,
            manifest,
            store,
        })
    }

    pub fn folder(&self) -> &Path {
        self.store.folder()
    }

    /// The tables are written anew from one scale's records, which would wipe out another's.
    pub fn check_scale(&self) -> Result<()> {
        let ours = self.experiment.scale.as_str();
        for scale in self.store.records().map(|record| record.scale.as_str()) {
            ensure!(
                ["smoke", "quick", ours].contains(&scale),
                "{} holds results at the {scale} scale, whose tables a {ours} run would replace; \
                 give another --out",
                self.folder().display(),
            );
        }
        Ok(())
    }

    /// Makes this the study that [`Self::reopen`] finds.
    pub fn keep_experiment(&self) -> Result<()> {
        let copy = self.folder().join(EXPERIMENT);
        write_atomically(&copy, self.experiment.text.as_bytes())
    }

    /// Gives `None` if the experiment leaves the cell out, or its data was never seen.
    pub fn cell(&self, dataset: &str, method: &str) -> Option<Cell> {
        self.cell_on(
            dataset,
            method,
            &self.manifest.datasets.get(dataset)?.checksum,
        )
    }

    /// The final fits that no cell of the experiment shows, as its settings, seed or data have changed.
    pub fn superseded(&self) -> Vec<&Record> {
        let cells = LAYOUT.tables.iter().flat_map(|table| table.cells());
        let cells = cells.filter_map(|(dataset, method)| self.cell(dataset, method));
        let finals = cells.flat_map(|cell| match cell.standing(&self.store) {
            Standing::Chosen(runs) => runs,
            Standing::Searching(_) | Standing::Diverged => Vec::new(),
        });
        let shown: BTreeSet<_> = finals.map(|run| run.id()).collect();
        let is_superseded =
            |record: &&Record| record.run.stage == Stage::Final && !shown.contains(&record.id);
        self.store.records().filter(is_superseded).collect()
    }

    /// The cell as it would be on data with this checksum.
    pub fn cell_on(&self, dataset: &str, method: &str, checksum: &str) -> Option<Cell> {
        let grid = self.experiment.grid(dataset, method)?;
        let row = &LAYOUT.methods[method];
        let wiring = row.settings.get("method").and_then(|name| name.as_str());
        let template = Run {
            dataset: dataset.to_owned(),
            data_checksum: checksum.to_owned(),
            limits: self.experiment.datasets[dataset],
            method: wiring.unwrap_or(method).to_owned(),
            learner: row.learner,
            settings: Written::new(),
            stage: Stage::Search,
            seed: self.manifest.seed,
        };
        Some(Cell::new(method, template, grid))
    }
}
