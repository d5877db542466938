//! The stored levels of a column: one-hot for the common ones, and a frequency and statistics of
//! the target where there are too many for that.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use crate::columns::{Categories, spelling};

/// A category is stored only if this many training rows have it.
pub const LEAST_LEVEL_ROWS: usize = 3;
const MAX_ONE_HOT: usize = 64;
/// Rarer levels than the commonest of this many are not remembered.
const MAX_LEVELS: usize = 20_000;

/// The index of a level, or `None` for one that is not stored.
pub(super) type Level = Option<u16>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    /// The commonest first. The empty one is the missing value, and `None` holds the place of
    /// levels that are too rare to store.
    pub(crate) levels: Vec<Option<String>>,
    /// Whether numerals are told apart by their spelling.
    spelled: bool,
    /// How many levels have a column of their own. If there are others, they share one more.
    pub(crate) one_hot: usize,
    /// Each level's, on a logarithmic scale from 0 to 1. Empty if few levels need no statistics.
    pub(crate) frequencies: Vec<f32>,
    #[serde(skip)]
    index: Index,
}

/// Finds the levels. It is built when first needed, and then serves every chunk of a stream.
#[derive(Clone, Debug, Default)]
struct Index {
    exact: OnceLock<HashMap<String, u16, RandomState>>,
    /// By their loose spelling, with `None` where several share it.
    similar: OnceLock<HashMap<String, Level, RandomState>>,
}

impl PartialEq for Index {
    /// It follows from the levels, whether or not it is built.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Levels {
    /// Stores the levels that enough of `rows` have. `None` if they tell no rows apart.
    pub(super) fn fit(categories: &Categories, rows: &[usize]) -> Option<Self> {
        let levels = categories.levels.iter().map(String::as_str);
        let mut counted = Vec::from_iter(
            levels
                .zip(categories.counts(rows))
                .filter(|level| level.1 > 0),
        );
        let seen = counted.len();
        counted.retain(|&(level, count)| {
            let least = match !categories.declared && spelling::is_sentence(level) {
                true => spelling::LEAST_SENTENCE_ROWS,
                false => LEAST_LEVEL_ROWS,
            };
            // A missing value and the two truth values are nobody's text.
            count >= least || matches!(level, "" | "0" | "1")
        });
        counted.sort_unstable_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
        counted.truncate(MAX_LEVELS);
        let top = counted.first().filter(|_| seen > 1)?.1;
        let enough = match counted.len() {
            ..=8 => 1,
            _ => (rows.len() / 200).clamp(2, 5),
        };
        let common = counted.iter().take(MAX_ONE_HOT);
        let one_hot = common.take_while(|(_, count)| *count >= enough).count();
        // A level seen once has 0, like one never seen.
        let frequency =
            |&(_, count): &(_, usize)| ((count as f64).ln() / (top as f64 + 1.0).ln()) as f32;
        let frequencies = counted
            .iter()
            .filter(|_| counted.len() > MAX_ONE_HOT)
            .map(frequency);
        let mut levels = Vec::from_iter(counted.iter().map(|&(level, _)| Some(level.to_owned())));
        if seen > one_hot && levels.len() == one_hot {
            levels.push(None);
        }
        Some(Self {
            levels,
            spelled: categories.spelled,
            one_hot,
            frequencies: frequencies.collect(),
            index: Index::default(),
        })
    }

    /// The stored level for each of the column's own. One that is unknown may be another spelling.
    pub(super) fn look_up(&self, categories: &Categories) -> Vec<Level> {
        let stored = || {
            (self.levels.iter().zip(0..))
                .filter_map(|(level, index)| Some((level.as_deref()?, index)))
        };
        let owned = || stored().map(|(level, index)| (level.to_owned(), index));
        let exact = self.index.exact.get_or_init(|| owned().collect());
        let find_similar = |key: &str| {
            let similar = self.index.similar.get_or_init(|| {
                let mut similar = HashMap::default();
                for (level, index) in stored() {
                    let entry = similar.entry(self.loose(level));
                    entry
                        .and_modify(|found| *found = None)
                        .or_insert(Some(index));
                }
                similar
            });
            *similar.get(&self.loose(key))?
        };
        let find = |key: &String| exact.get(&**key).copied().or_else(|| find_similar(key));
        categories.levels.iter().map(find).collect()
    }

    /// The stored level of each row.
    pub(crate) fn of_rows(&self, categories: &Categories) -> Arc<[Level]> {
        let known = self.look_up(categories);
        let codes = categories.codes.iter();
        codes.map(|&code| known[code as usize]).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().filter_map(Option::as_deref)
    }

    fn loose(&self, key: &str) -> String {
        if self.spelled
            && let Some(value) = spelling::without_zeros(key)
        {
            return value;
        }
        let mut present = self
            .levels
            .iter()
            .filter(|level| level.as_deref() != Some(""));
        let boolean = present.nth(2).is_none();
        match spelling::unquoted(key).to_lowercase().as_str() {
            "na" if self.spelled => String::new(),
            "yes" | "y" | "t" if boolean => "1".to_owned(),
            "no" | "n" | "f" if boolean => "0".to_owned(),
            other => other.to_owned(),
        }
    }

    pub(crate) fn indicators(&self) -> usize {
        self.one_hot + usize::from(self.levels.len() > self.one_hot)
    }

    /// The indicator that `level` sets. An unknown one counts as a rare one, if there are any.
    pub(super) fn indicator(&self, level: Level) -> usize {
        level.map_or(usize::MAX, usize::from).min(self.one_hot)
    }

    pub(crate) fn has_statistics(&self) -> bool {
        !self.frequencies.is_empty()
    }

    pub(super) fn is_valid(&self) -> bool {
        let levels = self.levels.len();
        (1..=MAX_LEVELS).contains(&levels)
            && self.one_hot <= levels.min(MAX_ONE_HOT)
            && [0, levels].contains(&self.frequencies.len())
            && self
                .frequencies
                .iter()
                .all(|frequency| (0.0..=1.0).contains(frequency))
    }
}
