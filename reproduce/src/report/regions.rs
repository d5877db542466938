//! Fills the marked regions of Markdown pages with tables.
//!
//! A region starts with a line such as `<!-- reproduce --table 2 --dataset letter -->` and ends
//! with `<!-- /reproduce -->`. Markers inside a code fence are only text.

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;

use super::contents::{Detail, Report};
use super::{markdown, sections};
use crate::study::layout::Kind;
use crate::study::selection::Selection;

const END: &str = "<!-- /reproduce -->";

/// What the opening line of a region may say.
#[derive(Parser)]
#[command(name = "reproduce", no_binary_name = true, disable_help_flag = true)]
struct Marker {
    #[command(flatten)]
    selection: Selection,
    /// Leave out the test-set intervals
    #[arg(long)]
    brief: bool,
    /// The most columns of figures before a table is cut into parts
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u8).range(1..))]
    columns: u8,
}

/// `page` with each region written anew, and nothing else changed.
pub fn fill(report: &Report, page: &str) -> Result<String> {
    let mut filled = String::new();
    let mut fenced = false;
    let mut lines = (1..).zip(page.split_inclusive('\n'));
    while let Some((number, line)) = lines.next() {
        filled.push_str(line);
        fenced ^= line.trim_start().starts_with("```");
        let Some(flags) = opening(line).filter(|_| !fenced) else {
            continue;
        };
        let tables = render(report, flags).with_context(|| format!("line {number}"))?;
        let is_marker = |(_, line): &(_, &str)| line.trim() == END || opening(line).is_some();
        let Some((_, end)) = lines.find(is_marker).filter(|(_, line)| line.trim() == END) else {
            bail!("the region that starts in line {number} has no {END}");
        };
        let newline = if line.ends_with("\r\n") { "\r\n" } else { "\n" };
        filled.push_str(&format!("\n{tables}\n\n").replace('\n', newline));
        filled.push_str(end);
    }
    Ok(filled)
}

fn opening(line: &str) -> Option<&str> {
    line.trim()
        .strip_prefix("<!-- reproduce ")?
        .strip_suffix("-->")
}

fn render(report: &Report, flags: &str) -> Result<String> {
    let marker = Marker::try_parse_from(flags.split_whitespace());
    let marker = marker
        .map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ").trim()))?;
    marker.selection.check()?;
    let detail = if marker.brief {
        Detail::Brief
    } else {
        Detail::Full
    };
    let mut parts = Vec::new();
    for section in sections::selected(report, &marker.selection, detail) {
        let heading = markdown::escape(&section.heading());
        let has_figures = matches!(section.table.kind, Kind::Accuracy | Kind::ByRound);
        let legend = if has_figures { detail.legend() } else { "" };
        parts.push(format!("**{heading}.** {legend}").trim_end().to_owned());
        parts.push(markdown::body(&section, marker.columns.into()));
    }
    if let Some(bounds) = report
        .bounds
        .as_ref()
        .filter(|_| marker.selection.has_bounds())
    {
        // The plain text has no links, which would be wrong from another folder.
        parts.push(bounds.text.trim().to_owned());
    }
    ensure!(
        !parts.is_empty(),
        "the records have nothing for these filters"
    );
    Ok(parts.join("\n\n"))
}
