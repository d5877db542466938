//! A family: one way of boosting, whose members differ only in their rows and seeds.

use genboost_boost::{Method, Settings};
use serde::{Deserialize, Serialize};

use crate::encode::Encoded;
use crate::error::Result;
use crate::forest::{ForestSettings, TREES_PER_ROUND};
use crate::scale::{Input, Scale, Scaler, Scaling};

/// A column's piecewise-linear bins, and the most inputs that all columns' bins may add.
const RAMPS: usize = 8;
const MAX_RAMPS: usize = 512;
const FAR_CLIP: f64 = 24.0;

#[derive(Clone, Debug)]
pub(crate) struct Family {
    pub(crate) name: &'static str,
    /// `None` for images, which are read as they are.
    pub(crate) form: Option<Form>,
    pub(crate) learner: Learner,
    /// Whether it learns a skewed number on a [warped](crate::numbers::Warp) scale.
    pub(crate) warps: bool,
    /// The most rounds.
    pub(crate) rounds: usize,
    /// The members that train on all rows, if the family carries the whole blend.
    pub(crate) refits: usize,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a fit has only a few")]
pub(crate) enum Learner {
    Network(Settings),
    Trees(ForestSettings),
}

/// What a family wants of a table's features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    /// [`Scaling::Quartiles`].
    Quartiles,
    /// [`Scaling::Robust`].
    Robust,
    /// The same with piecewise-linear bins, unless they are too many.
    Ramps,
    /// [`Self::Robust`] with a clip so far out that sums of columns keep their meaning.
    Linear,
    /// The same without a clip, so that single precision keeps the values apart.
    Unclipped,
}

impl Family {
    pub(super) fn network(
        name: &'static str,
        form: Option<Form>,
        settings: Settings,
        refits: usize,
    ) -> Self {
        let is_greedy = settings.method != Method::EndToEnd;
        Self {
            name,
            form,
            warps: false,
            rounds: if is_greedy { settings.rounds } else { 1 },
            learner: Learner::Network(settings),
            refits,
        }
    }

    pub(crate) fn is_trees(&self) -> bool {
        matches!(self.learner, Learner::Trees(_))
    }

    /// The blocks or trees in so many rounds.
    pub(crate) fn blocks(&self, rounds: usize) -> usize {
        match &self.learner {
            Learner::Trees(_) => rounds * TREES_PER_ROUND,
            Learner::Network(settings) => rounds * settings.rounds / self.rounds,
        }
    }
}

impl Form {
    pub(crate) fn fit(self, encoded: &Encoded, rows: &[usize]) -> Result<Scaler> {
        let robust = |ramps| encoded.fit_scaler(Scaling::Robust { ramps }, rows);
        match self {
            Self::Quartiles => encoded.fit_scaler(Scaling::Quartiles, rows),
            Self::Robust => robust(0),
            Self::Ramps => match robust(RAMPS)? {
                scaler if scaler.width() <= self.most_inputs(scaler.features()) => Ok(scaler),
                _ => robust(0),
            },
            Self::Linear | Self::Unclipped => {
                let (clipped, clip) = (robust(0)?, (self == Self::Linear).then_some(FAR_CLIP));
                let widened = |input: &Input| {
                    Input::new(
                        input.feature,
                        Scale {
                            clip,
                            ..input.scale
                        },
                    )
                };
                Scaler::new(
                    clipped.features(),
                    clipped.inputs().iter().map(widened).collect(),
                )
            }
        }
    }

    /// The most inputs that it makes of so many features.
    pub(crate) fn most_inputs(self, features: usize) -> usize {
        match self {
            Self::Ramps => features + MAX_RAMPS.min(features * RAMPS),
            _ => features,
        }
    }
}
