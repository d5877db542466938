//! Tables 5 and 6: the rows and classes that were counted in each data set.

use crate::report::document::{Grid, Row, Text, column_name};
use crate::study::Study;
use crate::study::layout::{LAYOUT, Table};
use crate::study::selection::Selection;

pub fn table(study: &Study, table: &Table, selection: &Selection) -> (Grid, Vec<String>) {
    let mut rows = Vec::new();
    let mut uncounted = Vec::new();
    for dataset in table.datasets.iter().filter(|d| selection.has_dataset(d)) {
        let paper = &LAYOUT.datasets[dataset];
        let source = study.manifest.datasets.get(dataset);
        let stand_in = paper.stand_in.is_some() || source.is_some_and(|source| !source.original);
        let counts = source.and_then(|source| source.counts);
        uncounted.extend(counts.is_none().then_some(dataset.as_str()));
        let cell = |ours: Option<usize>, published: usize| Text {
            ours: ours.map_or("not counted".to_owned(), |count| count.to_string()),
            reference: (!stand_in).then(|| published.to_string()),
            ..Text::default()
        };
        rows.push(Row::Cells(vec![
            Text::plain(column_name(dataset, stand_in)),
            cell(counts.map(|counts| counts.train_rows), paper.train_rows),
            cell(counts.map(|counts| counts.test_rows), paper.test_rows),
            cell(counts.map(|counts| counts.classes), paper.classes),
        ]));
    }
    let mut notes = vec!["Counted from the data. The paper's figure is in brackets.".to_owned()];
    if !uncounted.is_empty() {
        notes.push(format!(
            "Not counted, as the data was not found or not asked for: {}. \
             \"reproduce data\" says how to get it.",
            uncounted.join(", ")
        ));
    }
    let header = ["data set", "training rows", "test rows", "classes"];
    let header = header.map(str::to_owned).into();
    (Grid { header, rows }, notes)
}
