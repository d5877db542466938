//! What a cell means, given how the rest of its column and file are written.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use genboost_learn::words::excerpt;

use super::cells::{Cell, spell};
use super::contents::Table;
use super::date::{self, Date};
use super::duration;
use super::error::{Error, Place, Result};
use super::names::tidy;
use super::notation::Notation;
use super::number::{self, Mark, Number};

/// The cells of a column, read as numbers or as dates.
#[derive(Default)]
pub(super) struct Values {
    /// NaN where there is no finite value.
    pub values: Vec<f64>,
    /// The rows that hold something else.
    pub words: Vec<usize>,
    pub infinite: Vec<usize>,
    /// The rows that can be read in two ways.
    pub ambiguous: Vec<usize>,
}

/// The cells of a column, read as categories.
pub(super) struct Keys<'a> {
    pub distinct: Vec<Cow<'a, str>>,
    /// Each row's index into `distinct`.
    pub rows: Vec<usize>,
    /// Each distinct text that is not its own key, with that key's index.
    pub respelled: Vec<(Cow<'a, str>, usize)>,
}

impl Keys<'_> {
    /// How many rows have each key.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.distinct.len()];
        self.rows.iter().for_each(|&key| counts[key] += 1);
        counts
    }
}

/// One column of a table, ready to be interpreted.
pub(super) struct Reading<'a> {
    table: &'a Table,
    pub index: usize,
    pub notation: Notation,
    /// The decimal mark for `1.234`, and for `1,234`.
    mark_with_point: Option<Mark>,
    mark_with_comma: Option<Mark>,
    missing: Vec<&'a str>,
    missing_numbers: Vec<f64>,
}

impl<'a> Reading<'a> {
    /// The options come first, then the column, the file, what was `trained` on, and custom.
    pub fn new(table: &'a Table, index: usize, trained: Notation, missing: &'a [String]) -> Self {
        let forced = Notation {
            decimal: table.options.mark(),
            day_first: table.options.day_first,
        };
        let own = forced.or(table.notations[index]);
        let notation = own.or(table.notation).or(trained);
        let (mark_with_point, mark_with_comma) = match table.description.delimiter {
            Some(';') => (notation.decimal, notation.decimal),
            Some(',') | None => (
                own.decimal.or(Some(Mark::Point)),
                notation.decimal.or(Some(Mark::Point)),
            ),
            Some(_) => (notation.decimal.or(Some(Mark::Point)), notation.decimal),
        };
        let missing: Vec<_> = table
            .options
            .missing
            .iter()
            .chain(missing)
            .map(|word| word.trim())
            .collect();
        let missing_numbers = missing
            .iter()
            .filter_map(|word| word.parse().ok())
            .collect();
        Self {
            table,
            index,
            notation,
            mark_with_point,
            mark_with_comma,
            missing,
            missing_numbers,
        }
    }

