//! One cell of a table of accuracies: its final fits, and what can be said of them.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::study::Study;
use crate::study::deviation::{self, Deviation};
use crate::study::experiment::Experiment;
use crate::study::grid::Grid;
use crate::study::layout::{Kind, LAYOUT, Published, Table};
use crate::study::protocol::Standing;
use crate::study::record::Record;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;

pub struct Entry<'a> {
    pub table: &'a Table,
    pub method: &'a str,
    pub dataset: &'a str,
    /// Data that is not the paper's is never set against the paper's figure.
    pub stand_in: bool,
    /// Our widest first block and the paper's, if the cell is convolutional and ours is narrower.
    pub narrowed: Option<(u64, u64)>,
    /// Whether a hold-out chose among settings or rounds.
    pub searched: bool,
    /// How any of its fits differs from the paper's protocol.
    pub deviations: BTreeSet<Deviation>,
    /// One for each seed that is done and did not diverge.
    pub fits: Vec<&'a Record>,
    /// Why the cell is empty, or has fewer seeds than the experiment asks for.
    pub note: Option<String>,
}

/// A test accuracy in percent.
#[derive(Clone, Copy)]
pub struct Measured {
    /// Over the seeds, [`as_shown`].
    pub mean: f64,
    /// The sample standard deviation over the seeds, if there are several.
    pub spread: Option<f64>,
    /// Wilson's 95% interval for one model of the mean accuracy, given the number of test rows.
    pub interval: (f64, f64),
    pub seeds: usize,
}

/// Rounded as the tables print it, so that a difference or a count agrees with their figures.
pub fn as_shown(points: f64) -> f64 {
    (points * 100.0).round() / 100.0
}

impl Measured {
    fn of(accuracies: &[f64], test_rows: usize) -> Option<Self> {
        let seeds = accuracies.len();
        let mean = accuracies.iter().sum::<f64>() / seeds as f64;
        let squares: f64 = accuracies.iter().map(|a| (a - mean).powi(2)).sum();
        let (share, rows) = (mean / 100.0, test_rows as f64);
        let centre = share + Z * Z / (2.0 * rows);
        let reach = Z * (share * (1.0 - share) / rows + (Z / (2.0 * rows)).powi(2)).sqrt();
        let end = |side: f64| (100.0 * (centre + side * reach) / (1.0 + Z * Z / rows)).max(0.0);
        (seeds > 0).then(|| Self {
            mean: as_shown(mean),
            spread: (seeds > 1).then(|| (squares / (seeds - 1) as f64).sqrt()),
            interval: (end(-1.0), end(1.0)),
            seeds,
        })
    }
}

impl<'a> Entry<'a> {
    pub fn new(
        study: &'a Study,
        paper: &Experiment,
        superseded: &[&Record],
        table: &'a Table,
        (dataset, method): (&'a str, &'a str),
    ) -> Result<Self> {
        let column = &LAYOUT.datasets[dataset];
        let source = study.manifest.datasets.get(dataset);
        let ours = study.experiment.grid(dataset, method);
        let papers = paper.grid(dataset, LAYOUT.in_paper(method));
        // A row that the paper lacks is measured against `dense`.
        let widest = papers
            .and_then(Grid::widest)
            .or_else(|| paper.grid(dataset, "dense")?.widest());
        let widths = ours.and_then(Grid::widest).zip(widest);
        let mut entry = Self {
            table,
            method,
            dataset,
            stand_in: column.stand_in.is_some() || source.is_some_and(|s| !s.original),
            narrowed: widths.filter(|(ours, papers)| column.conv && ours < papers),
            searched: false,
            deviations: BTreeSet::new(),
            fits: Vec::new(),
            note: None,
        };
        entry.note = entry.gather(study);
        if let Some((ours, papers)) = ours.zip(papers) {
            entry.deviations = deviation::of_cell(&entry.fits, entry.searched, [ours, papers])?;
            let is_rerun = |fit: &&Record| {
                let seen = |earlier: &&Record| deviation::was_seen_before(earlier, fit);
                ours.rerun || superseded.iter().any(seen)
            };
            if entry.fits.iter().any(is_rerun) {
                entry.deviations.insert(Deviation::Rerun);
            }
        }
        Ok(entry)
    }

    /// A letter for each deviation.
    pub fn marks(&self) -> String {
        self.deviations
            .iter()
            .map(|one| one.mark().letter)
            .collect()
    }

    /// Collects the fits, and returns the note.
    fn gather(&mut self, study: &'a Study) -> Option<String> {
        let obstacle = study.manifest.obstacle(self.dataset, self.method);
        let not_run = obstacle.map_or("not run".to_owned(), |why| format!("not run: {why}"));
        if study.experiment.grid(self.dataset, self.method).is_none() {
            return Some("not in this experiment".to_owned());
        }
        let Some(cell) = study.cell(self.dataset, self.method) else {
            return Some(not_run);
        };
        self.searched = cell.searches();
        let finals = match cell.standing(&study.store) {
            Standing::Searching(_) => return Some(not_run),
            Standing::Diverged => return Some("every candidate diverged".to_owned()),
            Standing::Chosen(runs) => runs,
        };
        let records = finals.iter().filter_map(|run| study.store.get(run));
        let diverged: Vec<_>;
        (diverged, self.fits) = records.partition(|record| record.diverged.is_some());
        match (self.fits.len(), diverged.len(), finals.len()) {
            (0, 0, _) => Some(not_run),
            (0, _, _) => Some("the final fit diverged".to_owned()),
            (done, 0, wanted) if done == wanted => {
                self.fits.iter().find_map(|fit| fit.note.clone())
            }
            (done, 0, wanted) => Some(format!("only {done} of {wanted} seeds have run")),
            (_, lost, wanted) => Some(format!(
                "{lost} of {wanted} seeds diverged and are left out"
            )),
        }
    }

    pub fn is_beyond(&self) -> bool {
        self.table.beyond.iter().any(|row| row == self.method)
    }

    /// The rounds that the table shows for this cell. `None` is the whole model.
    pub fn columns(&self) -> Vec<Option<usize>> {
        match self.table.kind {
            Kind::ByRound => (1..=LAYOUT.published_rounds(self.table))
                .map(Some)
                .collect(),
            _ => vec![None],
        }
    }

    /// At `round`, or else of the whole model.
    pub fn measured(&self, round: Option<usize>) -> Option<Measured> {
        let score = |fit: &&Record| match round {
            Some(round) => fit
                .scores
                .iter()
                .copied()
                .find(|score| score.round == round),
            None => fit.last(),
        };
        let scores = self.fits.iter().filter_map(score);
        let accuracies: Vec<_> = scores.map(|score| score.accuracy).collect();
        Measured::of(&accuracies, self.fits.first()?.scored_rows)
    }

    pub fn published(&self, round: Option<usize>) -> Option<Published> {
        let figure = LAYOUT.published(self.table, (self.dataset, self.method), round);
        figure.filter(|_| !self.stand_in)
    }

    pub fn difference(&self, round: Option<usize>) -> Option<f64> {
        Some(self.measured(round)?.mean - self.published(round)?.accuracy)
    }

    /// The mean accuracy at each round that every seed has.
    pub fn curve(&self) -> Vec<(usize, f64)> {
        let scores = self.fits.first().into_iter().flat_map(|fit| &fit.scores);
        let point = |round| Some((round, self.measured(Some(round))?));
        let points = scores.filter_map(|score| point(score.round));
        let whole = points.filter(|(_, measured)| measured.seeds == self.fits.len());
        whole.map(|(round, at)| (round, at.mean)).collect()
    }
}
