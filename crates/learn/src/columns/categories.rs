//! A column of categories.

use std::collections::HashMap;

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

impl Categories {
    /// From each row's level.
    pub fn new<'a>(rows: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut levels, mut places) = (Vec::new(), HashMap::new());
        let code = |level: &'a str| {
            *places.entry(level).or_insert_with(|| {
                levels.push(level.to_owned());
                levels.len() as u32 - 1
            })
        };
        Self {
            codes: rows.into_iter().map(code).collect(),
            levels,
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
