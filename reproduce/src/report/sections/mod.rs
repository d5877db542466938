//! What each kind of table says.

mod accuracy;
mod notes;
mod pairs;
mod settings;
mod sizes;

use super::contents::{Detail, Report};
use super::document::Section;
use crate::study::layout::{Kind, LAYOUT, Table};
use crate::study::selection::Selection;

/// The tables that have a selected cell.
pub fn selected(report: &Report, selection: &Selection, detail: Detail) -> Vec<Section<'static>> {
    let section = |table: &'static Table| {
        let (grid, notes) = match table.kind {
            Kind::Accuracy | Kind::ByRound => accuracy::table(report, table, selection, detail),
            Kind::Pairs => pairs::table(report, table, selection),
            Kind::Sizes => sizes::table(report.study, table, selection),
            Kind::Settings => settings::table(report, table, selection),
        };
        let label = match table.kind {
            Kind::Sizes => "whole sets, before any sampling".to_owned(),
            _ => report.label(),
        };
        let filled = !grid.rows.is_empty() && grid.header.len() > 1;
        filled.then_some(Section {
            table,
            label,
            grid,
            notes,
        })
    };
    let tables = LAYOUT.tables.iter().filter(|t| selection.has_table(t));
    tables.filter_map(section).collect()
}
