//! A column of categories.

use std::collections::HashMap;

use foldhash::fast::RandomState;

/// A level for each row. The empty level stands for a missing value.
#[derive(Clone, Debug, PartialEq)]
pub struct Categories {
    /// In the order of their first rows.
    pub(crate) levels: Vec<String>,
    /// Each row's place in `levels`.
    pub(crate) codes: Vec<u32>,
    pub(crate) spelled: bool,
    pub(crate) declared: bool,
}

/// Numbers the levels as they come.
#[derive(Default)]
struct Numbering<'a> {
    levels: Vec<String>,
    codes: HashMap<&'a str, u32, RandomState>,
}

impl<'a> Numbering<'a> {
    fn code(&mut self, level: &'a str) -> u32 {
        *self.codes.entry(level).or_insert_with(|| {
            self.levels.push(level.to_owned());
            self.levels.len() as u32 - 1
        })
    }
}

impl Categories {
    /// From each row's level.
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a str>) -> Self {
        let mut numbering = Numbering::default();
        let codes = rows.into_iter().map(|level| numbering.code(level));
        Self::of(codes.collect(), numbering)
    }

    /// From each row's index into `levels`, which is faster. An index past them is a missing value.
    pub fn indexed(levels: &[impl AsRef<str>], rows: impl IntoIterator<Item = usize>) -> Self {
        let (mut numbering, mut known) = (Numbering::default(), vec![None; levels.len()]);
        let codes = rows.into_iter().map(|index| match known.get_mut(index) {
            Some(code) => *code.get_or_insert_with(|| numbering.code(levels[index].as_ref())),
            None => numbering.code(""),
        });
        Self::of(codes.collect(), numbering)
    }

    fn of(codes: Vec<u32>, numbering: Numbering) -> Self {
        Self {
            levels: numbering.levels,
            codes,
            spelled: false,
            declared: false,
        }
    }

    /// Says that numerals among the levels are codes, which keep their zeros. One that training
    /// never saw may then match another spelling of its number.
    #[must_use]
    pub fn spelled(self, spelled: bool) -> Self {
        Self { spelled, ..self }
    }

    /// Says that the user vouches for these being categories. Otherwise a level that reads as a
    /// [sentence](super::spelling::is_sentence) is stored only if many rows have it.
    #[must_use]
    pub fn declared(self, declared: bool) -> Self {
        Self { declared, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    /// Each row's level.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.codes.iter().map(|&code| &*self.levels[code as usize])
    }

    /// How many of `rows` have each level.
    pub(crate) fn counts(&self, rows: &[usize]) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        rows.iter()
            .for_each(|&row| counts[self.codes[row] as usize] += 1);
        counts
    }
}
