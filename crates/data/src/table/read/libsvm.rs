//! LIBSVM's sparse text: `label index:value ...`, where an index that is left out means 0.

use super::lines::Lines;
use super::reader::{Reader, Rows};
use super::sparse::Filling;
use super::text::Text;
use crate::table::cells::Column;
use crate::table::contents::Table;
use crate::table::date;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::room::check_columns;
use genboost_learn::words::excerpt;

struct Libsvm(Lines<Text>);

/// A line's words, without its comment and query id.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#')
        .next()
        .unwrap_or("")
        .split_whitespace()
        .filter(|word| !word.starts_with("qid:"))
}

fn entry(word: &str) -> Option<(usize, f64)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value.parse().ok()?))
}

/// Judges by the first line that is more than a label, if there is one.
pub(super) fn is_libsvm(sample: &[u8]) -> Option<bool> {
    let text = String::from_utf8_lossy(sample);
    let verdict = |line| {
        let mut words = words(line).peekable();
        let first = words.next()?;
        // Neither `a,b 1:2` nor `2024-01-05 10:30` is a label and an entry.
        if first.contains([',', ';', '|']) || date::parse(first).is_some() {
            return Some(false);
        }
        (words.peek().is_some() || entry(first).is_some())
            .then(|| words.all(|word| entry(word).is_some()))
    };
    text.lines().find_map(verdict)
}

pub(super) fn has_index_zero(sample: &[u8]) -> bool {
    let text = String::from_utf8_lossy(sample);
    let mut words = text.lines().flat_map(words);
    words.any(|word| word.starts_with("0:"))
}

pub(super) fn open(text: Text, from_zero: bool) -> Result<Reader> {
    let mut names = vec!["label".to_owned()];
    if from_zero {
        names.push("feature_0".to_owned());
    }
    let table = Table::new(names, Description::new(Format::Libsvm))?;
    Ok(Reader {
        rows: Box::new(Libsvm(Lines::new(text))),
        table,
    })
}

impl Rows for Libsvm {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let mut from_zero = table.names.get(1).is_some_and(|name| name == "feature_0");
        let mut last = table.names.len() - 1 - usize::from(from_zero);
        let (mut filling, mut by_index) = (Filling::default(), vec![Column::default(); last + 1]);
        while filling.wants_more(table, rows)
            && !self.0.pauses(table.rows(), &mut table.is_paused)
            && self.0.advance()?
        {
            let row = self.0.number;
            let mut words = words(self.0.as_str()?).peekable();
            if words.peek().is_none() {
                continue;
            }
            let refuse = |word: &str| Error::Libsvm {
                row,
                entry: excerpt(word),
            };
            table.columns[0].push_text(words.next_if(|word| !word.contains(':')).unwrap_or(""));
            let mut entries = words
                .map(|word| entry(word).ok_or_else(|| refuse(word)))
                .collect::<Result<Vec<_>>>()?;
            entries.sort_by_key(|&(index, _)| index);
            if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(refuse(&format!("{}:{}", pair[1].0, pair[1].1)));
            }
            from_zero |= entries.first().is_some_and(|&(index, _)| index == 0);
            last = last.max(entries.last().map_or(0, |&(index, _)| index));
            check_columns(last)?;
            by_index.resize(last + 1, Column::default());
            for (index, value) in entries {
                (filling.at(&mut by_index[index], index, table.rows())).push_number(value);
            }
            table.lines.push(row);
            filling.check(table, last)?;
        }

        table.names.truncate(1);
        table.columns.truncate(1);
        for (index, mut column) in by_index
            .into_iter()
            .enumerate()
            .skip(usize::from(!from_zero))
        {
            filling.finish(&mut column, index, table.rows());
            table.names.push(format!("feature_{index}"));
            table.columns.push(column);
        }
        Ok(())
    }
}
