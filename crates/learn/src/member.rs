//! One fitted network or sum of trees.

use genboost_boost::{Archive, Model as Network, Score, Task};
use serde::{Deserialize, Serialize};

use crate::error::{Result, sound};
use crate::forest::{Forest, TREES_PER_ROUND};

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "members live behind an Arc")]
pub(crate) enum Member {
    Network(Network),
    Trees(Forest),
}

/// Which member of which family. Those that hold out a fold come first, in the folds' order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Key {
    pub(crate) family: String,
    pub(crate) number: usize,
}

/// Where an archive holds a member.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    kind: Kind,
    entry: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Network,
    Trees,
}

impl Key {
    pub(crate) fn new(family: &str, number: usize) -> Self {
        let family = family.to_owned();
        Self { family, number }
    }
}

impl Member {
    pub(crate) fn network(&self) -> Option<&Network> {
        match self {
            Self::Network(network) => Some(network),
            Self::Trees(_) => None,
        }
    }

    /// The columns that it reads.
    pub(crate) fn input_width(&self) -> usize {
        match self {
            Self::Network(network) => network.input_width(),
            Self::Trees(forest) => forest.header.columns,
        }
    }

    pub(crate) fn rounds(&self) -> usize {
        match self {
            Self::Network(network) => network.reports().len(),
            Self::Trees(forest) => forest.header.reports.len(),
        }
    }

    /// The rounds before any that was cut short.
    pub(crate) fn whole_rounds(&self) -> usize {
        let reports = self.network().map_or(&[][..], Network::reports);
        (reports.iter().position(|report| report.cut_short)).unwrap_or(self.rounds())
    }

    /// The blocks or trees after `round`, or after the last if there are fewer.
    pub(crate) fn blocks(&self, round: usize) -> usize {
        match self {
            Self::Network(network) => network.blocks(round),
            Self::Trees(_) => round.min(self.rounds()) * TREES_PER_ROUND,
        }
    }

    /// The training and held-out scores at that point.
    pub(crate) fn report(&self, round: usize) -> (Score, Option<Score>) {
        let index = round.min(self.rounds()) - 1;
        match self {
            Self::Network(network) => (
                network.reports()[index].train,
                network.reports()[index].validation,
            ),
            Self::Trees(forest) => forest.header.reports[index],
        }
    }

    /// A copy with no more than `rounds`, which must be at least 1.
    pub(crate) fn truncated(&self, rounds: usize) -> Self {
        match self.clone() {
            Self::Network(network) => Self::Network(network.truncated(rounds)),
            Self::Trees(mut forest) => {
                forest.truncate(rounds);
                Self::Trees(forest)
            }
        }
    }

    pub(crate) fn parameters(&self) -> usize {
        match self {
            Self::Network(network) => network.parameters(),
            Self::Trees(forest) => forest.trees.iter().map(|tree| tree.parameters()).sum(),
        }
    }

    pub(crate) fn store(&self, archive: &mut Archive, entry: String) -> Result<Stored> {
        let kind = match self {
            Self::Network(network) => network.store(archive, &entry).map(|()| Kind::Network)?,
            Self::Trees(forest) => forest.store(archive, &entry).map(|()| Kind::Trees)?,
        };
        Ok(Stored { kind, entry })
    }

    pub(crate) fn restore(
        archive: &Archive,
        Stored { kind, entry }: &Stored,
        task: Task,
    ) -> Result<Self> {
        match kind {
            Kind::Network => {
                let network = Network::restore(archive, entry)?;
                sound(network.task() == task, entry).map(|()| Self::Network(network))
            }
            Kind::Trees => Forest::restore(archive, entry, task).map(Self::Trees),
        }
    }
}
