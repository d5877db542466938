//! Where a fit runs: its engine, device, threads and memory.

use std::fmt;
use std::num::NonZero;
use std::str::FromStr;
use std::sync::Arc;
use std::thread;

use genboost_boost::{Engine, Method};
use genboost_learn::Precision;
use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::gpu_driver::may_have_gpu;

/// Which engine trains. Written `auto`, `cpu` or `torch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineChoice {
    /// The CPU engine, but libtorch for a GPU, and for the methods that only it trains on images.
    #[default]
    Auto,
    /// The tuned engine for CPUs, in plain Rust.
    Cpu,
    /// libtorch, which needs the `torch` feature.
    Torch,
}

/// Where to compute. Written `auto`, `cpu`, `cuda` or `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU if libtorch sees one, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// A CUDA device, counted from 0.
    Cuda(usize),
}

/// The user's wishes, from which [`Compute::engine`] makes an engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compute {
    /// Which engine trains.
    pub engine: EngineChoice,
    /// Where it computes.
    pub device: Device,
    /// Its threads. By default, every core that the process may use.
    pub threads: Option<NonZero<usize>>,
    /// Its arithmetic.
    pub precision: Precision,
    /// The fits that run on the GPU at once, and divide its memory. By default, one.
    pub fits_on_gpu: Option<NonZero<usize>>,
}

/// Why there is no such engine.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum ComputeError {
    #[error("unknown engine {0:?}: use auto, cpu or torch")]
    UnknownEngine(String),
    #[error("unknown device {0:?}: use auto, cpu, cuda or cuda:N")]
    UnknownDevice(String),
    #[error(
        "{0} needs libtorch, and this genboost was built without its `torch` feature; \
         `cargo xtask install` in a checkout builds one that has it"
    )]
    NoTorch(&'static str),
    #[error("the cpu engine cannot {0}: use the engine auto or torch")]
    NeedsTorch(&'static str),
    #[error(transparent)]
    Start(Box<dyn std::error::Error + Send + Sync>),
}

impl Compute {
    /// The engine for a fit whose blocks are `convolutional`, or else dense. For convolutions on
    /// libtorch it calls [`genboost_cpu::keep_freed_memory`].
    pub fn engine(&self, convolutional: bool) -> Result<Arc<dyn Engine>, ComputeError> {
        let Some(purpose) = self.torch_purpose()? else {
            // Winograd's rule magnifies rounding, so the CPU engine's convolutions are always f32.
            let precision = if convolutional {
                Precision::F32
            } else {
                self.precision
            };
            return Ok(Arc::new(precision.cpu_engine(self.thread_count())));
        };
        if convolutional {
            genboost_cpu::keep_freed_memory();
        }
        self.torch_engine(purpose)
    }

    /// The same wishes for convolutions by `method`, some of which only libtorch trains.
    pub(crate) fn for_convolutions(mut self, method: Option<Method>) -> Result<Self, ComputeError> {
        if only_torch_convolves(method) {
            if self.engine == EngineChoice::Cpu {
                return Err(ComputeError::NeedsTorch("train this method on images"));
            }
            if !cfg!(feature = "torch") {
                return Err(ComputeError::NoTorch("this method on images"));
            }
            self.engine = EngineChoice::Torch;
        }
        Ok(self)
    }

    /// Whether [`Compute::engine`] takes libtorch.
    pub fn uses_torch(&self) -> Result<bool, ComputeError> {
        Ok(self.torch_purpose()?.is_some())
    }

    /// Whether a build with the `torch` feature may take libtorch on this machine. Any build can
    /// tell, at once. A fit of images gives its method, and any other job `None`.
    pub fn may_use_torch(&self, method_on_images: Option<Method>) -> bool {
        match (self.engine, self.device) {
            (EngineChoice::Cpu, _) => false,
            (EngineChoice::Torch, _) | (_, Device::Cuda(_)) => true,
            (_, Device::Cpu) => only_torch_convolves(method_on_images),
            (_, Device::Auto) => only_torch_convolves(method_on_images) || may_have_gpu(),
        }
    }

    /// Whether [`Compute::engine`] computes on a GPU.
    pub fn uses_gpu(&self) -> bool {
        match self.device {
            Device::Auto => self.engine != EngineChoice::Cpu && has_gpu(),
            Device::Cpu => false,
            Device::Cuda(_) => true,
        }
    }

    /// What libtorch is needed for, if anything.
    fn torch_purpose(&self) -> Result<Option<&'static str>, ComputeError> {
        match self.engine {
            EngineChoice::Cpu if self.uses_gpu() => Err(ComputeError::NeedsTorch("use a GPU")),
            EngineChoice::Cpu => Ok(None),
            EngineChoice::Torch => Ok(Some("the torch engine")),
            EngineChoice::Auto => Ok(self.uses_gpu().then_some("a GPU")),
        }
    }

    /// The number of threads, which is at least 1.
    pub fn thread_count(&self) -> usize {
        let threads = self
            .threads
            .or_else(|| thread::available_parallelism().ok());
        threads.map_or(1, NonZero::get)
    }

    #[cfg(feature = "torch")]
    fn torch_engine(&self, _purpose: &'static str) -> Result<Arc<dyn Engine>, ComputeError> {
        let device = match self.device {
            Device::Auto => genboost_models::Device::Auto,
            Device::Cpu => genboost_models::Device::Cpu,
            Device::Cuda(index) => genboost_models::Device::Cuda(index),
        };
        let engine = genboost_models::TorchEngine::new(device, self.thread_count());
        let engine = engine.map_err(|error| ComputeError::Start(error.into()))?;
        let engine = engine.sharing_device(self.fits_on_gpu.unwrap_or(NonZero::<usize>::MIN));
        Ok(Arc::new(match self.precision {
            Precision::F32 => engine.with_full_precision(),
            _ => engine,
        }))
    }

    #[cfg(not(feature = "torch"))]
    fn torch_engine(&self, purpose: &'static str) -> Result<Arc<dyn Engine>, ComputeError> {
        Err(ComputeError::NoTorch(purpose))
    }
}

