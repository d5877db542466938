//! `tables.csv`: a line for each cell.

use anyhow::Result;
use serde::Serialize;

use super::Report;
use crate::store::record_path;

#[derive(Serialize)]
struct Line<'a> {
    table: String,
    method: &'a str,
    dataset: &'a str,
    accuracy: Option<String>,
    published: Option<String>,
    difference: Option<String>,
    scale: &'a str,
    reduced: bool,
    stand_in: bool,
    seed: u64,
    rounds: Option<usize>,
    train_rows: Option<usize>,
    test_rows: Option<usize>,
    record: Option<String>,
    note: &'a str,
}

pub fn render(report: &Report) -> Result<Vec<u8>> {
    let figure = |value: Option<f64>| value.map(|value| format!("{value:.2}"));
    let mut writer = csv::Writer::from_writer(Vec::new());
    for entry in &report.entries {
        let record = entry.result.ok();
        writer.serialize(Line {
            table: entry.table.name(),
            method: entry.method,
            dataset: entry.dataset,
            accuracy: figure(entry.accuracy()),
            published: figure(entry.published),
            difference: figure(entry.difference()),
            scale: &report.experiment.scale,
            reduced: report.experiment.reduced,
            stand_in: entry.stand_in,
            seed: report.seed,
            rounds: record
                .and_then(|record| record.last())
                .map(|score| score.round),
            train_rows: record.map(|record| record.trained_rows),
            test_rows: record.map(|record| record.scored_rows),
            record: record.map(|record| record_path(&record.run)),
            note: entry.result.err().unwrap_or_default(),
        })?;
    }
    Ok(writer.into_inner()?)
}
