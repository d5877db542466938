//! One HTML page with the tables and their charts. It has no script and loads nothing.

mod charts;

use html_escape::encode_text;

use super::contents::{Detail, Report, TITLE};
use super::document::{Grid, Row, Section, Text, column_name};
use super::entry::Entry;
use crate::study::layout::Kind;

/// Columns of accuracies in one grid.
const COLUMNS: usize = 6;

pub fn page(report: &Report, sections: &[Section]) -> String {
    let link = |section: &Section| {
        let (name, caption) = (section.table.name(), section.table.caption());
        format!("<a href=\"#{name}\">{caption}</a>")
    };
    let mut links: Vec<_> = sections.iter().map(link).collect();
    let mut body: Vec<_> = sections.iter().map(|s| section(report, s)).collect();
    if let Some(bounds) = &report.bounds {
        links.push("<a href=\"#bounds\">Bounds</a>".to_owned());
        body.push(format!(
            "<section id=\"bounds\">\n{}\n</section>",
            bounds.html
        ));
    }
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{TITLE}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<h1>{TITLE}</h1>\n\
         <p>{description}</p>\n<p>{legend}</p>\n<nav>{links}</nav>\n{body}\n</body>\n</html>\n",
        style = include_str!("style.css"),
        description = encode_text(report.study.experiment.description.trim()),
        legend = Detail::Full.legend(),
        links = links.join(" "),
        body = body.join("\n"),
    )
}

fn section(report: &Report, section: &Section) -> String {
    let table = section.table;
    let heading = section.heading();
    let mut parts = vec![format!("<h2>{}</h2>", encode_text(&heading))];
    parts.extend(section.grid.parts(COLUMNS).iter().map(grid));
    let note = |note: &String| format!("<li>{}</li>", encode_text(note));
    let notes: String = section.notes.iter().map(note).collect();
    parts.push(format!("<ul class=\"notes\">{notes}</ul>"));

    for dataset in table.datasets.iter().filter(|_| table.kind != Kind::Pairs) {
        let filled = |entry: &&Entry| entry.dataset == dataset && !entry.fits.is_empty();
        let entries: Vec<_> = report.entries_of(table).filter(filled).collect();
        let Some(first) = entries.first() else {
            continue;
        };
        let narrowed = entries.iter().any(|entry| entry.narrowed.is_some());
        parts.push(format!(
            "<h3>{}{}</h3>",
            column_name(dataset, first.stand_in),
            if narrowed { ", narrowed" } else { "" }
        ));
        let mut figure = charts::by_round(&entries);
        if table.kind == Kind::Accuracy {
            figure += &charts::against_published(&entries);
        }
        parts.push(format!("<figure>{figure}</figure>"));
    }
    format!(
        "<section id=\"{}\">\n{}\n</section>",
        table.name(),
        parts.join("\n")
    )
}

fn grid(grid: &Grid) -> String {
    let heading = |name: &String| {
        let name = encode_text(name).replace(" (stand-in)", "<small>stand-in</small>");
        format!("<th scope=\"col\">{name}</th>")
    };
    let header: String = grid.header.iter().map(heading).collect();
    let cell = |text: &Text| {
        let small = |part: String| format!("<small>{}</small>", encode_text(&part));
        let rest: String = text.context().map(small).collect();
        let ours = text.marked(
            |ours| encode_text(ours).into(),
            |marks| format!("<sup>{marks}</sup>"),
        );
        format!("<td>{ours}{rest}</td>")
    };
    let row = |row: &Row| match row {
        Row::Cells(cells) => format!(
            "<tr><th scope=\"row\">{}</th>{}</tr>\n",
            encode_text(&cells[0].ours),
            cells[1..].iter().map(cell).collect::<String>()
        ),
        Row::Divider(text) => {
            let span = grid.header.len();
            format!("<tr class=\"divider\"><th colspan=\"{span}\">{text}</th></tr>\n")
        }
    };
    let rows: String = grid.rows.iter().map(row).collect();
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table></div>"
    )
}
