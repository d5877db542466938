//! Parsing delimited text on several threads.
//!
//! The text ahead is cut into segments of whole lines, and each is parsed on the guess that a record
//! starts there. A segment is used only if the reader, going in order, arrives at its first line in
//! the state that was guessed. The reader parses any other itself, so neither rows nor errors depend
//! on the cuts.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::lines::line_ends;
use super::records::{Record, Records};
use super::text::Text;
use crate::table::cells::Column;

/// A smaller segment is not worth its thread, and its set of columns.
const LEAST_LINES: usize = 16;
const LEAST_BYTES: usize = 1 << 14;
const SEGMENTS_PER_THREAD: usize = 2;
/// The most lines that are parsed ahead.
const MOST_LINES: usize = 1 << 16;
/// How far a cut is moved to get it out of a quoted cell.
const QUOTED_LINES: usize = 100;

/// What a record was to a segment.
pub(super) enum Taken {
    Row,
    Skipped,
    /// It is at fault, or what it means depends on other rows.
    Refused,
}

pub(super) struct Segment {
    pub columns: Vec<Column>,
    /// Each row's line, and its bytes of text.
    pub rows: Vec<(usize, usize)>,
    bytes: usize,
    /// The last line's number and the usual width, before it and after it.
    before: (usize, Option<usize>),
    after: (usize, Option<usize>),
}

/// The segments that lie ahead of a reader.
#[derive(Default)]
pub(super) struct Segments {
    parsed: VecDeque<Segment>,
    /// The last line that was looked at for them.
    last_line: usize,
}

impl Segments {
    /// Once `records` are past those so far, parses up to so many further `lines` into `width` columns.
    pub fn parse_ahead(
        &mut self,
        records: &mut Records<Text>,
        lines: usize,
        width: usize,
        take: impl Fn(&Record, &mut [Column]) -> Taken + Sync,
    ) {
        let (number, usual, delimiter) = (records.lines.number, records.width, records.delimiter);
        if number < self.last_line {
            return;
        }
        let text = records.lines.ahead();
        let ends = line_ends(text).take(lines.min(MOST_LINES));
        let starts = Vec::from_iter([0].into_iter().chain(ends));
        self.last_line = number + starts.len() - 1;
        let parse = |cuts: &[usize]| {
            let text = &text[starts[cuts[0]]..starts[cuts[1]]];
            Segment::parse(text, delimiter, (number + cuts[0], usual), width, &take)
        };
        self.parsed = cuts(text, &starts)
            .par_windows(2)
            .filter_map(parse)
            .collect();
    }

    /// The segment that starts where `records` stand, if it has at most so many `rows`. They move past it.
    pub fn next(&mut self, records: &mut Records<Text>, rows: usize) -> Option<Segment> {
        let state = (records.lines.number, records.width);
        while let Some(segment) = (self.parsed).pop_front_if(|next| next.before.0 <= state.0) {
            let fits = segment.before == state && segment.rows.len() <= rows;
            if fits && records.lines.is_between_lines() {
                records.lines.skip(segment.bytes, segment.after.0);
                records.width = segment.after.1;
                return Some(segment);
            }
        }
        None
    }
}

/// The lines at which to cut `text`, from the first to the one past the last. `starts` has the place
/// of each. There are no cuts if one thread should parse it all.
fn cuts(text: &[u8], starts: &[usize]) -> Vec<usize> {
    let lines = starts.len() - 1;
    let most = (lines / LEAST_LINES).min(starts[lines] / LEAST_BYTES);
    if most < 2 || rayon::current_num_threads() == 1 {
        return Vec::new();
    }
    let count = most.min(SEGMENTS_PER_THREAD * rayon::current_num_threads());
    let is_odd = |first: usize, end: usize| {
        memchr::memchr_iter(b'"', &text[starts[first]..starts[end]]).count() % 2 == 1
    };
    let mut cuts = vec![0];
    for even in (1..count).map(|index| index * lines / count) {
        let last = cuts[cuts.len() - 1];
        if even > last {
            // An odd number of quotes most likely leaves a cell open.
            let mut later = (even + 1..lines).take(QUOTED_LINES);
            let closed = is_odd(last, even).then(|| later.find(|&end| is_odd(end - 1, end)));
            cuts.push(closed.flatten().unwrap_or(even));
        }
    }
    cuts.push(lines);
    cuts
}

impl Segment {
    fn parse(
        text: &[u8],
        delimiter: u8,
        before: (usize, Option<usize>),
        width: usize,
        take: impl Fn(&Record, &mut [Column]) -> Taken,
    ) -> Option<Self> {
        let mut records = Records::new(text, delimiter);
        (records.lines.number, records.width) = before;
        let column = |_| Column::with_capacity(text.len() / width.max(1));
        let (mut columns, mut rows) = (Vec::from_iter((0..width).map(column)), Vec::new());
        while let Some(record) = records.next().ok()? {
            match take(&record, &mut columns) {
                Taken::Row => rows.push((record.line, record.bytes())),
                Taken::Skipped => {}
                Taken::Refused => return None,
            }
            // What an open quote means depends on the next line, which is another segment's.
            if records.lines.has_looked_past_end() {
                return None;
            }
        }
        Some(Self {
            columns,
            rows,
            bytes: text.len(),
            before,
            after: (records.lines.number - 1, records.width),
        })
    }
}
