//! The paper's protocol for one cell: try each candidate on a hold-out, train the best again on
//! all training rows, and score the test rows once.
//!
//! Where a cell stands is read from the records alone. The runners and the tables all ask here,
//! so they cannot disagree, and none keeps any state of its own.

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::record::{Record, RoundScore};
use super::run::{Run, Stage};
use crate::store::Store;

/// One row of a table on one data set.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub dataset: String,
    /// Rows of different names share a run when all its settings are the same.
    pub row: String,
    /// Never empty. All have the first seed.
    pub candidates: Vec<Run>,
    pub fixed_rounds: bool,
    /// The winner gets a final fit for each.
    pub seeds: Vec<u64>,
}

/// Where a cell stands.
pub enum Standing {
    /// These search runs are missing.
    Searching(Vec<Run>),
    /// No candidate has a score.
    Diverged,
    /// The final fits, one for each seed, whether done or not.
    Chosen(Vec<Run>),
}

impl Cell {
    /// `template` is a search run of the cell, with any settings.
    pub fn new(row: &str, template: Run, grid: &Grid) -> Self {
        let with = |settings| Run {
            settings,
            ..template.clone()
        };
        Self {
            dataset: template.dataset.clone(),
            row: row.to_owned(),
            candidates: grid.candidates().into_iter().map(with).collect(),
            fixed_rounds: grid.fixed_rounds,
            seeds: (template.seed..).take(grid.seeds).collect(),
        }
    }

    /// With one candidate and a fixed number of rounds there is nothing to choose.
    pub fn searches(&self) -> bool {
        self.candidates.len() > 1 || !self.fixed_rounds
    }

    pub fn standing(&self, store: &Store) -> Standing {
        if !self.searches() {
            return self.finals(&self.candidates[0], None);
        }
        let mut missing = Vec::new();
        let mut winner: Option<(&Run, RoundScore)> = None;
        for run in &self.candidates {
            match store.get(run).map(|record| self.score(record)) {
                None => missing.push(run.clone()),
                // Of equals, the one written first wins.
                Some(Some(score)) if winner.is_none_or(|(_, s)| score.accuracy > s.accuracy) => {
                    winner = Some((run, score));
                }
                Some(_) => {}
            }
        }
        match winner {
            _ if !missing.is_empty() => Standing::Searching(missing),
            Some((run, score)) => self.finals(run, (!self.fixed_rounds).then_some(score.round)),
            None => Standing::Diverged,
        }
    }

    /// The runs that can start now. They do not depend on each other.
    pub fn ready(&self, store: &Store) -> Vec<Run> {
        match self.standing(store) {
            Standing::Searching(runs) => runs,
            Standing::Diverged => Vec::new(),
            Standing::Chosen(mut runs) => {
                runs.retain(|run| store.get(run).is_none());
                runs
            }
        }
    }

    /// Whether divergence has cost the cell a final fit.
    pub fn diverged(&self, store: &Store) -> bool {
        match self.standing(store) {
            Standing::Searching(_) => false,
            Standing::Diverged => true,
            Standing::Chosen(runs) => (runs.iter())
                .filter_map(|run| store.get(run))
                .any(|record| record.diverged.is_some()),
        }
    }

    /// What the final fits would be if each candidate won at its last round. For estimates.
    pub fn possible_finals(&self) -> impl Iterator<Item = Run> {
        (self.candidates.iter()).map(|run| run.to_final(None, run.seed))
    }

    /// Names a run of this cell for the user.
    pub fn label(&self, run: &Run) -> String {
        let label = format!("{} {} {}", self.dataset, self.row, run.stage);
        match run.stage {
            Stage::Final if self.seeds.len() > 1 => format!("{label}, seed {}", run.seed),
            _ => label,
        }
    }

    /// A candidate that diverged still competes with the rounds before, if those may be chosen.
    fn score(&self, record: &Record) -> Option<RoundScore> {
        match record.diverged {
            _ if !self.fixed_rounds => record.best(),
            Some(_) => None,
            None => record.last(),
        }
    }

    fn finals(&self, winner: &Run, rounds: Option<usize>) -> Standing {
        let runs = self.seeds.iter().map(|&seed| winner.to_final(rounds, seed));
        Standing::Chosen(runs.collect())
    }
}
