//! The column that says which rows belong together, such as those of one customer.

use sha2::{Digest, Sha256};

use crate::columns::Categories;
use crate::draws::Draws;
use crate::leak::GroupLeak;

#[derive(Clone, Debug)]
pub(crate) struct Groups {
    pub(crate) column: String,
    /// A hash of each row's group. Files store these, so they must never change.
    hashes: Vec<Option<u64>>,
}

impl Groups {
    pub(crate) fn new(column: String, groups: &Categories) -> Self {
        let hash = |level: &String| {
            let digest = Sha256::digest(level);
            let start = digest.first_chunk().filter(|_| !level.is_empty());
            start.map(|&bytes| u64::from_le_bytes(bytes))
        };
        let levels = Vec::from_iter(groups.levels.iter().map(hash));
        let hashes = groups.codes.iter().map(|&code| levels[code as usize]);
        Self {
            column,
            hashes: hashes.collect(),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            column: self.column.clone(),
            hashes: rows.iter().map(|&row| self.hashes[row]).collect(),
        }
    }

    /// A row without a group is one by itself.
    pub(crate) fn draws(&self) -> Draws {
        Draws::of_keys((0..).zip(&self.hashes).map(|(row, hash)| hash.ok_or(row)))
    }

    /// Each group's hash once, in order.
    pub(crate) fn distinct(&self) -> Vec<u64> {
        let mut hashes = Vec::from_iter(self.hashes.iter().flatten().copied());
        hashes.sort_unstable();
        hashes.dedup();
        hashes
    }

    /// The groups that are among the `sorted` hashes of those that shaped a model, if any are.
    pub(crate) fn leak(&self, sorted: &[u64]) -> Option<GroupLeak> {
        let mut seen = self.distinct();
        seen.retain(|hash| sorted.binary_search(hash).is_ok());
        (!seen.is_empty()).then(|| GroupLeak {
            column: self.column.clone(),
            groups: self.draws().count(),
            seen: seen.len(),
        })
    }

    /// A warning of any rows that have no group.
    pub(crate) fn doubt(&self) -> Option<String> {
        let missing = self.hashes.iter().filter(|hash| hash.is_none()).count();
        (missing > 0).then(|| {
            format!(
                "{:?} is missing in {missing} of the rows, so each of those counts as a group of its own",
                self.column
            )
        })
    }
}
