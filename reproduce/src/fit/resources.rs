//! What a fit runs on. It changes the result through rounding alone, so it does not name the run.

use std::num::NonZero;
use std::sync::Arc;

use anyhow::Result;
use genboost::{Compute, EngineChoice, Precision, Recipe};
use genboost_boost::Engine;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Resources {
    pub engine: String,
    pub device: String,
    pub precision: String,
    pub threads: usize,
    /// The fits that run on one GPU at once.
    pub fits_on_gpu: usize,
    /// In bytes. Without it, a fit takes a share of what is free when it starts.
    pub memory: Option<u64>,
}

impl Resources {
    fn compute(&self) -> Result<Compute> {
        let mut compute = Compute::default();
        compute.engine = self.engine.parse()?;
        compute.device = self.device.parse()?;
        compute.fits_on_gpu = NonZero::new(self.fits_on_gpu);
        compute.threads = NonZero::new(self.threads);
        Ok(compute)
    }

    /// Fails if the device is absent, or the engine cannot train such blocks on it.
    pub fn engine(&self, recipe: Recipe, conv: bool) -> Result<Arc<dyn Engine>> {
        let mut compute = self.compute()?;
        compute.precision = self.precision(recipe)?;
        Ok(compute.engine(conv)?)
    }

    pub fn precision(&self, recipe: Recipe) -> Result<Precision> {
        Ok(self.precision.parse::<Precision>()?.for_recipe(recipe))
    }

    /// What a record calls the engine, with its precision.
    pub fn describe(engine: &dyn Engine, conv: bool) -> String {
        match engine.name() {
            name if name.contains("bf16") => name,
            name if conv && engine.map_value_bytes() < size_of::<f32>() => format!("{name}, bf16"),
            name => format!("{name}, f32"),
        }
    }

    /// Fails like [`Self::engine`], except that the device need not be on this machine.
    pub fn uses_torch(&self) -> Result<bool> {
        Ok(self.compute()?.uses_torch()?)
    }

    /// Whether networks go to libtorch on any machine.
    pub fn prefers_torch(&self) -> bool {
        matches!(self.engine.parse(), Ok(EngineChoice::Torch))
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory.unwrap_or_else(genboost::default_memory)
    }
}
