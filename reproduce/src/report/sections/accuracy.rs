//! Tables 1 to 4: our test accuracies beside the paper's.

use super::notes::notes;
use crate::report::contents::{Detail, Report};
use crate::report::document::{Grid, Row, Text, column_name};
use crate::report::entry::Entry;
use crate::study::layout::{Table, distinct};
use crate::study::selection::Selection;

pub fn table<'a>(
    report: &'a Report,
    table: &Table,
    selection: &Selection,
    detail: Detail,
) -> (Grid, Vec<String>) {
    let entries = report.selected(table, selection);
    let places = |entry: &&'a Entry| {
        Vec::from_iter(
            entry
                .columns()
                .into_iter()
                .map(|round| (entry.dataset, entry.stand_in, round)),
        )
    };
    let columns = distinct(entries.iter().flat_map(places));
    let name = |&(dataset, stand_in, round): &(&str, bool, Option<usize>)| match round {
        Some(round) => format!("{dataset} round {round}"),
        None => column_name(dataset, stand_in),
    };
    let mut grid = Grid {
        header: ["method".to_owned()]
            .into_iter()
            .chain(columns.iter().map(name))
            .collect(),
        rows: Vec::new(),
    };
    let mut beyond = false;
    for row in entries.chunk_by(|a, b| a.method == b.method) {
        if row[0].is_beyond() && !std::mem::replace(&mut beyond, true) {
            grid.rows.push(Row::Divider("beyond the paper"));
        }
        let cells = columns.iter().map(|&(dataset, _, round)| {
            let entry = row.iter().find(|entry| entry.dataset == dataset);
            entry.map_or_else(Text::default, |entry| cell(entry, round, detail))
        });
        let name = Text::plain(row[0].method);
        grid.rows
            .push(Row::Cells([name].into_iter().chain(cells).collect()));
    }
    (grid, notes(&entries))
}

fn cell(entry: &Entry, round: Option<usize>, detail: Detail) -> Text {
    let with_spread = |value: f64, spread: Option<f64>| match spread {
        Some(spread) => format!("{value:.2} ± {spread:.2}"),
        None => format!("{value:.2}"),
    };
    let measured = entry.measured(round);
    let not_run = (entry.note.as_ref()).is_some_and(|note| note.starts_with("not "));
    let ours = match measured {
        Some(measured) => with_spread(measured.mean, measured.spread),
        None if not_run => "not run".to_owned(),
        None if entry.fits.is_empty() => "diverged".to_owned(),
        None => "-".to_owned(),
    };
    let interval = measured.filter(|_| detail == Detail::Full).map(|measured| {
        let (low, high) = measured.interval;
        format!("[{low:.1}, {high:.1}]")
    });
    let reference = entry.published(round).map(|paper| {
        let figure = with_spread(paper.accuracy, paper.spread);
        match entry.difference(round) {
            Some(difference) => format!("{figure}, {difference:+.2}"),
            None => figure,
        }
    });
    Text {
        ours,
        marks: measured.map(|_| entry.marks()).unwrap_or_default(),
        interval,
        reference,
    }
}
