//! PyTorch's wheels for Linux, and which of them suits a machine.
//!
//! By PyTorch 2.11's support matrix, `cu126` runs on Maxwell to Hopper, and `cu128` and `cu130` on
//! Turing to Blackwell. CUDA 13 needs a driver from 580 on.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::support::ask;

const TURING: f64 = 7.5;
const BLACKWELL: f64 = 10.0;
const FIRST_CUDA_13_DRIVER: u32 = 580;

#[derive(Clone, Copy, PartialEq)]
pub enum TorchWheel {
    Cpu,
    Cuda126,
    Cuda128,
    /// What a plain `pip install` gives.
    Cuda130,
}

impl TorchWheel {
    const ALL: [Self; 4] = [Self::Cpu, Self::Cuda126, Self::Cuda128, Self::Cuda130];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda126 => "cu126",
            Self::Cuda128 => "cu128",
            Self::Cuda130 => "cu130",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let names = Self::ALL.map(Self::name).join(", ");
        (Self::ALL.into_iter().find(|wheel| wheel.name() == name))
            .with_context(|| format!("unknown wheel `{name}`; the valid ones are {names}"))
    }

    /// The wheel that the package `torch` in `folder` came from, by its version's suffix.
    pub fn installed_in(folder: &Path) -> Option<Self> {
        let version = fs::read_to_string(folder.join("torch/version.py")).ok()?;
        (Self::ALL.into_iter()).find(|wheel| version.contains(&format!("+{}", wheel.name())))
    }

    pub fn for_this_machine() -> Self {
        let query = [
            "--query-gpu=compute_cap,driver_version",
            "--format=csv,noheader",
        ];
        let cards = ask(Command::new("nvidia-smi").args(query)).unwrap_or_default();
        let parse = |line: &str| {
            let (capability, driver) = line.split_once(',')?;
            let driver = driver.trim().split('.').next()?;
            Some((capability.parse::<f64>().ok()?, driver.parse::<u32>().ok()?))
        };
        let oldest = cards
            .lines()
            .filter_map(parse)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        match oldest {
            // A driver too old to answer that query is too old for CUDA 12 as well.
            None => Self::Cpu,
            Some((TURING.., FIRST_CUDA_13_DRIVER..)) => Self::Cuda130,
            Some((BLACKWELL.., _)) => Self::Cuda128,
            Some(_) => Self::Cuda126,
        }
    }
}
