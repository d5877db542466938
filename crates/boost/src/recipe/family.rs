//! A family: one way of boosting, whose members differ only in their rows and seeds.

use super::encoding::Encoding;
use super::trees::{TREES_PER_ROUND, TreeSettings};
use crate::by_round::ByRound;
use crate::method::Method;
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(super) struct Family {
    pub(super) name: &'static str,
    pub(super) learner: Learner,
    /// The most rounds.
    pub(super) rounds: usize,
    /// The members that train on all rows, if the family carries the whole blend.
    pub(super) refits: usize,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a job has only a few")]
pub(super) enum Learner {
    Network {
        settings: Settings,
        by_round: ByRound,
        encoding: Option<Encoding>,
    },
    Trees(TreeSettings),
}

impl Family {
    pub(super) fn network(
        name: &'static str,
        settings: Settings,
        by_round: ByRound,
        encoding: Option<Encoding>,
        refits: usize,
    ) -> Self {
        Self {
            name,
            rounds: settings.rounds,
            learner: Learner::Network {
                settings,
                by_round,
                encoding,
            },
            refits,
        }
    }

    pub(super) fn is_trees(&self) -> bool {
        matches!(self.learner, Learner::Trees(_))
    }

    /// Whether all blocks train in one round.
    pub(super) fn is_end_to_end(&self) -> bool {
        matches!(&self.learner, Learner::Network { settings, .. } if settings.method == Method::EndToEnd)
    }

    pub(super) fn encoding(&self) -> Option<&Encoding> {
        match &self.learner {
            Learner::Network { encoding, .. } => encoding.as_ref(),
            Learner::Trees(_) => None,
        }
    }

    /// The blocks or trees in so many rounds.
    pub(super) fn blocks(&self, rounds: usize) -> usize {
        rounds * if self.is_trees() { TREES_PER_ROUND } else { 1 }
    }
}
