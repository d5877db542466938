//! The names of the ways to compose a round.

use std::fmt;
use std::str::FromStr;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// The ways of choosing the class `G_t` of round `t`. Round 1 is always `φ_1 = η g(x)`.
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
    /// `φ + η g(x + Σ α_i φ_i)`: the paper's Equation (3) as it is printed. The narrower of `x`
    /// and the features is padded with zeros.
    DenseSum,
    /// `φ + η g([x, φ_1, …, φ_{t-1}])`: concatenation in place of that sum.
    DenseConcat,
    /// `pad(φ) + η g(φ)`, with a width that changes by [`growth`](crate::Settings::growth) each round.
    Cmplx,
    /// `Dense` with the growth of `Cmplx`.
    Hybrid,
    /// `φ + η g(√M x)`, where `M` is the mean outer product of the earlier rounds' gradients in
    /// `x`: each block reads the directions that have mattered so far. For dense blocks.
    Reweighted,
    /// The blocks of `Std`, all trained together in one round.
    EndToEnd,
    /// A [`Composition`](crate::Composition), which
    /// [`Booster::with_composition`](crate::Booster::with_composition) sets.
    Custom,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known: Result<_, serde::de::value::Error> = Self::deserialize(name.into_deserializer());
        let named = known.ok().filter(|&method| method != Self::Custom);
        named.ok_or_else(|| Error::Setting {
            name: "method",
            value: format!("{name:?}"),
            rule: "additive, std, dense, dense-sum, dense-concat, cmplx, hybrid, reweighted or end-to-end",
        })
    }
}
