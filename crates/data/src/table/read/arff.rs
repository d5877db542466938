//! Weka's ARFF: `@attribute` lines, then `@data` and dense or sparse rows.

use std::collections::BTreeMap;

use super::lines::Lines;
use super::reader::{Reader, Rows};
use super::sparse::Filling;
use super::text::Text;
use crate::table::contents::Table;
use crate::table::description::{Description, Format};
use crate::table::error::{Error, Result};
use crate::table::room::check_columns;
use genboost_learn::words::excerpt;

struct Arff {
    lines: Lines<Text>,
    /// What a sparse row means by leaving a column out: 0, or the first of its categories.
    defaults: Vec<String>,
}

#[derive(PartialEq)]
enum Token {
    /// A name or a value. A missing value is empty.
    Word(String),
    Open,
    Close,
}

pub(super) fn is_arff(sample: &[u8]) -> bool {
    let mut lines = sample
        .split(|byte| b"\r\n".contains(byte))
        .map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"%"));
    first
        .and_then(|line| line.get(..9))
        .is_some_and(|start| start.eq_ignore_ascii_case(b"@relation"))
}

/// Commas and spaces alike separate words, and `%` starts a comment.
fn tokens(lines: &Lines<Text>) -> Result<Vec<Token>> {
    let separates = |c: char| c.is_whitespace() || c == ',';
    let (mut characters, mut tokens) = (lines.as_str()?.chars().peekable(), Vec::new());
    while let Some(first) = characters.find(|&c| !separates(c)) {
        let mut word = String::new();
        tokens.push(match first {
            '%' => break,
            '{' => Token::Open,
            '}' => Token::Close,
            '\'' | '"' => loop {
                match characters.next() {
                    None => return Err(invalid(lines, "a quote is never closed")),
                    Some(end) if end == first => break Token::Word(word.trim().to_owned()),
                    Some('\\') => word.extend(characters.next().map(|escaped| match escaped {
                        'n' | 'r' | 't' => ' ',
                        other => other,
                    })),
                    Some(other) => word.push(other),
                }
            },
            _ => {
                word.push(first);
                while let Some(next) = characters.next_if(|&c| !separates(c) && !"{}%".contains(c))
                {
                    word.push(next);
                }
                Token::Word(if word == "?" { String::new() } else { word })
            }
        });
        check_columns(tokens.len() / 4)?;
    }
    Ok(tokens)
}

fn invalid(lines: &Lines<Text>, reason: impl Into<String>) -> Error {
    Error::Arff {
        row: lines.number,
        reason: reason.into(),
    }
}

pub(super) fn open(text: Text) -> Result<Reader> {
    let mut lines = Lines::new(text);
    let (mut names, mut defaults, mut nominal) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        if !lines.advance()? {
            return Err(invalid(&lines, "the file ends before @data"));
        }
        let tokens = tokens(&lines)?;
        let keyword = match tokens.first() {
            Some(Token::Word(keyword)) => keyword.to_lowercase(),
            Some(_) => String::new(),
            None => continue,
        };
        let (name, default) = match (keyword.as_str(), &tokens[1..]) {
            ("@relation", _) => continue,
            ("@data", _) => break,
            ("@attribute", [Token::Word(name), Token::Open, Token::Word(first), ..]) => {
                nominal.push(names.len());
                (name, first.as_str())
            }
            ("@attribute", [Token::Word(name), Token::Word(kind), ..]) => {
                match kind.to_lowercase().as_str() {
                    "numeric" | "real" | "integer" => (name, "0"),
                    "string" | "date" => (name, ""),
                    _ => {
                        let reason = format!("the type {:?} is not read", excerpt(kind));
                        return Err(invalid(&lines, reason));
                    }
                }
            }
            _ => {
                return Err(invalid(
                    &lines,
                    "expected `@attribute NAME TYPE` or `@data`",
                ));
            }
        };
        names.push(name.clone());
        defaults.push(default.to_owned());
        check_columns(names.len())?;
    }
    let mut table = Table::new(names, Description::new(Format::Arff))?;
    table.nominal = nominal;
    Ok(Reader {
        rows: Box::new(Arff { lines, defaults }),
        table,
    })
}

impl Arff {
    /// The columns and cells of a row that has one value for each, or `{index value, ...}`. Of the
    /// latter's others, it has those of the columns that are `always` filled.
    fn cells<'a>(&'a self, tokens: &'a [Token], always: &[usize]) -> Option<Vec<(usize, &'a str)>> {
        let word = |token: &'a Token| match token {
            Token::Word(word) => Some(word.as_str()),
            _ => None,
        };
        let [Token::Open, entries @ .., Token::Close] = tokens else {
            let cells: Vec<_> = tokens.iter().map(word).collect::<Option<_>>()?;
            return (cells.len() == self.defaults.len()).then(|| (0..).zip(cells).collect());
        };
        let mut cells = BTreeMap::from_iter(always.iter().map(|&at| (at, &*self.defaults[at])));
        for entry in entries.chunks(2) {
            let index = word(&entry[0])?.parse().ok();
            cells.insert(
                index.filter(|&at| at < self.defaults.len())?,
                word(entry.get(1)?)?,
            );
        }
        Some(cells.into_iter().collect())
    }
}

impl Rows for Arff {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let (width, mut filling) = (self.defaults.len(), Filling::default());
        // Only numbers stay sparse.
        let is_filled =
            |at: &usize| self.defaults[*at] != "0" || table.nominal.binary_search(at).is_ok();
        let always = Vec::from_iter((0..width).filter(is_filled));
        while filling.wants_more(table, rows)
            && !self.lines.pauses(table.rows(), &mut table.is_paused)
            && self.lines.advance()?
        {
            let (tokens, row) = (tokens(&self.lines)?, self.lines.number);
            if tokens.is_empty() {
                continue;
            }
            let cells = self.cells(&tokens, &always).ok_or_else(|| {
                let reason =
                    format!("expected {width} values or {{index value, ...}}, and no weight");
                Error::Arff { row, reason }
            })?;
            for (index, cell) in cells {
                (filling.at(&mut table.columns[index], index, table.lines.len())).push_text(cell);
                table.text_bytes += cell.len();
            }
            table.lines.push(row);
            filling.check(table, width)?;
        }
        for (index, column) in table.columns.iter_mut().enumerate() {
            filling.finish(column, index, table.lines.len());
        }
        Ok(())
    }
}
