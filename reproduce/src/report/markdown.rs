//! The tables as Markdown, padded so that they also read well as plain text.

use super::{Entry, Report};
use crate::cli::Selection;
use crate::layout::{Table, distinct};

/// Renders the selected cells. A table of more than `most_columns` data sets is cut into parts.
pub fn render(report: &Report, selection: &Selection, most_columns: usize) -> String {
    let experiment = report.experiment;
    let reduced = if experiment.reduced {
        ", a reduced run"
    } else {
        ""
    };
    let label = format!("{} scale{reduced}, seed {}", experiment.scale, report.seed);
    let mut parts = vec![
        "# Generalized Boosting, reproduced".to_owned(),
        escape(experiment.description.trim()),
        "Test accuracy in percent. Each cell reads: ours (published, difference).".to_owned(),
    ];
    for table in &report.layout.tables {
        let shown = |entry: &&Entry| {
            entry.table.number == table.number && selection.has(table, entry.dataset, entry.method)
        };
        let entries: Vec<_> = report.entries.iter().filter(shown).collect();
        if entries.is_empty() {
            continue;
        }
        let Table { number, title, .. } = table;
        parts.push(format!("## Table {number}: {title} ({label})"));
        let datasets = distinct(entries.iter().map(|entry| entry.dataset));
        parts.extend(
            datasets
                .chunks(most_columns)
                .map(|part| grid(&entries, part)),
        );
        let notes = notes(report, &entries, &datasets);
        if !notes.is_empty() {
            parts.push(notes.join("\n"));
        }
    }
    parts.join("\n\n") + "\n"
}

fn grid(entries: &[&Entry], datasets: &[&str]) -> String {
    let mut header = vec!["method".to_owned()];
    for &dataset in datasets {
        let stand_in = is_stand_in(entries, dataset);
        header.push(format!(
            "{dataset}{}",
            if stand_in { " (stand-in)" } else { "" }
        ));
    }
    let mut rows = vec![header];
    for method in distinct(entries.iter().map(|entry| entry.method)) {
        let in_row = |entry: &&&Entry| entry.method == method && datasets.contains(&entry.dataset);
        let cells = entries.iter().filter(in_row).map(|entry| cell(entry));
        rows.push([method.to_owned()].into_iter().chain(cells).collect());
    }
    let widest = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..=datasets.len()).map(widest).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(text, &width)| format!(" {text:width$} |"));
        format!("|{}", cells.collect::<String>())
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn is_stand_in(entries: &[&Entry], dataset: &str) -> bool {
    entries
        .iter()
        .any(|entry| entry.dataset == dataset && entry.stand_in)
}

fn cell(entry: &Entry) -> String {
    let ours = entry
        .accuracy()
        .map_or("-".to_owned(), |ours| format!("{ours:.2}"));
    match (entry.published, entry.difference()) {
        (Some(paper), Some(difference)) => format!("{ours:5} ({paper:.2}, {difference:+.2})"),
        (Some(paper), None) => format!("{ours:5} ({paper:.2})"),
        (None, _) => ours,
    }
}

/// What the stand-ins are, and why each empty cell is empty.
fn notes(report: &Report, entries: &[&Entry], datasets: &[&str]) -> Vec<String> {
    let mut notes = Vec::new();
    for &dataset in datasets {
        if is_stand_in(entries, dataset) {
            let what = report.layout.stand_ins.get(dataset);
            let what = what.map_or("its files are not the publisher's", String::as_str);
            notes.push(format!(
                "- {dataset} is a stand-in ({what}) and has no published figure."
            ));
        }
    }
    for reason in distinct(entries.iter().filter_map(|entry| entry.result.err())) {
        let mut places = Vec::new();
        for &dataset in datasets {
            let column = || entries.iter().filter(|entry| entry.dataset == dataset);
            let empty = column().filter(|entry| entry.result.err() == Some(reason));
            let methods: Vec<_> = empty.map(|entry| entry.method).collect();
            if methods.len() == column().count() {
                places.push(dataset.to_owned());
            } else if !methods.is_empty() {
                places.push(format!("{dataset} ({})", methods.join(", ")));
            }
        }
        notes.push(format!("- Empty for {}: {reason}.", places.join(", ")));
    }
    notes
}

/// Keeps an experiment's description from being read as markup.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>#|&".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
