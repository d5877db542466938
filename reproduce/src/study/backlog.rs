//! What is left to do for some cells, with its expected cost.

use std::collections::BTreeSet;

use super::protocol::Cell;
use super::run::{Run, Stage};
use crate::estimate::{self, Cost};
use crate::fit::Resources;
use crate::store::Store;

/// A run that has no record yet, and can start.
pub struct Waiting<'a> {
    pub id: String,
    /// The first cell that needs it.
    pub cell: &'a Cell,
    pub run: Run,
    pub cost: Cost,
    /// The expected time of a final fit that has to wait for this run.
    seconds_after: f64,
}

/// The final fits of a cell whose search is not over.
pub struct Later<'a> {
    pub cell: &'a Cell,
    /// Of one fit: the mean time of the candidates, and their largest memory.
    pub cost: Cost,
}

#[derive(Default)]
pub struct Backlog<'a> {
    /// The longest chain first, so that no core is left alone with a long run at the end.
    /// A run that several cells need is here once.
    pub ready: Vec<Waiting<'a>>,
    pub later: Vec<Later<'a>>,
}

impl<'a> Backlog<'a> {
    /// Leaves out the runs whose ids are in `failed`, and what depends on them.
    pub fn of(
        cells: &'a [Cell],
        store: &Store,
        failed: &BTreeSet<String>,
        resources: &Resources,
    ) -> Self {
        let mut backlog = Self::default();
        let mut seen = failed.clone();
        for cell in cells {
            let runs = cell.ready(store).into_iter().map(|run| (run.id(), run));
            let runs: Vec<_> = runs.collect();
            let searching =
                |(id, run): &(_, Run)| run.stage == Stage::Search && !failed.contains(id);
            let mut seconds_after = 0.0;
            if !runs.is_empty() && runs.iter().all(searching) {
                let cost = expected_final(cell, resources);
                seconds_after = cost.seconds;
                backlog.later.push(Later { cell, cost });
            }
            for (id, run) in runs {
                if seen.insert(id.clone()) {
                    backlog.ready.push(Waiting {
                        id,
                        cell,
                        cost: estimate::cost(&run, resources),
                        run,
                        seconds_after,
                    });
                }
            }
        }
        let chain = |waiting: &Waiting| waiting.cost.seconds + waiting.seconds_after;
        backlog.ready.sort_by(|a, b| chain(b).total_cmp(&chain(a)));
        backlog
    }

    pub fn runs(&self) -> usize {
        let later = self.later.iter().map(|later| later.cell.seeds.len());
        self.ready.len() + later.sum::<usize>()
    }

    /// The time of all runs, one after the other.
    pub fn seconds(&self) -> f64 {
        let ready = self.ready.iter().map(|waiting| waiting.cost.seconds);
        let later = (self.later.iter()).map(|l| l.cost.seconds * l.cell.seeds.len() as f64);
        ready.chain(later).sum()
    }
}

fn expected_final(cell: &Cell, resources: &Resources) -> Cost {
    let mut expected = Cost::default();
    for run in cell.possible_finals() {
        let cost = estimate::cost(&run, resources);
        expected.seconds += cost.seconds / cell.candidates.len() as f64;
        expected.bytes = expected.bytes.max(cost.bytes);
    }
    expected
}
