//! Tables 7 to 9: the grids of the experiment, beside those of the `paper` scale.

use serde_json::Value;

use crate::report::contents::Report;
use crate::report::document::{Grid, Row, Text};
use crate::study::experiment::Experiment;
use crate::study::layout::{Table, distinct};
use crate::study::selection::Selection;

/// The settings that get a column if either experiment writes them, in this order.
const COLUMNS: [&str; 6] = [
    "width",
    "depth",
    "rounds",
    "weight_decay",
    "learning_rate",
    "epochs",
];

pub fn table(report: &Report, table: &Table, selection: &Selection) -> (Grid, Vec<String>) {
    let ours = &report.study.experiment;
    let methods: Vec<_> = table.rows().filter(|m| selection.has_method(m)).collect();
    let datasets = || table.datasets.iter().filter(|d| selection.has_dataset(d));
    let written = |name: &&str| {
        let mut cells = datasets().flat_map(|d| methods.iter().map(move |m| (d, m)));
        cells.any(|(d, m)| {
            [ours, &report.paper]
                .iter()
                .any(|e| axis(e, d, m, name).is_some())
        })
    };
    let columns: Vec<_> = COLUMNS.into_iter().filter(written).collect();

    let mut rows = Vec::new();
    for dataset in datasets() {
        let values = |method: &str| {
            let both = |name: &&str| [ours, &report.paper].map(|e| axis(e, dataset, method, name));
            columns.iter().map(both).collect::<Vec<_>>()
        };
        let mut tried = methods.clone();
        tried.retain(|method| ours.grid(dataset, method).is_some());
        for shared in distinct(tried.iter().map(|method| values(method))) {
            let alike = tried
                .iter()
                .copied()
                .filter(|method| values(method) == shared);
            let name = match table.methods.len() {
                1 => dataset.clone(),
                _ => format!("{dataset}: {}", alike.collect::<Vec<_>>().join(", ")),
            };
            let cells = shared.into_iter().map(|[ours, papers]| Text {
                reference: papers.filter(|papers| Some(papers) != ours.as_ref()),
                ours: ours.unwrap_or("default".to_owned()),
                ..Text::default()
            });
            rows.push(Row::Cells(
                [Text::plain(name)].into_iter().chain(cells).collect(),
            ));
        }
    }
    let names = ["data set"].into_iter().chain(columns);
    let header = names.map(|name| name.replace('_', " ")).collect();
    let note = "Printed from the experiment. The paper scale's values are in brackets where they \
                differ. A convolutional block's width counts its channels.";
    (Grid { header, rows }, vec![note.to_owned()])
}

/// The values that a cell tries for one setting.
fn axis(experiment: &Experiment, dataset: &str, method: &str, name: &str) -> Option<String> {
    let grid = experiment.grid(dataset, method)?;
    let explicit = grid.axes.get("widths").filter(|_| name == "width");
    let values = explicit
        .or(grid.axes.get(name))?
        .iter()
        .map(Value::to_string);
    let chosen = name == "rounds" && !grid.fixed_rounds;
    let prefix = if chosen { "up to " } else { "" };
    Some(format!("{prefix}{}", values.collect::<Vec<_>>().join(", ")))
}
