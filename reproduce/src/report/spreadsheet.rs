//! `tables.csv`: a line for each accuracy in the paper's tables.

use anyhow::Result;
use serde::Serialize;

use super::contents::Report;
use super::entry::Entry;
use crate::store::record_path;
use crate::study::layout::Kind;

#[derive(Serialize)]
struct Line<'a> {
    table: String,
    method: &'a str,
    dataset: &'a str,
    accuracy: Option<String>,
    published: Option<String>,
    difference: Option<String>,
    spread: Option<String>,
    low: Option<String>,
    high: Option<String>,
    seeds: usize,
    scale: &'a str,
    reduced: bool,
    stand_in: bool,
    narrowed: bool,
    beyond_paper: bool,
    searched: bool,
    seed: u64,
    rounds: Option<usize>,
    train_rows: Option<usize>,
    test_rows: Option<usize>,
    seconds: Option<f64>,
    peak_memory_bytes: Option<u64>,
    record: Option<String>,
    note: Option<&'a str>,
    deviations: String,
}

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for entry in (report.entries.iter()).filter(|entry| entry.table.kind != Kind::Pairs) {
        for round in entry.columns() {
            writer.serialize(line(report, entry, round))?;
        }
    }
    Ok(writer.into_inner()?)
}

fn line<'a>(report: &'a Report, entry: &'a Entry, round: Option<usize>) -> Line<'a> {
    let figure = |value: Option<f64>| value.map(|value| format!("{value:.2}"));
    let (measured, first) = (entry.measured(round), entry.fits.first());
    Line {
        table: entry.table.name(),
        method: entry.method,
        dataset: entry.dataset,
        accuracy: figure(measured.map(|measured| measured.mean)),
        published: figure(entry.published(round).map(|paper| paper.accuracy)),
        difference: figure(entry.difference(round)),
        spread: figure(measured.and_then(|measured| measured.spread)),
        low: figure(measured.map(|measured| measured.interval.0)),
        high: figure(measured.map(|measured| measured.interval.1)),
        seeds: measured.map_or(0, |measured| measured.seeds),
        scale: &report.study.experiment.scale,
        reduced: report.study.experiment.reduced,
        stand_in: entry.stand_in,
        narrowed: entry.narrowed.is_some(),
        beyond_paper: entry.is_beyond(),
        searched: entry.searched,
        seed: report.study.manifest.seed,
        rounds: round.or(first.and_then(|fit| fit.last()).map(|score| score.round)),
        train_rows: first.map(|fit| fit.trained_rows),
        test_rows: first.map(|fit| fit.scored_rows),
        seconds: first.map(|fit| fit.seconds),
        peak_memory_bytes: first.and_then(|fit| fit.peak_memory_bytes),
        record: first.map(|fit| record_path(&fit.run)),
        note: entry.note.as_deref(),
        deviations: Vec::from_iter(entry.deviations.iter().map(|one| one.mark().name)).join(";"),
    }
}
