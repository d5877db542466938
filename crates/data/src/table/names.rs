//! Finding a column by its name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use genboost_learn::spelling::unquoted;
use unicode_normalization::UnicodeNormalization;

use super::error::{Error, Result};

/// An index of column names. An exact match wins, so `x` and `X` can both be columns.
pub(super) struct Names<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where several names have the same loose form.
    loose: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub fn new(names: &'a [String]) -> Self {
        let mut index = Self {
            exact: HashMap::new(),
            loose: HashMap::new(),
        };
        for (position, name) in names.iter().enumerate() {
            index.exact.insert(name, position);
            index
                .loose
                .entry(loose(name))
                .and_modify(|found| *found = None)
                .or_insert(Some(position));
        }
        index
    }

    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exactly(name)
            .or_else(|| *self.loose.get(&loose(name))?)
    }
}

/// A name without its case, spaces and underscores, or the `# ` that starts NumPy's header.
pub(super) fn loose(name: &str) -> String {
    unquoted(name.strip_prefix("# ").unwrap_or(name))
        .nfkc()
        .filter(|c| !c.is_whitespace() && *c != '_')
        .flat_map(char::to_lowercase)
        .collect()
}

/// Text without differences that a reader cannot see: kinds of space, and how accents are stored.
pub(super) fn tidy(text: Cow<str>) -> Cow<str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("  ") {
        return text;
    }
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .nfc()
        .collect::<String>()
        .into()
}

/// Gives the names that are empty their position, and refuses any that stands twice.
pub(super) fn complete(mut names: Vec<String>) -> Result<Vec<String>> {
    let given: HashSet<_> = names.iter().cloned().collect();
    for (index, name) in names
        .iter_mut()
        .enumerate()
        .filter(|(_, name)| name.is_empty())
    {
        *name = format!("column_{}", index + 1);
        while given.contains(name) {
            name.push('\'');
        }
    }
    let mut seen = HashMap::new();
    for (index, name) in names.iter().enumerate() {
        if let Some(first) = seen.insert(name, index + 1) {
            return Err(Error::DuplicateName {
                name: name.clone(),
                first,
                second: index + 1,
            });
        }
    }
    Ok(names)
}
