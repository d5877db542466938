//! Rows of answers, as lines of JSON, or as CSV that a spreadsheet takes as text and numbers.

use std::fmt::{Debug, Write};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use super::destination::Draft;
use super::output::{self, note, warn};

/// The rows that one thread spells out at a time.
const ROWS_TOGETHER: usize = 512;

#[derive(Args)]
pub struct Form {
    /// Write to this file, whole or not at all, in place of standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Print one line of JSON for each row
    #[arg(long)]
    pub json: bool,
    /// Do not put ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub verbatim: bool,
}

/// One row's answer.
pub trait Answer: Serialize {
    fn write(&self, cells: &mut Cells) -> Result<()>;
}

/// Some lines of CSV in the making.
pub struct Cells {
    csv: csv::Writer<Vec<u8>>,
    verbatim: bool,
    /// The first cell that had to be changed.
    formula: Option<String>,
    digits: String,
}

impl Cells {
    fn new(verbatim: bool) -> Self {
        Self {
            csv: csv::Writer::from_writer(Vec::new()),
            verbatim,
            formula: None,
            digits: String::new(),
        }
    }

    pub fn text(&mut self, cell: &str) -> Result<()> {
        if self.verbatim || !is_formula(cell) {
            return Ok(self.csv.write_field(cell)?);
        }
        self.formula.get_or_insert_with(|| cell.to_owned());
        Ok(self.csv.write_field(format!("'{cell}"))?)
    }

    pub fn number(&mut self, number: impl Debug) -> Result<()> {
        self.digits.clear();
        // Debug turns to exponents where Display would write dozens of zeros.
        write!(self.digits, "{number:?}")?;
        Ok(self.csv.write_field(&self.digits)?)
    }

    fn end_row(&mut self) -> Result<()> {
        Ok(self.csv.write_record(None::<&[u8]>)?)
    }

    fn lines(self) -> Result<Lines> {
        Ok(Lines {
            bytes: self.csv.into_inner()?,
            formula: self.formula,
        })
    }
}

/// Where the answers go: a file that is written whole or not at all, or else standard output.
pub struct Sink<'a> {
    form: &'a Form,
    draft: Option<Draft>,
    /// It waits for the first rows, so that a file that is refused prints nothing.
    header: Option<Vec<String>>,
    warned: bool,
}

/// Some lines of output, and the first cell in them that a spreadsheet would have run.
struct Lines {
    bytes: Vec<u8>,
    formula: Option<String>,
}

impl<'a> Sink<'a> {
    /// Any file must have been [checked](super::destination::check).
    pub fn new(form: &'a Form, header: Vec<String>) -> Result<Self> {
        Ok(Self {
            form,
            draft: form.out.as_deref().map(Draft::new).transpose()?,
            header: (!form.json).then_some(header),
            warned: false,
        })
    }

    /// Prints the `answer` for each of so many `rows`.
    pub fn print<A: Answer>(
        &mut self,
        rows: usize,
        answer: impl Fn(usize) -> A + Sync,
    ) -> Result<()> {
        let (form, all) = (self.form, (0..rows).into_par_iter());
        let spell = |first: usize| form.lines(first..rows.min(first + ROWS_TOGETHER), &answer);
        let parts: Result<Vec<_>> = all.step_by(ROWS_TOGETHER).map(spell).collect();
        let parts = parts?;
        self.print_header()?;
        parts.into_iter().try_for_each(|lines| self.write(lines))
    }

    /// Whether answers can be read as they are printed.
    pub fn is_live(&self) -> bool {
        self.draft.is_none()
    }

    /// Prints the header, if it is still due.
    pub fn print_header(&mut self) -> Result<()> {
        let Some(names) = self.header.take() else {
            return Ok(());
        };
        let mut cells = Cells::new(self.form.verbatim);
        names.iter().try_for_each(|name| cells.text(name))?;
        cells.end_row()?;
        self.write(cells.lines()?)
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

    fn write(&mut self, Lines { bytes, formula }: Lines) -> Result<()> {
        if let Some(cell) = formula
            && !std::mem::replace(&mut self.warned, true)
        {
            warn([format!(
                "a spreadsheet would run {cell:?} as a formula, so such cells start with '; \
                 --verbatim and --json leave them as they are"
            )]);
        }
        match &mut self.draft {
            Some(draft) => draft.write(&bytes),
            None => output::write(&bytes),
        }
    }
}

impl Form {
    fn lines<A: Answer>(&self, rows: Range<usize>, answer: impl Fn(usize) -> A) -> Result<Lines> {
        if self.json {
            let mut bytes = Vec::new();
            for answer in rows.map(answer) {
                serde_json::to_writer(&mut bytes, &answer)?;
                bytes.push(b'\n');
            }
            return Ok(Lines {
                bytes,
                formula: None,
            });
        }
        let mut cells = Cells::new(self.verbatim);
        for answer in rows.map(answer) {
            answer.write(&mut cells)?;
            cells.end_row()?;
        }
        cells.lines()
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
