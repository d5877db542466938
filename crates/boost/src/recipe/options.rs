//! What a user may decide about a job.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::examples::Examples;
use crate::method::Method;
use crate::settings::{Settings, Update};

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

/// The recipe, and the choices taken away from it. `None` leaves a choice to the recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The recipe.
    pub recipe: Recipe,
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

/// The rows that stop the rounds and calibrate the probabilities.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Validation<'a> {
    /// The recipe's choice: cross-validation for a small table, a share of a large one.
    #[default]
    Auto,
    /// This share of each class, but never a class's last row. With 0 there is one network,
    /// which keeps every round and is not calibrated.
    Share(f64),
    /// These rows, which are never trained on.
    Rows(Examples<'a>),
}

impl Options {
    /// `settings`, with the user's choices in place of the recipe's.
    pub(super) fn overriding(&self, settings: Settings) -> Settings {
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
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = |_: serde::de::value::Error| Error::Setting {
            name: "recipe",
            value: format!("{name:?}"),
            rule: "tuned or paper",
        };
        Self::deserialize(name.into_deserializer()).map_err(unknown)
    }
}
