//! Opening a pipe whose writer may wait for an answer before it writes on.
//!
//! The layout is then taken from the few lines that have come, and is checked against the lines
//! that follow. So the pipe is read as its file would be, or is refused.

use std::io::Read;
use std::time::Duration;

use super::layout::Layout;
use super::pipe::{Pipe, Wait};
use super::reader::{Expected, Reader};
use super::start::Start;
use super::text::{Source, Text, Watch};
use crate::table::error::{Error, Result};
use crate::table::options::ReadOptions;

/// Lines that do not fit the model may be titles. They are refused if nothing follows for so long.
const TITLE_WAIT: Duration = Duration::from_secs(2);

/// What the lines so far amount to.
pub(in crate::table) enum Trial {
    /// They hold a row that the model can read.
    Row,
    /// They may be a header.
    NoRow,
    Unfit,
}

/// Judges a reader of the lines so far.
pub(super) type Judge<'a> = &'a mut dyn FnMut(Reader) -> Trial;

pub(super) fn open(
    input: impl Read + Send + 'static,
    options: &ReadOptions,
    expected: Expected,
    judge: Judge,
) -> Result<Reader> {
    let (mut pipe, mut start) = (Pipe::new(input)?, Start::default());
    let mut wait = Wait::Always;
    while !start.is_complete() {
        if let Some(fresh) = pipe.receive(wait)? {
            start.add(&fresh)?;
            wait = Wait::Briefly;
            continue;
        }
        if matches!(wait, Wait::For(_)) {
            break;
        }
        let sample = start.sample();
        let text = Text::new(sample.to_vec(), Source::Ended);
        let reader = Layout::of(sample, options, Some(expected)).and_then(|found| found.open(text));
        wait = match reader.map(&mut *judge) {
            Ok(Trial::Row) => break,
            // ARFF declares its own layout, and its reader waits for the rest.
            Err(Error::Arff { .. }) => break,
            Ok(Trial::NoRow) | Err(Error::Empty | Error::OpenQuote { .. }) => Wait::Always,
            _ if start.has_enough_lines() => break,
            Ok(Trial::Unfit) | Err(_) => Wait::For(TITLE_WAIT),
        };
    }
    let mut layout = Layout::of(start.sample(), options, Some(expected))?;
    if let (Layout::Delimited(layout), false) = (&mut layout, start.is_complete()) {
        layout.need_every_cell();
    }
    let watch = watch(start.clone(), layout.clone(), options.clone(), expected);
    layout.open(Text::new(start.bytes, Source::Live(pipe, watch)))
}

/// Judges the layout again whenever the start has doubled, and when it is complete.
fn watch(mut start: Start, layout: Layout, options: ReadOptions, expected: Expected) -> Watch {
    let (names, mut judged) = (expected.names.to_vec(), start.sample().len());
    let expected = Expected {
        names: &[],
        ..expected
    };
    Box::new(move |fresh| {
        if start.is_complete() {
            return Ok(());
        }
        start.add(fresh)?;
        let sample = start.sample();
        if sample.len() < 2 * judged && !start.is_complete() {
            return Ok(());
        }
        judged = sample.len();
        let names = &names;
        match Layout::of(sample, &options, Some(Expected { names, ..expected }))? {
            later if later.reads_as(&layout) => Ok(()),
            _ => Err(Error::LateLayout),
        }
    })
}
