//! Weka's ARFF: `@attribute` lines, then `@data` and dense or sparse rows.

use super::libsvm::check_sparse_cells;
use super::lines::Lines;
use super::reader::{Reader, Rows};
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
    /// Adds `rows`, each of which is its line's number and its tokens.
    fn fill(
        &self,
        table: &mut Table,
        rows: impl Iterator<Item = (usize, Vec<Token>)>,
    ) -> Result<()> {
        for (row, tokens) in rows {
            let cells = self.cells(&tokens).ok_or_else(|| {
                let width = self.defaults.len();
                let reason =
                    format!("expected {width} values or {{index value, ...}}, and no weight");
                Error::Arff { row, reason }
            })?;
            for (column, cell) in table.columns.iter_mut().zip(&cells) {
                column.push_text(cell);
            }
            table.add_row(row, cells.iter().map(|cell| cell.len()).sum())?;
        }
        Ok(())
    }

    /// The cells of a row that has one value for each column, or `{index value, ...}`.
    fn cells<'a>(&'a self, tokens: &'a [Token]) -> Option<Vec<&'a str>> {
        let word = |token: &'a Token| match token {
            Token::Word(word) => Some(word.as_str()),
            _ => None,
        };
        let [Token::Open, entries @ .., Token::Close] = tokens else {
            let cells: Vec<_> = tokens.iter().map(word).collect::<Option<_>>()?;
            return (cells.len() == self.defaults.len()).then_some(cells);
        };
        let mut cells = Vec::from_iter(self.defaults.iter().map(String::as_str));
        for entry in entries.chunks(2) {
            let index: usize = word(&entry[0])?.parse().ok()?;
            *cells.get_mut(index)? = word(entry.get(1)?)?;
        }
        Some(cells)
    }
}

impl Rows for Arff {
    fn append(&mut self, table: &mut Table, rows: usize) -> Result<()> {
        let width = self.defaults.len();
        // Sparse rows wait until their number is known to be within the limits.
        let (mut waiting, mut bytes) = (Vec::new(), table.text_bytes);
        while table.rows() + waiting.len() < rows
            && !(self.lines).pauses(table.rows() + waiting.len(), &mut table.is_paused)
            && self.lines.advance()?
        {
            let tokens = tokens(&self.lines)?;
            let Some(first) = tokens.first() else {
                continue;
            };
            let is_sparse = *first == Token::Open;
            bytes += size_of_val(&tokens[..]) + self.lines.text.len();
            waiting.push((self.lines.number, tokens));
            if is_sparse {
                check_sparse_cells(table.rows() + waiting.len(), width)?;
                table
                    .room
                    .check(table.rows() + waiting.len(), width, bytes)?;
            } else {
                self.fill(table, waiting.drain(..))?;
                bytes = table.text_bytes;
            }
        }
        self.fill(table, waiting.into_iter())?;
        Ok(())
    }
}
