//! A short hash of each row and each group that shaped a model, so as to know them again.
//!
//! Whoever can guess a row can read its label from its hash. So the hashes are as private as the
//! rows, and are kept in a file of their own beside the model.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use genboost_boost::Archive;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;

const HASHES: &str = "hashes";
const GROUPS: &str = "groups";
const REPEATS: &str = "repeats";
/// The prefix of the same two for the rows that chose a threshold.
const OF_THRESHOLD: &str = "threshold.";
/// Fewer pairs of equal rows than this may have slipped through the removal of duplicates.
const LEAST_PAIRS: usize = 10;

#[derive(Clone, Debug)]
pub(crate) struct TrainingRows {
    /// Sorted, with one entry for each row.
    pub hashes: Vec<u64>,
    /// `None` if there are few, and the rows themselves were not at hand to tell why.
    pub repeats: Option<Repeats>,
    /// Sorted, with one entry for each group.
    pub groups: Vec<u64>,
    /// The rows that chose a threshold after the fit. They are no part of the digest, so that the
    /// file serves the model from before as well.
    pub of_threshold: Option<Box<Self>>,
}

/// What the repeats among the training rows say about chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeats {
    /// There are many, so they were not removed.
    Kept,
    /// There are few, and the rows are so finely measured that chance would make none.
    Unlikely,
    /// There are few, perhaps because they were removed.
    PerhapsRemoved,
}

/// A model's way to its training rows.
#[derive(Clone, Debug)]
pub(crate) enum TrainedOn {
    Held(Arc<TrainingRows>),
    /// They are read only when they are needed, and must then have this digest.
    InFile {
        /// A model that was read from bytes has none.
        path: Option<PathBuf>,
        digest: String,
    },
}

impl Repeats {
    pub fn were_kept(hashes: &[u64]) -> bool {
        let mut sorted = hashes.to_vec();
        sorted.sort_unstable();
        count_pairs(&sorted) >= LEAST_PAIRS
    }
}

/// The hashes that stand exactly twice among `sorted`.
pub(crate) fn count_pairs(sorted: &[u64]) -> usize {
    sorted
        .chunk_by(u64::eq)
        .filter(|equal| equal.len() == 2)
        .count()
}

impl TrainingRows {
    pub fn new(mut hashes: Vec<u64>, repeats: Option<Repeats>) -> Self {
        hashes.sort_unstable();
        Self {
            hashes,
            repeats,
            groups: Vec::new(),
            of_threshold: None,
        }
    }

    /// Of rows that are not at hand to tell why they have few repeats.
    pub fn of_hashes(hashes: Vec<u64>) -> Self {
        let repeats = Repeats::were_kept(&hashes).then_some(Repeats::Kept);
        Self::new(hashes, repeats)
    }

    pub fn with_groups(self, mut groups: Vec<u64>) -> Self {
        groups.sort_unstable();
        groups.dedup();
        Self { groups, ..self }
    }

    /// How many of the rows have this hash.
    pub fn count(&self, hash: u64) -> usize {
        self.hashes.partition_point(|&other| other <= hash)
            - self.hashes.partition_point(|&other| other < hash)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut archive = Archive::default();
        self.store(&mut archive, "")?;
        if let Some(rows) = &self.of_threshold {
            rows.store(&mut archive, OF_THRESHOLD)?;
        }
        Ok(archive.save_private(path)?)
    }

    fn store(&self, archive: &mut Archive, prefix: &str) -> Result<()> {
        archive.put_integers(&format!("{prefix}{HASHES}"), &self.hashes);
        archive.put_integers(&format!("{prefix}{GROUPS}"), &self.groups);
        Ok(archive.put(&format!("{prefix}{REPEATS}"), &self.repeats)?)
    }

    fn load(path: &Path) -> genboost_boost::Result<Self> {
        let archive = Archive::load(path)?;
        let restore = |prefix: &str| -> genboost_boost::Result<Self> {
            let integers = |name: &str| archive.integers(&format!("{prefix}{name}"));
            let repeats = archive.get(&format!("{prefix}{REPEATS}"))?;
            // The digest tells if there should have been groups.
            let groups = integers(GROUPS).unwrap_or_default();
            Ok(Self::new(integers(HASHES)?, repeats).with_groups(groups))
        };
        Ok(Self {
            of_threshold: restore(OF_THRESHOLD).ok().map(Box::new),
            ..restore("")?
        })
    }

    /// One hash of all the rows together, which tells nothing of any one.
    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        (self.hashes.iter().chain(&self.groups)).for_each(|hash| digest.update(hash.to_le_bytes()));
        hex::encode(digest.finalize())
    }
}

impl TrainedOn {
    pub fn digest(&self) -> String {
        match self {
            Self::Held(rows) => rows.digest(),
            Self::InFile { digest, .. } => digest.clone(),
        }
    }

    /// The rows, or in words why they cannot be had.
    pub fn rows(&self) -> Result<Arc<TrainingRows>, String> {
        let (path, digest) = match self {
            Self::Held(rows) => return Ok(rows.clone()),
            Self::InFile { path, digest } => (path, digest),
        };
        let path = (path.as_ref()).ok_or("this copy of the model came without its rows' hashes")?;
        let name = path.file_name().unwrap_or_default().display();
        match TrainingRows::load(path) {
            Ok(rows) if rows.digest() == *digest => Ok(rows.into()),
            Ok(_) => Err(format!("{name} belongs to another model")),
            Err(genboost_boost::Error::File { source, .. }) => Err(match source.kind() {
                ErrorKind::NotFound => format!("there is no {name} beside the model"),
                _ => format!("{name} cannot be read ({source})"),
            }),
            Err(_) => Err(format!("{name} is damaged")),
        }
    }
}
