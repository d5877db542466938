//! What a job has trained so far, and a fingerprint of what it was trained on.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::member::{Key, Kind, Member};
use super::options::{Options, Validation};
use crate::archive::{Archive, damaged};
use crate::error::{Error, Result};
use crate::examples::Examples;
use crate::method::Method;

/// The name of the checkpoint in a file that holds nothing else.
const SOLE_CHECKPOINT: &str = "checkpoint";

/// The version of the recipes. Any change that would give a member other weights makes a new one,
/// and a resumed job keeps to the one that it began with.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct Revision(u32);

impl Revision {
    /// Its networks vary nothing by round but an image network's width.
    pub(super) const FIRST: Self = Self(1);
    /// Its networks on many columns vary nothing by round.
    pub(super) const SECOND: Self = Self(2);
    pub(super) const LATEST: Self = Self(3);
}

/// Every whole round that a job has trained. See [`Job::resume`](super::Job::resume).
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(super) origin: Origin,
    pub(super) members: BTreeMap<Key, Arc<Member>>,
}

/// All that decides what a member learns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Origin {
    pub(super) revision: Revision,
    pub(super) columns: usize,
    pub(super) classes: usize,
    rows: String,
    validation: String,
    options: Options,
}

#[derive(Serialize, Deserialize)]
struct Layout {
    origin: Origin,
    members: Vec<(Key, Kind)>,
}

impl Origin {
    pub(super) fn of(examples: &Examples, validation: &Validation, options: &Options) -> Self {
        let mut options = options.clone();
        options
            .rounds
            .take_if(|_| options.method != Some(Method::EndToEnd));
        Self {
            revision: Revision::LATEST,
            columns: examples.features.ncols(),
            classes: examples.classes,
            rows: fingerprint(examples),
            validation: match validation {
                Validation::Auto => "auto".to_owned(),
                Validation::Share(share) => share.to_string(),
                Validation::Rows(given) => fingerprint(given),
            },
            options,
        }
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let rows = |origin: &Self| (origin.columns, origin.classes, origin.rows.clone());
        let differences = [
            (self.revision > other.revision, "a later release's recipe"),
            (rows(self) != rows(other), "other rows"),
            (self.options != other.options, "other options"),
            (self.validation != other.validation, "another validation"),
        ];
        (differences.into_iter()).find_map(|(differs, what)| differs.then_some(what))
    }
}

fn fingerprint(examples: &Examples) -> String {
    let mut digest = Sha256::new();
    if let Some(image) = examples.image {
        digest.update(format!("{}x{}", image.height, image.width));
    }
    let mut bytes = Vec::new();
    for (index, row) in examples.features.outer_iter().enumerate() {
        bytes.clear();
        bytes.extend(row.iter().map(|value| value.to_le_bytes()));
        bytes.push((examples.labels[index] as u32).to_le_bytes());
        bytes.push(
            examples
                .weights
                .map_or(1.0, |weights| weights[index])
                .to_le_bytes(),
        );
        digest.update(bytes.as_flattened());
    }
    digest
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl Checkpoint {
    /// Where a job of this `origin` starts from.
    pub(super) fn continued(earlier: Option<Self>, origin: Origin) -> Result<Self> {
        let Some(earlier) = earlier else {
            let members = BTreeMap::new();
            return Ok(Self { origin, members });
        };
        match earlier.origin.difference(&origin) {
            Some(what) => Err(Error::Resume(what)),
            None => Ok(earlier),
        }
    }

    /// Whether its job was given exactly these training rows.
    pub fn is_of(&self, examples: &Examples) -> bool {
        self.origin.rows == fingerprint(examples)
    }

    /// A copy without the rounds that were cut short.
    pub(super) fn whole_rounds(&self) -> Self {
        let mut whole = self.clone();
        whole.members.retain(|_, member| member.whole_rounds() > 0);
        for member in whole.members.values_mut() {
            if member.whole_rounds() < member.rounds() {
                *member = Arc::new(member.truncated(member.whole_rounds()));
            }
        }
        whole
    }

    /// Adds it to `archive`, as entries and tensors whose names start with `name`.
    pub fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        let mut members = Vec::new();
        for (index, (key, member)) in self.members.iter().enumerate() {
            member.store(archive, &format!("{name}.member{index}"))?;
            members.push((key.clone(), member.kind()));
        }
        let origin = self.origin.clone();
        archive.put(name, &Layout { origin, members })
    }

    /// Reads the checkpoint that [`Self::store`] added under `name`.
    pub fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let Layout {
            origin,
            members: keys,
        } = archive.get(name)?;
        let mut members = BTreeMap::new();
        for (index, (key, kind)) in keys.into_iter().enumerate() {
            let name = format!("{name}.member{index}");
            let member = Member::restore(kind, archive, &name)?;
            let (columns, classes) = member.shape();
            // A network may read an encoding of the columns, and checks that by itself.
            if classes != origin.classes
                || (member.network().is_none() && columns != origin.columns)
            {
                return Err(damaged(format_args!(
                    "`{name}` does not fit the checkpoint"
                )));
            }
            members.insert(key, Arc::new(member));
        }
        Ok(Self { origin, members })
    }

    /// Writes a file that holds just this checkpoint, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.store(&mut archive, SOLE_CHECKPOINT)?;
        archive.save(path)
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(&Archive::load(path)?, SOLE_CHECKPOINT)
    }
}