    pub fn name(&self) -> &'a str {
        &self.table.names[self.index]
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        self.table.columns[self.index].cells()
    }

    /// The cells, if each is a whole number up to 255.
    pub fn bytes(&self) -> Option<impl Iterator<Item = u8> + use<'a>> {
        self.table.columns[self.index].bytes()
    }

    /// If the column came sparse and holds only plain numbers, its rows that are not 0. NaN is missing.
    pub fn entries(&self) -> Option<Vec<(usize, f64)>> {
        let cells = self.table.columns[self.index].sparse_cells()?;
        let entry = |(row, cell)| match self.number(cell).flatten() {
            _ if self.is_missing(cell) => {
                Some((row, f64::NAN)).filter(|_| cell != Cell::Number(0.0))
            }
            value => Some((row, value.filter(|value| value.is_finite())?)),
        };
        let mut entries: Vec<_> = cells.map(entry).collect::<Option<_>>()?;
        entries.retain(|&(_, value)| value != 0.0);
        Some(entries)
    }

    pub fn place(&self, row: usize) -> Place {
        Place {
            row: self.table.lines[row],
            column: self.name().to_owned(),
            value: self
                .cells()
                .nth(row)
                .map(|cell| excerpt(&cell.spelling()))
                .unwrap_or_default(),
        }
    }

    /// `None` for a word, and `Some(None)` for a number that is ambiguous.
    #[inline(always)]
    pub fn number(&self, cell: Cell) -> Option<Option<f64>> {
        let text = match cell {
            Cell::Number(value) => return Some(Some(value)),
            Cell::Text(text) => text,
        };
        Some(match number::parse(text)? {
            Number::Marked(_, mark)
                if self
                    .table
                    .options
                    .mark()
                    .is_some_and(|forced| forced != mark) =>
            {
                return None;
            }
            Number::Plain(value) | Number::Marked(value, _) => Some(value),
            Number::Either {
                mark,
                decimal,
                grouped,
            } => {
                let used = if mark == Mark::Point {
                    self.mark_with_point
                } else {
                    self.mark_with_comma
                };
                used.map(|used| if used == mark { decimal } else { grouped })
            }
        })
    }

    /// As [`Self::number`]. A date against the column's order is a word, as it casts doubt on the rest.
    fn date(&self, cell: Cell, wall_clock: bool) -> Option<Option<f64>> {
        let order = self.notation.day_first;
        let parse = if wall_clock {
            date::parse
        } else {
            date::parse_to_utc
        };
        Some(match parse(&cell.spelling())? {
            Date::Ordered { day_first, .. } if order == Some(!day_first) => return None,
            Date::Plain(days) | Date::Ordered { days, .. } => Some(days),
            Date::Either {
                day_first,
                month_first,
            } => order.map(|first| if first { day_first } else { month_first }),
        })
    }

    pub fn numbers(&self) -> Values {
        match self.bytes().filter(|_| self.missing.is_empty()) {
            Some(bytes) => Values {
                values: bytes.map(f64::from).collect(),
                ..Values::default()
            },
            None => self.values(|cell| self.number(cell)),
        }
    }

    /// In days. Times with an offset are taken by the `wall_clock`, or else in UTC.
    pub fn dates(&self, wall_clock: bool) -> Values {
        self.values(|cell| self.date(cell, wall_clock))
    }

    /// The same in UTC, which has their true order, with months and quarters as their first days.
    pub fn dates_or_periods(&self) -> Values {
        self.values(|cell| {
            (self.date(cell, false)).or_else(|| date::parse_period(&cell.spelling()).map(Some))
        })
    }

    /// Durations and times of day, in seconds.
    pub fn durations(&self) -> Values {
        self.values(|cell| duration::parse(&cell.spelling()).map(Some))
    }

    fn values(&self, read: impl Fn(Cell) -> Option<Option<f64>>) -> Values {
        let mut found = Values {
            values: Vec::with_capacity(self.table.rows()),
            ..Values::default()
        };
        // A date that stands for none is found in any spelling, as a number is.
        let named = (self.missing.iter()).filter_map(|word| read(Cell::Text(word.as_bytes()))?);
        let markers = Vec::from_iter(named.chain(self.missing_numbers.iter().copied()));
        for (row, cell) in self.cells().enumerate() {
            let mut value = f64::NAN;
            match read(cell) {
                Some(Some(number)) if number.is_infinite() => found.infinite.push(row),
                Some(Some(number)) if markers.contains(&number) => {}
                Some(Some(number)) if self.missing.is_empty() => value = number,
                _ if self.missing.contains(&&*cell.spelling()) => {}
                Some(Some(number)) => value = number,
                Some(None) => found.ambiguous.push(row),
                None if self.is_missing(cell) || number::is_missing_number(&cell.spelling()) => {}
                None => found.words.push(row),
            }
            found.values.push(value);
        }
        found
    }

    /// Takes `true` and `false` among the words as 1 and 0.
    pub fn read_truths(&self, found: &mut Values) {
        if found.words.is_empty() {
            return;
        }
        let cells: Vec<_> = self.cells().collect();
        found.words.retain(|&row| {
            let truth = number::truth(&cells[row].spelling());
            truth
                .inspect(|&truth| found.values[row] = truth.into())
                .is_none()
        });
    }

    /// Refuses the first ambiguous cell among `values`, which are dates or numbers.
    pub fn unambiguous(&self, values: &Values, dates: bool) -> Result<()> {
        match values.ambiguous.first() {
            Some(&row) if dates => Err(Error::AmbiguousDate(self.place(row))),
            Some(&row) => Err(Error::AmbiguousNumber(self.place(row))),
            None => Ok(()),
        }
    }

    /// Refuses the first cell that `later` reads otherwise, as a date or else as a number.
    pub fn agrees_with(&self, later: &Reading, dates: bool) -> Result<()> {
        let marks = |reading: &Reading| (reading.mark_with_point, reading.mark_with_comma);
        if marks(self) == marks(later) && self.notation == later.notation {
            return Ok(());
        }
        let value = |reading: &Reading, cell| {
            let value = match dates {
                true => reading.date(cell, true),
                false => reading.number(cell),
            };
            value.flatten().map(f64::to_bits)
        };
        match (self.cells()).position(|cell| value(self, cell) != value(later, cell)) {
            Some(row) if dates => Err(Error::LateDateOrder(self.place(row))),
            Some(row) => Err(Error::LateDecimalMark(self.place(row))),
            None => Ok(()),
        }
    }

    pub fn is_missing(&self, cell: Cell) -> bool {
        number::is_missing(&cell.spelling()) || self.is_surely_missing(cell)
    }

    /// Whether the cell is empty, or holds what the user named as missing.
    pub fn is_surely_missing(&self, cell: Cell) -> bool {
        let word = cell.spelling();
        word.is_empty()
            || self.missing.contains(&&*word)
            || (!self.missing_numbers.is_empty()
                && self
                    .number(cell)
                    .flatten()
                    .is_some_and(|value| self.missing_numbers.contains(&value)))
    }

    /// Every cell as a category. As `codes`, numerals keep their zeros, and `NA` is a word.
    pub fn keys(&self, codes: bool) -> Keys<'a> {
        let mut keys = Keys {
            distinct: Vec::new(),
            rows: Vec::with_capacity(self.table.rows()),
            respelled: Vec::new(),
        };
        let mut by_cell = HashMap::<_, _, RandomState>::default();
        let mut by_key = HashMap::<_, _, RandomState>::default();
        for cell in self.cells() {
            let identity = match cell {
                Cell::Text(text) => Ok(text),
                Cell::Number(value) => Err(value.to_bits()),
            };
            keys.rows.push(*by_cell.entry(identity).or_insert_with(|| {
                let index = *by_key
                    .entry(self.key(cell, codes))
                    .or_insert_with_key(|key| {
                        keys.distinct.push(key.clone());
                        keys.distinct.len() - 1
                    });
                if identity.is_ok_and(|text| text != keys.distinct[index].as_bytes()) {
                    keys.respelled.push((cell.spelling(), index));
                }
                index
            }));
        }
        keys
    }

    /// A cell as a category: empty if missing, and the same for every spelling of a number or truth value.
    fn key(&self, cell: Cell<'a>, codes: bool) -> Cow<'a, str> {
        let word = cell.spelling();
        if self.is_surely_missing(cell) || (number::is_missing(&word) && !(codes && word == "NA")) {
            return "".into();
        }
        let value = self.number(cell).flatten();
        if codes && let Some(code) = value.and_then(|value| number::code(&word, value)) {
            return code.into();
        }
        match (value, number::truth(&word)) {
            // Longer codes would lose digits.
            (Some(value), _) if value.abs() < 1e15 => spell(value).into(),
            (_, Some(truth)) => if truth { "1" } else { "0" }.into(),
            _ => tidy(word),
        }
    }
}
