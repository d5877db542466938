//! The tables, made from a [`Study`] alone: no data, no learner and no clock is consulted.

mod document;
mod entry;
mod html;
mod latex;
mod markdown;
pub mod regions;
mod sections;
mod spreadsheet;

use std::path::PathBuf;

use anyhow::Result;

use self::entry::Entry;
use crate::commands::bounds::Page;
use crate::study::Study;
use crate::study::experiment::Experiment;
use crate::study::layout::{LAYOUT, Table};
use crate::study::selection::Selection;

const TITLE: &str = "Generalized Boosting, reproduced";

/// Every cell of every table, whatever was selected for training.
pub struct Report<'a> {
    study: &'a Study,
    /// The paper's grids, which ours are set against.
    paper: Experiment,
    entries: Vec<Entry<'a>>,
    bounds: Option<Page>,
}

/// Whether cells show their test-set interval.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    Brief,
    Full,
}

impl Detail {
    fn legend(self) -> &'static str {
        match self {
            Self::Brief => {
                "Test accuracy in percent. A cell reads: ours ± spread over seeds \
                 (published, difference)."
            }
            Self::Full => {
                "Test accuracy in percent. A cell reads: ours ± spread over seeds \
                 [95% interval for a test set of this size] (published, difference)."
            }
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(study: &'a Study, bounds: Option<Page>) -> Result<Self> {
        let paper = Experiment::built_in("paper")?;
        let mut entries = Vec::new();
        for table in &LAYOUT.tables {
            entries.extend(
                table
                    .cells()
                    .map(|key| Entry::new(study, &paper, table, key)),
            );
        }
        Ok(Self {
            study,
            paper,
            entries,
            bounds,
        })
    }

    /// The path and content of each file of the report.
    pub fn files(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let sections = sections::selected(self, &Selection::default(), Detail::Full);
        let mut page = markdown::page(self, &sections, Detail::Full);
        if let Some(bounds) = &self.bounds {
            page = format!("{page}\n{}\n", bounds.markdown.trim());
        }
        let files = [
            ("tables.md", page.into()),
            ("tables.csv", spreadsheet::render(self)?),
            ("tables.tex", latex::page(self, &sections).into()),
            ("report.html", html::page(self, &sections).into()),
        ];
        let place = |(name, content)| (self.study.folder().join(name), content);
        let of_bounds = self.bounds.iter().flat_map(|page| page.files.clone());
        Ok(files.into_iter().map(place).chain(of_bounds).collect())
    }

    pub fn for_terminal(&self, selection: &Selection) -> String {
        let sections = sections::selected(self, selection, Detail::Brief);
        let page = markdown::page(self, &sections, Detail::Brief);
        match self.bounds.as_ref().filter(|_| selection.has_bounds()) {
            Some(bounds) if sections.is_empty() => format!("{}\n", bounds.text.trim()),
            Some(bounds) => format!("{page}\n{}\n", bounds.text.trim()),
            None => page,
        }
    }

    fn entries_of(&self, table: &Table) -> impl Iterator<Item = &Entry<'a>> {
        let number = table.number;
        (self.entries.iter()).filter(move |entry| entry.table.number == number)
    }

    fn label(&self) -> String {
        let experiment = &self.study.experiment;
        let reduced = if experiment.reduced {
            ", a reduced run"
        } else {
            ""
        };
        let seed = self.study.manifest.seed;
        format!("{} scale{reduced}, seeds from {seed}", experiment.scale)
    }
}
