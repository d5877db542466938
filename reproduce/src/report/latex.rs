//! The tables as a LaTeX document. Each `tabular` can be lifted out; it needs only booktabs.

use super::contents::{Detail, Report, TITLE};
use super::document::{Grid, Row, Section, Text};
use crate::study::layout::Kind;

/// As many columns of accuracies as fit the page.
const COLUMNS: usize = 4;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[a4paper,margin=18mm]{geometry}
\usepackage{booktabs}
\usepackage{longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\begin{document}
\raggedright";

pub fn page(report: &Report, sections: &[Section]) -> String {
    let mut parts = vec![
        PREAMBLE.to_owned(),
        format!("\\section*{{{TITLE}}}"),
        escape(report.study.experiment.description.trim()),
        escape(Detail::Full.legend()),
    ];
    for section in sections {
        parts.push(format!("\\subsection*{{{}}}", escape(&section.heading())));
        match section.table.kind {
            Kind::Settings => parts.push(settings(&section.grid)),
            Kind::Pairs => parts.push(figures(&section.grid)),
            _ => parts.extend(section.grid.parts(COLUMNS).iter().map(figures)),
        }
        let note = |note: &String| format!("{{\\footnotesize {}\\par}}", escape(note));
        parts.extend(section.notes.iter().map(note));
    }
    parts.join("\n\n") + "\n\n\\end{document}\n"
}

fn figures(grid: &Grid) -> String {
    let stack = |lines: Vec<String>| {
        let lines = lines.join(r"\\");
        format!(r"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{lines}\end{{tabular}}")
    };
    let cell = |text: &Text| {
        let ours = text.marked(escape, |marks| format!(r"\textsuperscript{{{marks}}}"));
        match escape(&Vec::from_iter(text.context()).join(" ")) {
            rest if rest.is_empty() => ours,
            rest => stack(vec![ours, format!(r"\tiny {rest}")]),
        }
    };
    let heading = |name: &String| match name.split_once(" (") {
        Some((name, rest)) => stack(vec![escape(name), format!("({}", escape(rest))]),
        None => escape(name),
    };
    let columns = "c".repeat(grid.header.len() - 1);
    let body = rows(grid, heading, cell);
    format!("{{\\footnotesize\\begin{{tabular}}{{l{columns}}}\n{body}\n\\end{{tabular}}\\par}}")
}

/// Lists of values wrap, and the table may run over a page.
fn settings(grid: &Grid) -> String {
    let values = grid.header.len() - 1;
    let width = 0.74 / values as f64 - 0.025;
    let columns = format!(r"p{{{width:.3}\linewidth}}").repeat(values);
    let cell = |text: &Text| {
        let parts = Vec::from_iter([text.ours.clone()].into_iter().chain(text.context()));
        format!(r"\raggedright {}", escape(&parts.join(" ")))
    };
    let body = rows(grid, |name| escape(name), cell);
    format!(
        "{{\\scriptsize\\begin{{longtable}}[l]{{p{{0.22\\linewidth}}{columns}}}\n{body}\n\\end{{longtable}}}}"
    )
}

fn rows(
    grid: &Grid,
    heading: impl Fn(&String) -> String,
    cell: impl Fn(&Text) -> String,
) -> String {
    let line = |cells: Vec<String>| cells.join(" & ") + r" \tabularnewline";
    let mut lines = vec![
        r"\toprule".to_owned(),
        line(grid.header.iter().map(heading).collect()),
        r"\midrule".to_owned(),
    ];
    lines.extend(grid.rows.iter().map(|row| match row {
        Row::Cells(cells) => line(cells.iter().map(&cell).collect()),
        Row::Divider(text) => {
            let span = grid.header.len();
            line(vec![format!(
                r"\midrule\multicolumn{{{span}}}{{l}}{{\emph{{{text}}}}}"
            )])
        }
    }));
    lines.push(r"\bottomrule".to_owned());
    lines.join("\n")
}

fn escape(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
        '\\' => r"$\backslash$".to_owned(),
        '^' | '~' => format!(r"\{character}{{}}"),
        '<' | '>' | '|' => format!("${character}$"),
        '"' => r#"\texttt{"}"#.to_owned(),
        '[' | ']' => format!("{{{character}}}"),
        '±' => r"$\pm$".to_owned(),
        _ => character.to_string(),
    });
    escaped.collect()
}
