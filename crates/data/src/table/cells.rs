//! A column's cells, kept as they were spelled until a schema says what they mean.

use std::borrow::Cow;
use std::sync::LazyLock;

// A cell is a tag and what follows it. A tag below these is the length of a short text.
const ZEROS: u8 = 252;
const BYTE: u8 = 253;
const FLOAT: u8 = 254;
const LONG_TEXT: u8 = 255;

/// Fewer zeros in a row than this are stored one by one.
const LEAST_RUN: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Number(f64),
    /// UTF-8, left as bytes because most cells are only ever parsed as numbers.
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub fn spelling(self) -> Cow<'a, str> {
        static BYTES: LazyLock<[String; 256]> =
            LazyLock::new(|| std::array::from_fn(|byte| byte.to_string()));
        match self {
            Self::Number(value) if f64::from(value as u8) == value => {
                BYTES[value as usize].as_str().into()
            }
            Self::Number(value) => spell(value).into(),
            // The strict check is several times as fast.
            Self::Text(text) => {
                str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from)
            }
        }
    }
}

/// The one spelling of a number, the same whether it was stored in single or double precision.
pub(super) fn spell(value: f64) -> String {
    if value.fract() != 0.0 && f64::from(value as f32) == value {
        (value as f32).to_string()
    } else {
        // Adding 0 turns -0 into 0.
        (value + 0.0).to_string()
    }
}

/// The number up to 255 of which `text` is the one spelling, so that its value loses nothing.
#[inline]
fn spelled_byte(text: &[u8]) -> Option<u8> {
    let digit = |byte: u8| u32::from(byte - b'0');
    let value = match *text {
        [ones @ b'0'..=b'9'] => digit(ones),
        [tens @ b'1'..=b'9', ones @ b'0'..=b'9'] => 10 * digit(tens) + digit(ones),
        [
            hundreds @ b'1'..=b'2',
            tens @ b'0'..=b'9',
            ones @ b'0'..=b'9',
        ] => 100 * digit(hundreds) + 10 * digit(tens) + digit(ones),
        _ => return None,
    };
    value.try_into().ok()
}

/// Cells packed end to end, so a table takes about as much memory as its file.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    bytes: Vec<u8>,
    has_runs: bool,
}

impl Column {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            has_runs: false,
        }
    }

    #[inline]
    pub fn push_text(&mut self, text: &str) {
        if let Some(byte) = spelled_byte(text.as_bytes()) {
            return self.bytes.extend_from_slice(&[BYTE, byte]);
        }
        match u8::try_from(text.len()) {
            Ok(length) if length < ZEROS => self.bytes.push(length),
            _ => {
                self.bytes.push(LONG_TEXT);
                self.bytes.extend(text.len().to_le_bytes());
            }
        }
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub fn push_number(&mut self, value: f64) {
        if f64::from(value as u8) == value {
            self.bytes.extend([BYTE, value as u8]);
        } else {
            self.bytes.push(FLOAT);
            self.bytes.extend(value.to_le_bytes());
        }
    }

    /// The cells that a sparse file leaves out.
    pub fn push_zeros(&mut self, count: usize) {
        if count < LEAST_RUN {
            return (0..count).for_each(|_| self.push_number(0.0));
        }
        self.has_runs = true;
        self.bytes.push(ZEROS);
        self.bytes.extend(count.to_le_bytes());
    }

    /// A whole number of 16 digits or more goes in as `digits`, since it may be a code.
    pub fn push_whole(&mut self, value: f64, digits: impl FnOnce() -> String) {
        match value.abs() < 1e15 {
            true => self.push_number(value),
            false => self.push_text(&digits()),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.bytes.extend_from_slice(&other.bytes);
        self.has_runs |= other.has_runs;
    }

    pub fn shrink_to_fit(&mut self) {
        self.bytes.shrink_to_fit();
    }

    pub fn is_blank(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Its cells, if each is a whole number up to 255, as pixels, counts and indicators are.
    pub fn bytes(&self) -> Option<impl Iterator<Item = u8>> {
        let (cells, rest) = self.bytes.as_chunks();
        let are_bytes =
            |cells: &[[u8; 2]]| (cells.iter()).fold(true, |all, &[tag, _]| all & (tag == BYTE));
        // A block at a time, which compiles to vector instructions.
        (rest.is_empty() && cells.chunks(64).all(are_bytes))
            .then(|| cells.iter().map(|&[_, byte]| byte))
    }

    /// If it came sparse, its cells with their rows. One stands for a whole run of zeros.
    pub fn sparse_cells(&self) -> Option<impl Iterator<Item = (usize, Cell<'_>)>> {
        let mut next = 0;
        self.has_runs.then(|| {
            self.runs().map(move |(cell, rows)| {
                next += rows;
                (next - rows, cell)
            })
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let (mut runs, mut zeros) = (self.runs(), 0);
        std::iter::from_fn(move || {
            if zeros > 0 {
                zeros -= 1;
                return Some(Cell::Number(0.0));
            }
            let (cell, rows) = runs.next()?;
            zeros = rows - 1;
            Some(cell)
        })
    }

    /// Each cell, and the rows that it fills.
    fn runs(&self) -> impl Iterator<Item = (Cell<'_>, usize)> {
        let mut rest = self.bytes.as_slice();
        std::iter::from_fn(move || {
            let (&tag, body) = rest.split_first()?;
            if tag == ZEROS {
                let count;
                (count, rest) = body.split_first_chunk()?;
                return Some((Cell::Number(0.0), usize::from_le_bytes(*count)));
            }
            let (cell, after) = match tag {
                BYTE => body
                    .split_first()
                    .map(|(&byte, after)| (Cell::Number(byte.into()), after))?,
                FLOAT => body
                    .split_first_chunk()
                    .map(|(bytes, after)| (Cell::Number(f64::from_le_bytes(*bytes)), after))?,
                _ => {
                    let (length, body) = match tag {
                        LONG_TEXT => body
                            .split_first_chunk()
                            .map(|(bytes, body)| (usize::from_le_bytes(*bytes), body))?,
                        length => (length.into(), body),
                    };
                    body.split_at_checked(length)
                        .map(|(text, after)| (Cell::Text(text), after))?
                }
            };
            rest = after;
            Some((cell, 1))
        })
    }
}
