//! One fitted network or sum of trees.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::trees::Forest;
use crate::archive::Archive;
use crate::engine::Evaluator;
use crate::error::Result;
use crate::loss::Score;
use crate::method::Method;
use crate::model::Model;
use crate::network::Block;

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "members live behind an Arc")]
pub(super) enum Member {
    Network(Model),
    Trees(Forest),
}

/// Which member of which family. Those that hold out a fold come first, in the folds' order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Key {
    pub(super) family: String,
    pub(super) number: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    Network,
    Trees,
}

impl Key {
    pub(super) fn new(family: &str, number: usize) -> Self {
        let family = family.to_owned();
        Self { family, number }
    }
}

impl Member {
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::Network(_) => Kind::Network,
            Self::Trees(_) => Kind::Trees,
        }
    }

    pub(super) fn network(&self) -> Option<&Model> {
        match self {
            Self::Network(model) => Some(model),
            Self::Trees(_) => None,
        }
    }

    /// The columns that it reads, and the classes.
    pub(super) fn shape(&self) -> (usize, usize) {
        match self {
            Self::Network(model) => (model.input_width(), model.classes()),
            Self::Trees(forest) => forest.shape(),
        }
    }

    pub(super) fn rounds(&self) -> usize {
        match self {
            Self::Network(model) => model.reports.len(),
            Self::Trees(forest) => forest.reports.len(),
        }
    }

    /// The rounds, less a last one that was cut short.
    pub(super) fn whole_rounds(&self) -> usize {
        let last = self.network().and_then(|model| model.reports.last());
        self.rounds() - usize::from(last.is_some_and(|report| report.cut_short))
    }

    /// The training and held-out scores after `round`, or after the last if there are fewer.
    pub(super) fn report(&self, round: usize) -> (Score, Option<Score>) {
        let index = round.min(self.rounds()) - 1;
        match self {
            Self::Network(model) => (model.reports[index].train, model.reports[index].validation),
            Self::Trees(forest) => forest.reports[index],
        }
    }

    /// The class scores after `round`, or after the last if there are fewer.
    pub(super) fn scores(
        &self,
        evaluator: &dyn Evaluator,
        inputs: ArrayView2<f32>,
        round: usize,
    ) -> Result<Array2<f32>> {
        let round = round.min(self.rounds());
        match self {
            Self::Network(model) => model.scores_with(evaluator, inputs, round),
            Self::Trees(forest) => Ok(forest.scores(inputs, round)),
        }
    }

    /// A copy with no more than `rounds`, which must be at least 1.
    pub(super) fn truncated(&self, rounds: usize) -> Self {
        let mut member = self.clone();
        match &mut member {
            Self::Network(model) if model.settings.method == Method::EndToEnd => {}
            Self::Network(model) => {
                model.reports.truncate(rounds);
                model.heads.truncate(rounds);
                model.stages.truncate(rounds);
                model.settings.rounds = model.reports.len();
            }
            Self::Trees(forest) => forest.truncate(rounds),
        }
        member
    }

    /// The trained values of the blocks or trees, and of the last head.
    pub(super) fn parameters(&self) -> usize {
        match self {
            Self::Network(model) => {
                let branches = model.stages.iter().flat_map(|stage| &stage.branches);
                let blocks = branches.map(|branch| match &branch.block {
                    Block::Dense(dense) => dense.weight.len() + dense.bias.len(),
                    Block::Conv(conv) => conv.weight.len() + 2 * conv.scale.len(),
                    Block::Custom(_) => 0,
                });
                let head = model.heads.last();
                blocks.sum::<usize>() + head.map_or(0, |head| head.weight.len() + head.bias.len())
            }
            Self::Trees(forest) => forest.parameters(),
        }
    }

    pub(super) fn store(&self, archive: &mut Archive, name: &str) -> Result<()> {
        match self {
            Self::Network(model) => model.store(archive, name),
            Self::Trees(forest) => forest.store(archive, name),
        }
    }

    pub(super) fn restore(kind: Kind, archive: &Archive, name: &str) -> Result<Self> {
        match kind {
            Kind::Network => Model::restore(archive, name).map(Self::Network),
            Kind::Trees => Forest::restore(archive, name).map(Self::Trees),
        }
    }
}
