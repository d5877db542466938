//! Rows of answers, as CSV that a spreadsheet takes as text and numbers.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;

use crate::destination::Draft;
use crate::output::{self, note, warn};

/// Where the answers go: a file that is written whole or not at all, or else standard output.
pub struct Sink<'a> {
    file: Option<(Draft, &'a Path)>,
    verbatim: bool,
    warned: bool,
}

impl<'a> Sink<'a> {
    pub fn new(path: Option<&'a Path>, verbatim: bool) -> Result<Self> {
        Ok(Self {
            file: path.map(Draft::new).transpose()?.zip(path),
            verbatim,
            warned: false,
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.file {
            Some((draft, _)) => draft.write(bytes),
            None => output::write(bytes),
        }
    }

    /// Adds a row of CSV: some text, and then some numbers.
    pub fn add_row<'t>(
        &mut self,
        csv: &mut csv::Writer<Vec<u8>>,
        texts: impl IntoIterator<Item = &'t str>,
        numbers: impl IntoIterator<Item = f32>,
    ) -> Result<()> {
        for text in texts {
            csv.write_field(&*self.as_text(text))?;
        }
        for number in numbers {
            // Debug turns to exponents where Display would write dozens of zeros.
            csv.write_field(format!("{number:?}"))?;
        }
        Ok(csv.write_record(None::<&[u8]>)?)
    }

    pub fn finish(self) -> Result<()> {
        if let Some((draft, path)) = self.file {
            draft.finish()?;
            note(format_args!("Wrote {}", path.display()));
        }
        Ok(())
    }

    fn as_text<'t>(&mut self, cell: &'t str) -> Cow<'t, str> {
        if self.verbatim || !is_formula(cell) {
            return cell.into();
        }
        if !std::mem::replace(&mut self.warned, true) {
            warn([format!(
                "a spreadsheet would run {cell:?} as a formula, so such cells start with '; \
                 --verbatim and --json leave them as they are"
            )]);
        }
        format!("'{cell}").into()
    }
}

/// Whether a spreadsheet would compute something from the cell. Labels such as `-1`, `+`, `+ve`
/// and `<=50K` are common and harmless, and must come out as they went in.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    let Some(rest) = cell.strip_prefix(['=', '+', '-', '@']) else {
        return false;
    };
    // Only a bare number or bare words are let through. Letters before a digit may name a cell.
    let is_bare = rest
        .chars()
        .all(|c| c.is_alphanumeric() || " .,%_".contains(c));
    let mut pairs = rest.chars().zip(rest.chars().skip(1));
    let names_cell = pairs.any(|(first, second)| first.is_alphabetic() && second.is_numeric());
    let computes = cell.starts_with('=') || !is_bare || names_cell;
    computes && rest.contains(char::is_alphanumeric) && cell.parse::<f64>().is_err()
}
