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

/// Tells whether the lines so far hold a row, or fails if the model cannot read them.
pub(super) type Judge<'a> = &'a mut dyn FnMut(Reader) -> Result<bool>;

pub(super) fn open(
    input: impl Read + Send + 'static,
    options: &ReadOptions,
    expected: Expected,
    judge: Judge,
) -> Result<Reader> {
    let mut pipe = Pipe::new(input)?;
    let start = first_lines(&mut pipe, |sample| {
        let text = Text::new(sample.to_vec(), Source::Ended);
        judge(Layout::of(sample, options, Some(expected))?.open(text)?)
    })?;
    let mut layout = Layout::of(start.sample(), options, Some(expected))?;
    if let (Layout::Delimited(layout), false) = (&mut layout, start.is_complete()) {
        layout.need_every_cell();
    }
    let watch = watch(start.clone(), layout.clone(), options.clone(), expected);
    layout.open(Text::new(start.bytes, Source::Live(pipe, watch)))
}

/// The complete start of the text, or less if it pauses when it `has_row`.
fn first_lines(pipe: &mut Pipe, mut has_row: impl FnMut(&[u8]) -> Result<bool>) -> Result<Start> {
    let (mut start, mut wait) = (Start::default(), Wait::Always);
    while !start.is_complete() {
        let fresh = match pipe.receive(wait)? {
            Some(fresh) => fresh,
            None => match has_row(start.sample()) {
                // ARFF declares its own layout, and its reader waits for the rest.
                Ok(true) | Err(Error::Arff { .. }) => break,
                Ok(false) | Err(Error::Empty) => {
                    wait = Wait::Always;
                    continue;
                }
                Err(_) if start.has_enough_lines() => break,
                Err(fault) => match pipe.receive(Wait::For(TITLE_WAIT))? {
                    Some(fresh) => fresh,
                    None if matches!(fault, Error::OpenQuote { .. }) => break,
                    None => return Err(fault),
                },
            },
        };
        start.add(&fresh)?;
        wait = Wait::Briefly;
    }
    Ok(start)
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
