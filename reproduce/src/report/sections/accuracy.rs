//! Tables 1 to 4: our test accuracies beside the paper's, and the notes that qualify them.

use crate::report::contents::{Detail, Report};
use crate::report::document::{Grid, Row, Text, column_name};
use crate::report::entry::Entry;
use crate::study::layout::{LAYOUT, Table, distinct};
use crate::study::run::Learner;
use crate::study::selection::Selection;

const NARROWED: &str = "†";

pub fn table(
    report: &Report,
    table: &Table,
    selection: &Selection,
    detail: Detail,
) -> (Grid, Vec<String>) {
    let shown = |e: &&Entry| selection.has_dataset(e.dataset) && selection.has_method(e.method);
    let entries: Vec<_> = report.entries_of(table).filter(shown).collect();
    let mut grid = Grid {
        header: vec!["method".to_owned()],
        rows: Vec::new(),
    };
    let mut beyond = false;
    for row in entries.chunk_by(|a, b| a.method == b.method) {
        let places = || (row.iter()).flat_map(|e| e.columns().into_iter().map(move |at| (e, at)));
        if grid.rows.is_empty() {
            grid.header
                .extend(places().map(|(entry, round)| match round {
                    Some(round) => format!("{} round {round}", entry.dataset),
                    None => column_name(entry.dataset, entry.stand_in),
                }));
        }
        if row[0].is_beyond() && !std::mem::replace(&mut beyond, true) {
            grid.rows.push(Row::Divider("beyond the paper"));
        }
        let cells = places().map(|(entry, round)| cell(entry, round, detail));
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
    let mark = entry.narrowed.map_or("", |_| NARROWED);
    let not_run = (entry.note.as_ref()).is_some_and(|note| note.starts_with("not "));
    let ours = match measured {
        Some(measured) => with_spread(measured.mean, measured.spread) + mark,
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
        interval,
        reference,
    }
}

fn notes(entries: &[&Entry]) -> Vec<String> {
    let mut notes = Vec::new();
    let stand_ins = entries.iter().filter(|entry| entry.stand_in);
    for dataset in distinct(stand_ins.map(|entry| entry.dataset)) {
        let what = LAYOUT.datasets[dataset].stand_in.as_deref();
        let what = what.unwrap_or("its files are not the publisher's");
        notes.push(format!(
            "{dataset} is a stand-in ({what}) and has no published figure."
        ));
    }
    let mut remark = |say: &dyn Fn(&Entry) -> Option<String>| {
        for text in distinct(entries.iter().filter_map(|entry| say(entry))) {
            let places = places(entries, |entry| say(entry).as_ref() == Some(&text));
            notes.push(format!("{text}: {places}."));
        }
    };
    remark(&|entry| {
        let (ours, papers) = entry.narrowed.filter(|_| !entry.fits.is_empty())?;
        Some(format!(
            "{NARROWED} Narrowed to {ours} channels, where the paper tries up to {papers}"
        ))
    });
    remark(&|entry| {
        let seeds = entry.fits.len();
        (seeds > 1).then(|| format!("Mean ± standard deviation over {seeds} seeds"))
    });
    remark(&|entry| {
        let validates_itself = LAYOUT.methods[entry.method].learner == Learner::Tuned;
        let skipped = !entry.searched && !entry.fits.is_empty() && !validates_itself;
        skipped
            .then(|| "No search, as there is one setting and a fixed number of rounds".to_owned())
    });
    remark(&|entry| {
        let (first, rest) = entry.note.as_ref()?.split_at_checked(1)?;
        Some(match rest.split_once(": ") {
            Some((what, why)) => format!("{}{what} ({why})", first.to_uppercase()),
            None => first.to_uppercase() + rest,
        })
    });
    notes
}

/// Names the entries for which `holds`, as briefly as whole rows and columns allow.
fn places(entries: &[&Entry], holds: impl Fn(&Entry) -> bool) -> String {
    // A cell that is empty does not break up a row or column of filled ones.
    let about_figures = entries.iter().all(|e| !holds(e) || !e.fits.is_empty());
    let mut entries = entries.to_vec();
    entries.retain(|entry| !about_figures || !entry.fits.is_empty());
    if entries.iter().all(|entry| holds(entry)) {
        return if about_figures {
            "every figure"
        } else {
            "every cell"
        }
        .to_owned();
    }
    let mut columns = Vec::new();
    for dataset in distinct(entries.iter().map(|entry| entry.dataset)) {
        let column = || entries.iter().filter(|entry| entry.dataset == dataset);
        let methods: Vec<_> = column().filter(|e| holds(e)).map(|e| e.method).collect();
        if !methods.is_empty() {
            columns.push((
                dataset,
                (methods.len() < column().count()).then_some(methods),
            ));
        }
    }
    let group = |methods: &Option<Vec<&str>>| {
        let alike = columns.iter().filter(|(_, others)| others == methods);
        let datasets = alike.map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        match methods {
            Some(methods) => format!("{} on {datasets}", methods.join(", ")),
            None => datasets,
        }
    };
    let groups = distinct(columns.iter().map(|(_, methods)| methods));
    groups.into_iter().map(group).collect::<Vec<_>>().join("; ")
}
