//! Choosing where libtorch computes.

use std::fmt;
use std::str::FromStr;

/// Where to compute. Written `auto`, `cpu`, `cuda` or `cuda:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU if there is one, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// A CUDA device, counted from 0.
    Cuda(usize),
}

/// Why a device cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The name is not a device's.
    #[error("unknown device {0:?}: use auto, cpu, cuda or cuda:N")]
    Unknown(String),
    /// libtorch was built for CPUs alone.
    #[error(
        "this libtorch is the CPU wheel, which has no CUDA. `cargo xtask setup --torch cu130` \
         installs one that has; give cu126 for a V100 or an older card, or a driver before 580"
    )]
    NoCuda,
    /// There is no such GPU.
    #[error(
        "there is no GPU cuda:{index}: libtorch sees {available} CUDA devices. PyTorch's default \
         wheel, cu130, sees none with an NVIDIA driver before 580; there, \
         `cargo xtask setup --torch cu126` installs one that does"
    )]
    Absent {
        /// The device that was asked for.
        index: usize,
        /// The number of devices.
        available: usize,
    },
    /// The GPU is there, but cannot be used.
    #[error("CUDA cannot start on cuda:{0}, which may be full or reserved by another process")]
    Unusable(usize),
    /// libtorch was not compiled for this kind of GPU.
    #[error(
        "this libtorch has no kernels for the card at cuda:{0}. PyTorch's default wheel, cu130, \
         has none for a V100 or an older card, which need `cargo xtask setup --torch cu126`; \
         that wheel in turn has none for Blackwell"
    )]
    NoKernels(usize),
}

/// Fails if libtorch could use no GPU on any machine. This one need not have a GPU.
pub fn require_cuda_build() -> Result<(), DeviceError> {
    (tch::utils::has_cudart().then_some(())).ok_or(DeviceError::NoCuda)
}

/// libtorch counts a card that it has no kernels for, and fails only when it launches one.
pub(crate) fn try_a_kernel(index: usize) -> Result<(), DeviceError> {
    let ones = tch::Tensor::f_ones([2], (tch::Kind::Float, tch::Device::Cuda(index)));
    match ones.and_then(|ones| ones.f_double_value(&[0])) {
        Ok(_) => Ok(()),
        Err(error) if error.to_string().contains("no kernel image") => {
            Err(DeviceError::NoKernels(index))
        }
        Err(_) => Err(DeviceError::Unusable(index)),
    }
}

impl Device {
    /// The device that this stands for on this machine, which is never `Auto`.
    pub fn resolve(self) -> Result<Self, DeviceError> {
        let gpus = || usize::try_from(tch::Cuda::device_count()).unwrap_or(0);
        match self {
            Self::Auto if gpus() > 0 => Ok(Self::Cuda(0)),
            Self::Auto | Self::Cpu => Ok(Self::Cpu),
            Self::Cuda(index) => match gpus() {
                available if index < available => Ok(self),
                available => {
                    require_cuda_build().and(Err(DeviceError::Absent { index, available }))
                }
            },
        }
    }

    pub(crate) fn to_tch(self) -> tch::Device {
        match self {
            Self::Cuda(index) => tch::Device::Cuda(index),
            Self::Auto | Self::Cpu => tch::Device::Cpu,
        }
    }
}

impl FromStr for Device {
    type Err = DeviceError;

    fn from_str(name: &str) -> Result<Self, DeviceError> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            _ => (name.strip_prefix("cuda:"))
                .and_then(|index| index.parse().ok())
                .map(Self::Cuda)
                .ok_or_else(|| DeviceError::Unknown(name.to_owned())),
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
