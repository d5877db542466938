//! How a cell's final fits differ from the paper's protocol, which the `paper` scale spells out.

use std::collections::BTreeSet;

use anyhow::Result;
use genboost_data::Benchmark;
use serde_json::{Map, Value, json};

use super::grid::Grid;
use super::layout::LAYOUT;
use super::record::Record;
use super::run::{Learner, Run, Written, written_scaling};
use crate::fit::Recipe;

/// In the order of their letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deviation {
    Depth,
    Epochs,
    SmallerGrid,
    WeightDecay,
    Sample,
    NoSearch,
    Other,
    Split,
    Rate,
    Schedule,
    Rerun,
    OneMember,
    Width,
    Scaling,
}

/// What the tables call a deviation.
pub struct Mark {
    pub letter: char,
    /// In `tables.csv`.
    pub name: &'static str,
    pub meaning: &'static str,
}

impl Deviation {
    pub fn mark(self) -> Mark {
        let (letter, name, meaning) = match self {
            Self::Depth => ('d', "depth", "rounds or depth not the paper's"),
            Self::Epochs => ('e', "epochs", "fewer epochs than the authors'"),
            Self::SmallerGrid => ('g', "smaller-grid", "a smaller search than the paper's"),
            Self::WeightDecay => ('k', "weight-decay", "weight decay outside the grid"),
            Self::Sample => ('m', "sample", "a sample of the rows"),
            Self::NoSearch => ('n', "no-search", "no search"),
            Self::Other => ('o', "other-setting", "another setting changed"),
            Self::Split => ('p', "split", "not the authors' test rows"),
            Self::Rate => ('r', "rate", "another learning rate"),
            Self::Schedule => ('s', "schedule", "another schedule"),
            Self::Rerun => ('t', "rerun", "run again after a test score was seen"),
            Self::OneMember => ('v', "one-member", "a vote that one member decides"),
            Self::Width => ('w', "width", "width outside the grid"),
            Self::Scaling => ('x', "scaling", "inputs scaled otherwise than the authors'"),
        };
        Mark {
            letter,
            name,
            meaning,
        }
    }
}

/// How the final `fits` of a cell with the grid `ours` differ from the `paper`'s grid for that cell.
pub fn of_cell(
    fits: &[&Record],
    searched: bool,
    [ours, paper]: [&Grid; 2],
) -> Result<BTreeSet<Deviation>> {
    let mut found = BTreeSet::from_iter(fits.iter().flat_map(|fit| of_fit(fit)));
    // The seeds share their settings. The tuned recipe is ours, and validates by itself.
    let first = fits.first().filter(|fit| fit.run.learner != Learner::Tuned);
    let Some(Record { run, .. }) = first else {
        return Ok(found);
    };
    if !searched {
        found.insert(Deviation::NoSearch);
    } else if ours.candidates().len() < paper.candidates().len()
        || (ours.fixed_rounds && !paper.fixed_rounds)
    {
        found.insert(Deviation::SmallerGrid);
    }
    found.extend(of_settings(run, ours, paper)?);
    Ok(found)
}

fn of_fit(fit: &Record) -> impl Iterator<Item = Deviation> {
    let run = &fit.run;
    let column = &LAYOUT.datasets[&run.dataset];
    let is_sample = |limit: Option<usize>, all: usize| limit.is_some_and(|limit| limit < all);
    let sampled = is_sample(run.limits.train_rows, column.train_rows)
        || is_sample(run.limits.test_rows, column.test_rows);
    let split = column.authors_split.as_ref().filter(|_| !fit.stand_in);
    let other_split = split.is_some_and(|split| *split != run.data_checksum);
    // Of two members, the one with more weight always wins.
    let one_decides =
        run.learner == Learner::AdaBoost && fit.last().is_some_and(|last| last.round <= 2);
    let found = [
        sampled.then_some(Deviation::Sample),
        other_split.then_some(Deviation::Split),
        one_decides.then_some(Deviation::OneMember),
    ];
    found.into_iter().flatten()
}

fn of_settings(run: &Run, ours: &Grid, paper: &Grid) -> Result<Vec<Deviation>> {
    let mut settings = run.settings.clone();
    // Where the paper's hold-out chooses the rounds, it is the most on offer that counts.
    let offered = ours.axes.get("rounds").filter(|_| !paper.fixed_rounds);
    let most = offered.and_then(|rounds| rounds.iter().max_by_key(|rounds| rounds.as_u64()));
    settings.extend(most.map(|rounds| ("rounds".to_owned(), rounds.clone())));

    let candidates = paper.candidates();
    let allowed = candidates.iter().map(|written| completed(run, written));
    let allowed = allowed.collect::<Result<Vec<_>>>()?;
    let deviation = |(name, value): (String, Value)| {
        let agrees = |theirs: &Value| match name.as_str() {
            // The paper asks only for enough epochs, and prints no patience.
            "epochs" => value.as_u64() >= theirs.as_u64(),
            "schedule" => value.get("plateau").is_some() || value == *theirs,
            _ => value == *theirs,
        };
        let differs = !allowed
            .iter()
            .filter_map(|theirs| theirs.get(&name))
            .any(agrees);
        differs.then_some(match name.as_str() {
            "rounds" | "depth" | "layers" => Deviation::Depth,
            "epochs" | "epochs_by_round" => Deviation::Epochs,
            "weight_decay" => Deviation::WeightDecay,
            "learning_rate" | "learning_rates" => Deviation::Rate,
            "schedule" => Deviation::Schedule,
            "width" | "widths" | "growth" => Deviation::Width,
            "scaling" => Deviation::Scaling,
            _ => Deviation::Other,
        })
    };
    Ok(completed(run, &settings)?
        .into_iter()
        .filter_map(deviation)
        .collect())
}

/// Every setting that `run` would have with these `written` ones, the defaults included.
fn completed(run: &Run, written: &Written) -> Result<Map<String, Value>> {
    let recipe = Recipe::read(run.learner, written, 0)?;
    let mut settings: Map<_, _> = serde_json::from_value(json!(recipe))?;
    // No scaling of a column changes a tree.
    if run.learner.has_paper_blocks() {
        let own = run.dataset.parse::<Benchmark>()?.scaling();
        let scaling = written_scaling(written)?.unwrap_or(own);
        settings.insert("scaling".to_owned(), format!("{scaling:?}").into());
    }
    Ok(settings)
}

/// Whether `earlier` showed a test score of the same method and data before `fit` ended.
pub fn was_seen_before(earlier: &Record, fit: &Record) -> bool {
    let (a, b) = (&earlier.run, &fit.run);
    let same = |name: &&str| a.settings.get(*name) == b.settings.get(*name);
    (a.stage, &a.dataset, &a.method, &earlier.scale) == (b.stage, &b.dataset, &b.method, &fit.scale)
        && ["update", "first_block"].iter().all(same)
        && !earlier.scores.is_empty()
        && earlier.finished < fit.finished
}
