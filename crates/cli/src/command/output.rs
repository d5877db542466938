//! Writing to the terminal: results, messages, and columns of figures.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use crate::Note;
pub use crate::learn::words::{count, percent};
pub use crate::report::tables::optional_percent;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Standard output was closed, as `head` does. That ends the command, but is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct ReaderLeft;

pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints `figures` as JSON if that is wanted, and otherwise `text`.
pub fn result(json: bool, figures: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
    let text = match json {
        true => serde_json::to_string_pretty(figures)?,
        false => defused(text().trim_end()),
    };
    write(format!("{text}\n").as_bytes())
}

/// As JSON to add to. Unlike `to_value`, this keeps a probability in single precision as short as it is.
pub fn value(figures: &impl Serialize) -> Result<Value> {
    Ok(serde_json::from_str(&serde_json::to_string(figures)?)?)
}

/// Passes on what a fit has to say.
pub fn tell(message: Note) {
    match message {
        Note::Info(text) => note(text),
        Note::Warning(text) => warn([text]),
    }
}

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Says what is going on, unless `--quiet` was given.
pub fn note(line: impl Display) {
    if !is_quiet() {
        say(line);
    }
}

/// Prints a line on standard error. Nobody listening is no reason to stop.
fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", defused(&line.to_string()));
}

pub fn warn(warnings: impl IntoIterator<Item: Display>) {
    for warning in warnings {
        say(format_args!("warning: {warning}"));
    }
}

pub fn error(error: &anyhow::Error) {
    let mut message = String::new();
    for cause in error.chain().map(ToString::to_string) {
        // An error may already name the file in its context, or end with its own cause.
        if cause.contains(&message) {
            message = cause;
        } else if !message.ends_with(&cause) {
            message += &format!(": {cause}");
        }
    }
    say(format_args!("error: {message}"));
}

/// Spells out control characters, so that a label or a file's name cannot steer the terminal.
fn defused(text: &str) -> String {
    let spell = |c: char| match c.is_control() && c != '\n' {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// Lines up cells: the first column to the left, and the others to the right.
pub fn columns(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = Vec::from_iter(header.iter().map(ToString::to_string));
    let on_one_line = |cell: &String| defused(cell).replace('\n', "\\n");
    let rows = [header].into_iter().chain(rows);
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(on_one_line))));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..rows[0].len()).filter_map(width));
    let mut text = String::new();
    for row in &rows {
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.chars().count());
            text += &match column {
                0 => format!("{cell}{padding}"),
                _ => format!("  {padding}{cell}"),
            };
        }
        text.push('\n');
    }
    text
}

/// R², or a dash where the rows all have one value.
pub fn r_squared(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{share:.4}"))
}
