//! What a fit runs on. It changes the result by rounding at most, so it does not name the run.

use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use genboost_boost::Engine;
use genboost_cpu::CpuEngine;
use genboost_models::{Device, TorchEngine};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    Auto,
    Cpu,
    Torch,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Resources {
    pub engine: EngineChoice,
    pub device: String,
    pub threads: usize,
    /// In bytes. Without it, a fit takes a share of what is free when it starts.
    pub memory: Option<u64>,
}

pub fn default_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    system.available_memory() / 4 * 3
}

impl Resources {
    /// Fails if the device is unknown or absent, or the engine cannot train such blocks.
    pub fn engine(&self, conv: bool) -> Result<Arc<dyn Engine>> {
        if self.uses_torch(conv)? {
            return Ok(Arc::new(TorchEngine::new(
                self.device.parse()?,
                self.threads,
            )?));
        }
        Ok(Arc::new(CpuEngine::new(self.threads)))
    }

    pub fn uses_torch(&self, conv: bool) -> Result<bool> {
        let device: Device = self.device.parse()?;
        if self.engine == EngineChoice::Cpu {
            ensure!(
                !conv,
                "the cpu engine cannot train convolutions: use the engine auto or torch"
            );
            ensure!(
                !matches!(device, Device::Cuda(_)),
                "the cpu engine cannot use a GPU"
            );
            return Ok(false);
        }
        Ok(conv || self.engine == EngineChoice::Torch || device.resolve()? != Device::Cpu)
    }

    pub fn check(&self, _conv: bool) -> Result<()> {
        self.device.parse::<Device>()?;
        Ok(())
    }

    /// Whether dense blocks go to libtorch on any machine.
    pub fn prefers_torch(&self) -> bool {
        self.engine == EngineChoice::Torch
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory.unwrap_or_else(default_memory)
    }
}
