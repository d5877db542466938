//! What a user may decide about a fit.

use std::fmt;
use std::str::FromStr;

use genboost_boost::{Error, Method, Settings, Update};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};

/// A way to choose the settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Recipe {
    /// Boosted networks and trees, sized to the data and blended by held-out rows.
    #[default]
    Tuned,
    /// One network with the default [`Settings`].
    Paper,
}

/// The time that the tuned recipe spends on accuracy. The paper's has no such choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Effort {
    /// Few families and members, briefly trained.
    Fast,
    /// Every family.
    #[default]
    Normal,
    /// More members, wider and longer trained.
    Best,
}

impl Effort {
    /// The one of these values that goes with it.
    pub(super) fn pick<T>(self, [fast, normal, best]: [T; 3]) -> T {
        match self {
            Self::Fast => fast,
            Self::Normal => normal,
            Self::Best => best,
        }
    }

    fn is_normal(&self) -> bool {
        *self == Self::Normal
    }
}

/// The recipe, and the choices taken away from it. `None` leaves a choice to the recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The recipe.
    pub recipe: Recipe,
    /// The time that it spends.
    #[serde(skip_serializing_if = "Effort::is_normal")]
    pub effort: Effort,
    /// What each new block reads. Choosing one leaves the trees out.
    pub method: Option<Method>,
    /// How a round is solved. Choosing one leaves the trees out.
    pub update: Option<Update>,
    /// The width of a network's first block.
    pub width: Option<usize>,
    /// The rounds that a network trains. Validation may keep fewer.
    pub rounds: Option<usize>,
    /// A network's passes over the rows in each round.
    pub epochs: Option<usize>,
    /// The rows in a network's step.
    pub batch_size: Option<usize>,
    /// Decides everything random.
    pub seed: u64,
}

impl Options {
    /// `settings`, with the user's choices in place of the recipe's.
    pub(crate) fn overriding(&self, mut settings: Settings) -> Settings {
        if self.update == Some(Update::Gradient) {
            // It fits one layer to the gradient, and then a linear head.
            (settings.layers, settings.head_widths) = (Vec::new(), Vec::new());
        }
        if self.epochs.is_some() {
            settings.epochs_by_round.clear();
        }
        // These read the input only joined to the features.
        settings.whiten &= !matches!(self.method, Some(Method::DenseSum | Method::DenseConcat));
        Settings {
            method: self.method.unwrap_or(settings.method),
            update: self.update.unwrap_or(settings.update),
            width: self.width.unwrap_or(settings.width),
            rounds: self.rounds.unwrap_or(settings.rounds),
            epochs: self.epochs.unwrap_or(settings.epochs),
            batch_size: self.batch_size.unwrap_or(settings.batch_size),
            ..settings
        }
    }

    /// Whether the recipe may choose how to boost.
    pub(super) fn is_free(&self) -> bool {
        self.method.is_none() && self.update.is_none()
    }

    /// Whether a fit with these can go on from one with `earlier`: only the rounds may differ.
    pub fn continue_from(&self, earlier: &Self) -> bool {
        let is_greedy = self.method != Some(Method::EndToEnd);
        let rounds = if is_greedy {
            earlier.rounds
        } else {
            self.rounds
        };
        *earlier
            == Self {
                rounds,
                ..self.clone()
            }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(value: &str) -> Result<Self, Error> {
        named(value, "recipe", "tuned or paper")
    }
}

impl FromStr for Effort {
    type Err = Error;

    fn from_str(value: &str) -> Result<Self, Error> {
        named(value, "effort", "fast, normal or best")
    }
}

fn named<T: DeserializeOwned>(
    value: &str,
    name: &'static str,
    rule: &'static str,
) -> Result<T, Error> {
    T::deserialize(value.into_deserializer()).map_err(|_: serde::de::value::Error| Error::Setting {
        name,
        value: format!("{value:?}"),
        rule,
    })
}
