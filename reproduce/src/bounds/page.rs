//! One document in three forms, and the files beside it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use html_escape::encode_text;

use super::plot::Plot;

/// Under the output folder.
pub const FOLDER: &str = "bounds";

/// The bounds' part of the report.
#[derive(Default)]
pub struct Page {
    /// Its images are linked from the output folder.
    pub markdown: String,
    /// The same without the plots, for a terminal.
    pub text: String,
    /// A fragment with the plots inline.
    pub html: String,
    /// The path and content of each plot and spreadsheet.
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

pub struct Table {
    /// The stem of its file.
    pub name: String,
    pub header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

/// Adds to a page, and keeps a file of each table and plot.
pub struct Writer<'a> {
    folder: &'a Path,
    page: Page,
}

impl<'a> Writer<'a> {
    pub fn new(folder: &'a Path) -> Self {
        let page = Page::default();
        Self { folder, page }
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.markdown(&format!("{} {text}\n\n", "#".repeat(level)));
        self.page.html += &format!("<h{level}>{}</h{level}>\n", encode_text(text));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.markdown(&format!("{text}\n\n"));
        self.page.html += &format!("<p>{}</p>\n", encode_text(text));
    }

    pub fn table(&mut self, table: &Table) -> Result<()> {
        let header = Vec::from_iter(table.header.iter().map(ToString::to_string));
        let rows = || [&header].into_iter().chain(&table.rows);
        let width = |column: usize| rows().map(|row| row[column].chars().count()).max();
        let widths = Vec::from_iter((0..header.len()).filter_map(width));
        let mut csv = csv::Writer::from_writer(Vec::new());
        self.page.html += "<div class=\"scroll\"><table>\n";
        for (index, row) in rows().enumerate() {
            csv.write_record(row)?;
            let tag = if index == 0 { "th" } else { "td" };
            let (mut markdown, mut html) = (String::new(), String::new());
            for (cell, width) in row.iter().zip(&widths) {
                markdown += &format!("| {:width$} ", encode_text(cell));
                html += &format!("<{tag}>{}</{tag}>", encode_text(cell));
            }
            self.markdown(&format!("{markdown}|\n"));
            if index == 0 {
                let rules = widths.iter().map(|width| "-".repeat(width + 2));
                self.markdown(&format!("|{}|\n", Vec::from_iter(rules).join("|")));
            }
            self.page.html += &format!("<tr>{html}</tr>\n");
        }
        self.markdown("\n");
        self.page.html += "</table></div>\n";
        self.file(&format!("{}.csv", table.name), csv.into_inner()?);
        Ok(())
    }

    pub fn plot(&mut self, plot: &Plot) -> Result<()> {
        let (name, chart) = (&plot.name, plot.chart());
        self.page.markdown += &format!("![{}]({FOLDER}/{name}.svg)\n\n", plot.title);
        self.page.html += &format!("<figure>{}</figure>\n", chart.inline());
        self.file(&format!("{name}.svg"), chart.standalone().into());
        self.file(&format!("{name}.csv"), plot.csv()?);
        Ok(())
    }

    pub fn finish(mut self) -> Page {
        let beside_plots = self.page.markdown.replace(&format!("]({FOLDER}/"), "](");
        self.file("bounds.md", beside_plots.into());
        self.page
    }

    fn markdown(&mut self, text: &str) {
        self.page.markdown += text;
        self.page.text += text;
    }

    fn file(&mut self, name: &str, content: Vec<u8>) {
        self.page.files.push((self.folder.join(name), content));
    }
}

/// An error or a bound, to about three digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        1e6.. => format!("{value:.2e}"),
        100.0.. => format!("{value:.0}"),
        1.0.. => format!("{value:.2}"),
        _ => format!("{value:.4}"),
    }
}

/// A bound on an error, which says nothing from 1 up. Below that it is rounded up.
pub fn error_bound(value: f64) -> String {
    match value {
        ..1.0 => number((value * 1e4).ceil() / 1e4),
        _ => number(value) + " (vacuous)",
    }
}