#[cfg(feature = "torch")]
fn has_gpu() -> bool {
    genboost_models::Device::Cuda(0).resolve().is_ok()
}

#[cfg(not(feature = "torch"))]
fn has_gpu() -> bool {
    false
}

fn only_torch_convolves(method: Option<Method>) -> bool {
    matches!(method, Some(Method::DenseSum | Method::DenseConcat))
}

/// The bytes that a fit may use unless told otherwise: three quarters of the memory that is free
/// now, within the limit of the process's control group (a container, or a Slurm job) and
/// any `ulimit`.
pub fn default_memory() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let pid = sysinfo::get_current_pid().ok();
    let this = ProcessesToUpdate::Some(pid.as_slice());
    system.refresh_processes_specifics(this, false, ProcessRefreshKind::nothing().with_memory());
    let process = pid.and_then(|pid| system.process(pid));
    let own_group = process.and_then(Process::cgroup_limits);
    let in_ulimit = process.map_or(u64::MAX, left_in_ulimit);
    // A group's `free_memory` leaves out the file cache, which the kernel gives back on demand.
    let in_group = (own_group.or_else(|| system.cgroup_limits())).map_or(u64::MAX, |group| {
        group.total_memory.saturating_sub(group.rss)
    });
    match system.available_memory() {
        // The system does not say.
        0 => u64::MAX,
        available => available.min(in_group).min(in_ulimit) / 4 * 3,
    }
}

/// What `ulimit -v` and `ulimit -d` leave to the process.
#[cfg(target_os = "linux")]
fn left_in_ulimit(process: &Process) -> u64 {
    use rustix::process::{Resource, getrlimit};
    let left = |resource, used| {
        (getrlimit(resource).current).map_or(u64::MAX, |limit| limit.saturating_sub(used))
    };
    left(Resource::As, process.virtual_memory()).min(left(Resource::Data, process.memory()))
}

#[cfg(not(target_os = "linux"))]
fn left_in_ulimit(_process: &Process) -> u64 {
    u64::MAX
}

impl FromStr for EngineChoice {
    type Err = ComputeError;

    fn from_str(name: &str) -> Result<Self, ComputeError> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "torch" => Ok(Self::Torch),
            _ => Err(ComputeError::UnknownEngine(name.to_owned())),
        }
    }
}

impl fmt::Display for EngineChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Torch => "torch",
        })
    }
}

impl FromStr for Device {
    type Err = ComputeError;

    fn from_str(name: &str) -> Result<Self, ComputeError> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => (name.strip_prefix("cuda:"))
                .and_then(|index| index.parse().ok())
                .map(Self::Cuda)
                .ok_or_else(|| ComputeError::UnknownDevice(name.to_owned())),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => formatter.write_str("auto"),
            Self::Cpu => formatter.write_str("cpu"),
            Self::Cuda(index) => write!(formatter, "cuda:{index}"),
        }
    }
}
