//! A family: one way of boosting, whose members differ only in their rows and seeds.

use std::ops::Range;

use genboost_boost::{Method, Settings};
use serde::{Deserialize, Serialize};

use super::cost;
use super::size::Size;
use crate::encode::Encoded;
use crate::error::Result;
use crate::forest::{ForestSettings, TREES_PER_ROUND};
use crate::scale::{Input, Scale, Scaler, Scaling};

/// The most piecewise-linear bins of a column, and the most inputs that they may bring a table to.
const RAMPS: usize = 20;
const MOST_RAMPED_INPUTS: usize = 512;
/// A longer table has fewer, to stay near so many values.
const RAMPED_VALUES: usize = 1 << 26;
const FAR_CLIP: f64 = 24.0;

#[derive(Clone, Debug)]
pub(crate) struct Family {
    pub(crate) name: &'static str,
    /// `None` for images, which are read as they are.
    pub(crate) form: Option<Form>,
    pub(crate) learner: Learner,
    /// Whether it learns a skewed number on a [warped](crate::numbers::Warp) scale.
    pub(crate) warps: bool,
    /// Whether it reads only the columns that each fold's training rows show to matter.
    pub(crate) is_screened: bool,
    /// The most rounds.
    pub(crate) rounds: usize,
    /// The members that train on all rows, if the family carries the whole blend.
    pub(crate) refits: usize,
    /// The rounds before it may be judged to be out of the race.
    pub(crate) least_rounds: usize,
    /// About the seconds of a member's rounds. The last goes on for any further ones.
    pub(crate) seconds: Vec<f64>,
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
    /// The same with piecewise-linear bins, which are fewer for more columns.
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
        size: &Size,
    ) -> Self {
        let inputs = form.map_or(size.features, |form| {
            form.most_inputs(size.features, size.rows)
        });
        let is_greedy = settings.method != Method::EndToEnd;
        Self {
            name,
            form,
            warps: false,
            is_screened: false,
            rounds: if is_greedy { settings.rounds } else { 1 },
            refits: 0,
            // Its first round reads the input as any network does.
            least_rounds: 1 + usize::from(settings.method == Method::Reweighted),
            seconds: match size.image {
                Some(image) => cost::of_convolutions(&settings, image, size),
                None => cost::of_network(&settings, inputs, size),
            },
            learner: Learner::Network(settings),
        }
    }

    /// About the seconds that a member takes for these `rounds`, counted from 0.
    pub(crate) fn seconds_for(&self, rounds: Range<usize>) -> f64 {
        let (listed, last) = (self.seconds.len(), self.seconds.last().unwrap_or(&0.0));
        let further = rounds.end.saturating_sub(rounds.start.max(listed));
        let own = self.seconds.iter().take(rounds.end).skip(rounds.start);
        own.sum::<f64>() + further as f64 * last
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
    /// Whether a table of so many features is whitened whole. A wider one would only have each column scaled.
    pub(super) fn can_be_whitened(features: usize) -> bool {
        features < MOST_RAMPED_INPUTS
    }

    pub(crate) fn fit(self, encoded: &Encoded, rows: &[usize]) -> Result<Scaler> {
        let robust = |ramps| encoded.fit_scaler(Scaling::Robust { ramps }, rows);
        match self {
            Self::Quartiles => encoded.fit_scaler(Scaling::Quartiles, rows),
            Self::Robust => robust(0),
            Self::Ramps => {
                let finest = robust(RAMPS)?;
                let (features, width) = (finest.features(), finest.width());
                let most = self.most_inputs(features, rows.len());
                if width <= most {
                    return Ok(finest);
                }
                robust((most - features) / (finest.inputs().len() - features))
            }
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

    /// The most inputs that it makes of so many features and rows.
    pub(crate) fn most_inputs(self, features: usize, rows: usize) -> usize {
        match self {
            Self::Ramps => features
                .saturating_mul(1 + RAMPS)
                .min(MOST_RAMPED_INPUTS.min(RAMPED_VALUES / rows.max(1)))
                .max(features),
            _ => features,
        }
    }
}
