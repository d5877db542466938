//! What a fit runs on. It changes the result by rounding at most, so it does not name the run.

use std::num::NonZero;
use std::sync::Arc;

use anyhow::Result;
use genboost::{Compute, EngineChoice};
use genboost_boost::Engine;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Resources {
    pub engine: String,
    pub device: String,
    pub threads: usize,
    /// In bytes. Without it, a fit takes a share of what is free when it starts.
    pub memory: Option<u64>,
}

impl Resources {
    fn compute(&self) -> Result<Compute> {
        let mut compute = Compute::default();
        compute.engine = self.engine.parse()?;
        compute.device = self.device.parse()?;
        compute.threads = NonZero::new(self.threads);
        Ok(compute)
    }

    /// Fails if the device is absent, or the engine cannot train such blocks on it.
    pub fn engine(&self, conv: bool) -> Result<Arc<dyn Engine>> {
        Ok(self.compute()?.engine(conv)?)
    }

    /// Fails like [`Self::engine`], except that the device need not be on this machine.
    pub fn uses_torch(&self, conv: bool) -> Result<bool> {
        Ok(self.compute()?.uses_torch(conv)?)
    }

    /// Whether networks go to libtorch on any machine.
    pub fn prefers_torch(&self) -> bool {
        matches!(self.engine.parse(), Ok(EngineChoice::Torch))
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory.unwrap_or_else(genboost::default_memory)
    }
}
