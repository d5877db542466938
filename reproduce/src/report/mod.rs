//! The tables, made from a [`Study`](crate::study::Study) alone: no data, no learner and no clock is consulted.

mod contents;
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

use self::contents::Detail;
pub use self::contents::Report;
use crate::study::selection::Selection;

impl Report<'_> {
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
}
