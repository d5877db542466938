//! What a fit has fitted so far, and a digest of what it was given.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use genboost_boost::{Archive, Task};
use serde::{Deserialize, Serialize};

use crate::encode::Encoder;
use crate::error::{Result, sound};
use crate::member::{Key, Member, Stored};
use crate::recipe::{Family, Form, Options};
use crate::scale::Scaler;

/// The name of the checkpoint in a file that holds nothing else.
const SOLE_CHECKPOINT: &str = "checkpoint";

/// The state of a fit: its encoder, and every whole round that it has trained. See
/// [`Estimator::resume`](crate::Estimator::resume).
#[derive(Clone, Debug)]
pub struct Checkpoint {
    pub(crate) options: Options,
    pub(crate) task: Task,
    pub(crate) origin: Origin,
    pub(crate) encoder: Arc<Encoder>,
    pub(crate) scalers: BTreeMap<Form, Scaler>,
    pub(crate) members: BTreeMap<Key, Arc<Member>>,
}

/// The rows that a fit was given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    /// A digest of the training rows, and one of the validation.
    Digests { rows: String, validation: String },
    /// Whoever made the checkpoint has checked them already.
    Checked,
    /// There is no telling.
    Unknown,
}

#[derive(Serialize, Deserialize)]
struct Layout {
    options: Options,
    task: Task,
    origin: Origin,
    encoder: Encoder,
    scalers: BTreeMap<Form, Scaler>,
    members: Vec<(Key, Stored)>,
}

impl Checkpoint {
    /// The options of its fit.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Fails unless a fit of this `origin` and `task`, with these `options`, can go on from it.
    pub(crate) fn check_continues(
        &self,
        origin: &Origin,
        task: Task,
        options: &Options,
    ) -> Result<()> {
        let difference = match (&self.origin, origin) {
            (Origin::Unknown, _) => "rows that it has no record of",
            _ if task != self.task => "another target",
            (Origin::Digests { rows: own, .. }, Origin::Digests { rows, .. }) if own != rows => {
                "other rows"
            }
            _ if !options.continue_from(&self.options) => "other options",
            (own @ Origin::Digests { .. }, _) if own != origin => "another validation",
            _ => return Ok(()),
        };
        Err(genboost_boost::Error::Resume(difference).into())
    }

    /// Fails if a member is not of the kind that its family grows.
    pub(crate) fn check_members(&self, families: &[Family]) -> Result<()> {
        let is_alien = |(key, member): (&Key, &Arc<Member>)| {
            let mut own = families.iter().filter(|family| family.name == key.family);
            own.any(|family| family.is_trees() == member.network().is_some())
        };
        sound(!self.members.iter().any(is_alien), SOLE_CHECKPOINT)
    }

    /// A copy without the rounds that were cut short.
    pub(crate) fn whole_rounds(&self) -> Self {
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
            members.push((
                key.clone(),
                member.store(archive, format!("{name}.member{index}"))?,
            ));
        }
        let layout = Layout {
            options: self.options.clone(),
            task: self.task,
            origin: self.origin.clone(),
            encoder: (*self.encoder).clone(),
            scalers: self.scalers.clone(),
            members,
        };
        Ok(archive.put(name, &layout)?)
    }

    /// Reads the checkpoint that [`Self::store`] added under `name`.
    pub fn restore(archive: &Archive, name: &str) -> Result<Self> {
        let Layout {
            options,
            task,
            origin,
            encoder,
            scalers,
            members,
        } = archive.get(name)?;
        let reads_features = |scaler: &Scaler| scaler.features() == encoder.width();
        sound(
            encoder.is_valid(task) && scalers.values().all(reads_features),
            name,
        )?;
        let member = |(key, stored)| Ok((key, Arc::new(Member::restore(archive, &stored, task)?)));
        let checkpoint = Self {
            options,
            task,
            origin,
            encoder: Arc::new(encoder),
            scalers,
            members: members.into_iter().map(member).collect::<Result<_>>()?,
        };
        Ok(checkpoint.whole_rounds())
    }

    /// Writes a file that holds just this checkpoint, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut archive = Archive::default();
        self.store(&mut archive, SOLE_CHECKPOINT)?;
        Ok(archive.save(path)?)
    }

    /// Reads a file that [`Self::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::restore(&Archive::load(path)?, SOLE_CHECKPOINT)
    }
}
