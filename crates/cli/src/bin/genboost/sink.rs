//! Rows of answers, as lines of JSON, or as CSV that a spreadsheet takes as text and numbers.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use crate::destination::{Draft, Kind};
use crate::input::Subject;
use crate::output::{self, note, warn};

#[derive(Args)]
pub struct Form {
    /// Write to this file, whole or not at all, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one line of JSON for each row
    #[arg(long)]
    json: bool,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    verbatim: bool,
}

/// One row's answer. In CSV its texts come first, and then its numbers.
pub trait Answer: Serialize {
    fn texts(&self) -> impl Iterator<Item = &str>;
    fn numbers(&self) -> impl Iterator<Item = f32>;
}

/// Where the answers go: a file that is written whole or not at all, or else standard output.
pub struct Sink<'a> {
    form: &'a Form,
    draft: Option<Draft>,
    /// It waits for the first rows, so that a file that is refused prints nothing.
    header: Option<Vec<String>>,
    warned: bool,
}

impl<'a> Sink<'a> {
    /// Fails if the file is one that `subject` reads.
    pub fn new(form: &'a Form, subject: &Subject, kind: Kind, header: Vec<String>) -> Result<Self> {
        if let Some(path) = &form.out {
            subject.check_destination("--out", path, kind)?;
        }
        Ok(Self {
            form,
            draft: form.out.as_deref().map(Draft::new).transpose()?,
            header: (!form.json).then_some(header),
            warned: false,
        })
    }

    pub fn print(&mut self, answers: impl Iterator<Item: Answer>) -> Result<()> {
        let mut bytes = self.take_header()?;
        if self.form.json {
            for answer in answers {
                serde_json::to_writer(&mut bytes, &answer)?;
                bytes.push(b'\n');
            }
            return self.write(&bytes);
        }
        let mut csv = csv::Writer::from_writer(bytes);
        for answer in answers {
            for text in answer.texts() {
                csv.write_field(&*self.as_text(text))?;
            }
            for number in answer.numbers() {
                // Debug turns to exponents where Display would write dozens of zeros.
                csv.write_field(format!("{number:?}"))?;
            }
            csv.write_record(None::<&[u8]>)?;
        }
        self.write(&csv.into_inner()?)
    }

    /// Whether answers can be read as they are printed.
    pub fn is_live(&self) -> bool {
        self.draft.is_none()
    }

    /// Prints the header, if it is still due.
    pub fn print_header(&mut self) -> Result<()> {
        let header = self.take_header()?;
        self.write(&header)
    }

    pub fn finish(mut self) -> Result<()> {
        // A table of no rows still gets its header.
        self.print_header()?;
        if let Some((draft, path)) = self.draft.zip(self.form.out.as_ref()) {
            draft.finish()?;
            note(format_args!("Wrote {}", path.display()));
        }
        Ok(())
    }

    /// The header's line, if it is still due.
    fn take_header(&mut self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        if let Some(names) = self.header.take() {
            csv.write_record(names.iter().map(|name| self.as_text(name).into_owned()))?;
        }
        Ok(csv.into_inner()?)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.draft {
            Some(draft) => draft.write(bytes),
            None => output::write(bytes),
        }
    }

    fn as_text<'t>(&mut self, cell: &'t str) -> Cow<'t, str> {
        if self.form.verbatim || !is_formula(cell) {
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
