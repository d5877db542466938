//! A run together with how to execute it and how to label its record.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoints;
use super::context::Context;
use super::{Recipe, Resources, baselines, boost, tuned};
use crate::data;
use crate::estimate::Pace;
use crate::machine::{self, Hardware};
use crate::store::{self, records::Stored};
use crate::study::layout::LAYOUT;
use crate::study::record::Record;
use crate::study::run::Run;

/// What the runs of one command have in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub resources: Resources,
    pub scale: String,
    pub reduced: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub run: Run,
    pub setup: Setup,
}

impl Setup {
    pub fn job(&self, run: Run) -> Job {
        let setup = self.clone();
        Job { run, setup }
    }
}

impl Job {
    /// Trains, and writes the record into `folder`, unless another process has done so by now.
    pub fn execute(&self, folder: &Path, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let (run, resources) = (&self.run, &self.setup.resources);
        if store::is_done(folder, run) {
            return Ok(());
        }
        let rows = data::prepare(run)?;
        let column = &LAYOUT.datasets[rows.benchmark.name()];
        let mut checkpoints = Checkpoints::start(folder, run);
        let context = Context {
            rows: &rows,
            resources,
            checkpoints: &mut checkpoints,
            on_progress,
        };
        let outcome = match Recipe::read(run.learner, &run.settings, run.seed)? {
            Recipe::Boost(settings) => {
                let pace = Pace::of(&settings, run, resources);
                boost::fit(settings, pace, context)
            }
            Recipe::AdaBoost(members) => baselines::adaboost(&members, &context),
            Recipe::XgBoost(trees) => baselines::xgboost(&trees, run.seed, &context),
            Recipe::Tuned(options) => tuned::fit(&options, column.conv, context),
        }?;
        let record = Record {
            format: Record::FORMAT,
            id: run.id(),
            scale: self.setup.scale.clone(),
            reduced: self.setup.reduced,
            stand_in: column.stand_in.is_some() || !rows.original,
            run: run.clone(),
            full_settings: outcome.full_settings,
            trained_rows: rows.trained.len(),
            scored_rows: rows.scored.len(),
            scores: outcome.scores,
            diverged: outcome.diverged,
            resumed_after: outcome.resumed_after,
            note: outcome.note,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            commit: option_env!("GENBOOST_COMMIT").map(str::to_owned),
            engine: outcome.engine,
            threads: resources.threads,
            hardware: Hardware::detect(),
            finished: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            seconds: (checkpoints.seconds() * 1000.0).round() / 1000.0,
            peak_memory_bytes: machine::peak_memory_bytes(),
        };
        store::write_record(folder, &record)?;
        checkpoints.discard();
        Ok(())
    }
}
