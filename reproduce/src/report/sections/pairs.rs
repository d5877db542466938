//! The study of the first block: `std` beside `dense`, seed by seed.

use std::collections::BTreeSet;

use super::notes::legend;
use crate::report::contents::Report;
use crate::report::document::{Grid, Row, Text};
use crate::report::entry::{Entry, as_shown};
use crate::study::layout::Table;
use crate::study::record::Record;
use crate::study::selection::Selection;

pub fn table(report: &Report, table: &Table, selection: &Selection) -> (Grid, Vec<String>) {
    let entries = report.selected(table, selection);
    let entry = |method: &String| entries.iter().copied().find(|entry| entry.method == method);
    let (mut rows, mut shown) = (Vec::new(), Vec::new());
    let mut listed = BTreeSet::new();
    for [std, dense] in table.methods.as_chunks().0 {
        let Some((std, dense)) = entry(std).zip(entry(dense)) else {
            continue;
        };
        // Rows whose settings are the same share their fits.
        for fit in std.fits.iter().filter(|fit| listed.insert(&fit.id)) {
            let partner = dense.fits.iter().find(|other| is_pair(fit, other));
            if let Some(line) = partner.and_then(|other| line([(std, fit), (dense, other)])) {
                rows.push(Row::Cells(line));
                shown.extend([std, dense]);
            }
        }
    }
    let header = [
        "networks",
        "seed",
        "first block",
        "std",
        "dense",
        "lead of dense",
    ];
    let header = header.map(str::to_owned).into();
    let note = "Test accuracy in percent. Under one seed the two methods have the same first block. Each line is one fit of each.";
    let notes = [note.to_owned()].into_iter().chain(legend(&shown));
    (Grid { header, rows }, notes.collect())
}

/// Whether the two differ in their method alone.
fn is_pair(std: &Record, dense: &Record) -> bool {
    let mut settings = dense.run.settings.clone();
    settings.insert("method".to_owned(), std.run.method.as_str().into());
    (std.run.seed, &std.run.settings) == (dense.run.seed, &settings)
}

fn line(pair: [(&Entry, &Record); 2]) -> Option<Vec<Text>> {
    let (_, fit) = pair[0];
    let settings = &fit.full_settings;
    let schedule = match settings["schedule"].as_object() {
        Some(schedule) => schedule.keys().next()?,
        None => settings["schedule"].as_str()?,
    };
    let networks = format!(
        "width {}, {} rounds of {} epochs, {schedule}",
        settings["width"], settings["rounds"], settings["epochs"]
    );
    let [std, dense] = pair.map(|(_, fit)| Some(as_shown(fit.last()?.accuracy)));
    let marked = |accuracy: f64, entry: &Entry| Text {
        marks: entry.marks(),
        ..Text::plain(format!("{accuracy:.2}"))
    };
    Some(vec![
        Text::plain(networks),
        Text::plain(fit.run.seed.to_string()),
        Text::plain(format!("{:.2}", fit.scores.first()?.accuracy)),
        marked(std?, pair[0].0),
        marked(dense?, pair[1].0),
        Text::plain(format!("{:+.2}", dense? - std?)),
    ])
}
