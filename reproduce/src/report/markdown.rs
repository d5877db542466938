//! The tables as Markdown, padded so that they also read well as plain text.

use super::contents::{Detail, Report, TITLE};
use super::document::{Grid, Row, Section, Text};
use crate::study::layout::Kind;

/// Columns of figures in one grid. Three brief ones fit a terminal 110 characters wide.
const FULL_COLUMNS: usize = 4;
const BRIEF_COLUMNS: usize = 3;

pub fn page(report: &Report, sections: &[Section], detail: Detail) -> String {
    let mut parts = vec![
        format!("# {TITLE}"),
        escape(report.study.experiment.description.trim()),
        detail.legend().to_owned(),
    ];
    let columns = match detail {
        Detail::Full => FULL_COLUMNS,
        Detail::Brief => BRIEF_COLUMNS,
    };
    for section in sections {
        parts.push(format!("## {}", escape(&section.heading())));
        parts.push(body(section, columns));
    }
    parts.join("\n\n") + "\n"
}

/// A table and its notes. One of more than `columns` accuracies in a row is cut into parts.
pub fn body(section: &Section, columns: usize) -> String {
    let columns = match section.table.kind {
        Kind::Accuracy | Kind::ByRound => columns,
        Kind::Pairs | Kind::Sizes | Kind::Settings => usize::MAX,
    };
    let mut parts: Vec<_> = section.grid.parts(columns).iter().map(grid).collect();
    let notes = section
        .notes
        .iter()
        .map(|note| format!("- {}", escape(note)));
    parts.push(notes.collect::<Vec<_>>().join("\n"));
    parts.join("\n\n").trim_end().to_owned()
}

fn grid(grid: &Grid) -> String {
    let mut rows = vec![grid.header.clone()];
    for row in &grid.rows {
        let mut texts = match row {
            Row::Cells(cells) => cells.iter().map(cell).collect(),
            Row::Divider(text) => vec![format!("*{text}*")],
        };
        texts.resize(grid.header.len(), String::new());
        rows.push(texts);
    }
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..grid.header.len()).filter_map(widest).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths);
        let cells = cells.map(|(text, &width)| format!(" {text:width$} |"));
        format!("|{}", cells.collect::<String>())
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn cell(text: &Text) -> String {
    let ours = text.marked(str::to_owned, |marks| format!("^{marks}"));
    Vec::from_iter([ours].into_iter().chain(text.context())).join(" ")
}

/// Keeps an experiment's own words from being read as markup.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>#|&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
