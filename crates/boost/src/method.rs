//! Methods as data: what a round's new blocks read, their shortcut and their width.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::by_round;
use crate::error::Error;
use crate::settings::{BlockKind, Settings};

/// The paper's ways of choosing the class `G_t` of round `t`. Round 1 is always `φ_1 = η g(x)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// `φ + η g(x)`.
    Additive,
    /// `φ + η g(φ)`: a residual network, layer by layer.
    Std,
    /// `φ + η (h(x) + g(Σ α_i φ_i))`, with `α` learnt.
    #[default]
    Dense,
    /// `pad(φ) + η g(φ)`, with a width that changes by [`Settings::growth`] each round.
    Cmplx,
    /// `Dense` with the growth of `Cmplx`.
    Hybrid,
    /// The blocks of `Std`, all trained together in one round.
    EndToEnd,
}

/// What one new block takes as its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reads {
    /// The rows `x` themselves.
    Input,
    /// The features `φ_i` of an earlier round, counted from 1.
    Round(usize),
    /// A learnt sum of all earlier rounds' features, each padded or cut to the latest's width.
    Mixture,
}

/// The shape of one round: `φ_t = shortcut(φ_{t-1}) + η Σ block(reads)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wiring {
    /// The width of `φ_t`.
    pub width: usize,
    /// One new block for each entry.
    pub reads: Vec<Reads>,
    /// Whether `φ_{t-1}` is added, padded with zeros or cut to fit. Round 1 has nothing to add.
    pub shortcut: bool,
    /// Whether the feature maps are half the size of the previous round's.
    pub pool: bool,
}

impl Wiring {
    /// Blocks of this width, added to the previous features.
    pub fn new(width: usize, reads: impl Into<Vec<Reads>>) -> Self {
        Self {
            width,
            reads: reads.into(),
            shortcut: true,
            pool: false,
        }
    }
}

/// A way of building each round's class from the earlier rounds: line 4 of Algorithm 1.
pub trait Composition: fmt::Debug + Send + Sync {
    /// The wiring of `round`, counted from 1.
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring;
}

impl Composition for Method {
    fn wiring(&self, round: usize, settings: &Settings) -> Wiring {
        let earlier = round.saturating_sub(1);
        let width = self.width_after(earlier, settings);
        let mut wiring = match self {
            _ if earlier == 0 => Wiring::new(width, [Reads::Input]),
            Self::Additive => Wiring::new(width, [Reads::Input]),
            Self::Std | Self::Cmplx | Self::EndToEnd => Wiring::new(width, [Reads::Round(earlier)]),
            Self::Dense | Self::Hybrid => Wiring::new(width, [Reads::Input, Reads::Mixture]),
        };
        wiring.pool =
            settings.pool && width > self.width_after(earlier.saturating_sub(1), settings);
        wiring
    }
}

impl Method {
    /// The width of the round that follows `earlier` others.
    fn width_after(self, earlier: usize, settings: &Settings) -> usize {
        if let Some(width) = by_round::at(&settings.widths, earlier + 1) {
            return width;
        }
        let parts = if settings.block == BlockKind::Conv {
            8
        } else {
            5
        };
        let growth = match self {
            Self::Cmplx | Self::Hybrid => {
                settings.growth.unwrap_or(settings.width as isize / parts)
            }
            _ => 0,
        };
        let grown = growth.saturating_mul(earlier as isize);
        settings.width.saturating_add_signed(grown)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = |_: serde::de::value::Error| Error::Setting {
            name: "method",
            value: format!("{name:?}"),
            rule: "additive, std, dense, cmplx, hybrid or end-to-end",
        };
        Self::deserialize(name.into_deserializer()).map_err(unknown)
    }
}
