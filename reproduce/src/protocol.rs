//! The paper's protocol for one cell: try each candidate on a hold-out, train the best again on
//! all training rows, and score the test rows once.
//!
//! Where a cell stands is read from the records alone. The runner and the tables both ask here,
//! so they cannot disagree, and neither keeps any state of its own.

use anyhow::Result;

use crate::experiment::Experiment;
use crate::layout::Layout;
use crate::record::{Record, RoundScore};
use crate::run::{Run, Stage};
use crate::store::Store;

/// One method on one data set.
pub struct Cell {
    /// Never empty.
    searches: Vec<Run>,
}

/// Where a cell stands.
pub enum Standing<'a> {
    /// These runs are missing. They do not depend on each other.
    Needs(Vec<Run>),
    /// The record of the final fit.
    Done(&'a Record),
}

impl Cell {
    /// Gives `None` if the experiment leaves this cell out.
    pub fn plan(
        layout: &Layout,
        experiment: &Experiment,
        (dataset, method): (&str, &str),
        data_checksum: &str,
        seed: u64,
    ) -> Result<Option<Self>> {
        let learner = layout.method(method)?.learner;
        let mut searches = Vec::new();
        for settings in experiment.candidates(layout, dataset, method)? {
            let run = Run {
                dataset: dataset.to_owned(),
                data_checksum: data_checksum.to_owned(),
                limits: experiment.datasets[dataset],
                method: method.to_owned(),
                learner,
                settings,
                stage: Stage::Search,
                seed,
            };
            if !searches.contains(&run) {
                searches.push(run);
            }
        }
        Ok((!searches.is_empty()).then_some(Self { searches }))
    }

    pub fn standing<'a>(&self, store: &'a Store) -> Standing<'a> {
        let mut missing = Vec::new();
        let mut winner: Option<(&Run, RoundScore)> = None;
        for run in &self.searches {
            match store.get(run).and_then(Record::best) {
                None => missing.push(run.clone()),
                // Of equals, the one written first wins.
                Some(score) if winner.is_none_or(|(_, best)| score.accuracy > best.accuracy) => {
                    winner = Some((run, score));
                }
                Some(_) => {}
            }
        }
        match winner {
            Some((run, score)) if missing.is_empty() => {
                let last = run.to_final(score.round);
                store
                    .get(&last)
                    .map_or(Standing::Needs(vec![last]), Standing::Done)
            }
            _ => Standing::Needs(missing),
        }
    }
}
