//! Whether a fit may round the factors of its products.

use std::fmt;
use std::str::FromStr;

use genboost_boost::Error;
use genboost_cpu::{CpuEngine, InstructionSet};

use crate::recipe::Recipe;

/// The arithmetic of training. Written `auto`, `f32` or `bf16`. Sums and weights are always f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// bf16 where the hardware is faster in it, but f32 for the paper's recipe.
    #[default]
    Auto,
    /// f32 throughout.
    F32,
    /// bf16 in the CPU engine's [wide dense blocks](CpuEngine::with_bf16), on any processor, and in
    /// libtorch's convolutions where the hardware has it.
    Bf16,
}

impl Precision {
    /// The same wish in a fit by `recipe`.
    #[must_use]
    pub fn for_recipe(self, recipe: Recipe) -> Self {
        match (self, recipe) {
            (Self::Auto, Recipe::Paper) => Self::F32,
            _ => self,
        }
    }

    /// The CPU engine that trains in it.
    pub fn cpu_engine(self, threads: usize) -> CpuEngine {
        let engine = CpuEngine::new(threads);
        match self {
            Self::Auto if InstructionSet::best().has_fast_bf16() => engine.with_bf16(),
            Self::Auto | Self::F32 => engine,
            Self::Bf16 => engine.with_bf16(),
        }
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "auto" => Ok(Self::Auto),
            "f32" => Ok(Self::F32),
            "bf16" => Ok(Self::Bf16),
            _ => Err(Error::Setting {
                name: "precision",
                value: format!("{name:?}"),
                rule: "auto, f32 or bf16",
            }),
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "auto",
            Self::F32 => "f32",
            Self::Bf16 => "bf16",
        })
    }
}
