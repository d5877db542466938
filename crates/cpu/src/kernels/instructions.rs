//! Choosing the instruction set at run time.

use std::fmt;

#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};

/// Vector instructions that this machine has: `avx512`, `avx2` or `portable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Detected),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Detected),
    Portable,
}

impl InstructionSet {
    /// Every set that this machine can run, the fastest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            avx512::Detected::new().map(Kind::Avx512),
            #[cfg(target_arch = "x86_64")]
            avx2::Detected::new().map(Kind::Avx2),
            Some(Kind::Portable),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// The fastest set that this machine can run.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// Whether it multiplies faster in bf16 than in f32, as AMD's processors with AVX-512 BF16 do.
    pub fn has_fast_bf16(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        return self.bf16().is_some_and(avx512::DetectedBf16::is_fast);
        #[cfg(not(target_arch = "x86_64"))]
        false
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn bf16(self) -> Option<avx512::DetectedBf16> {
        avx512::DetectedBf16::new().filter(|_| matches!(self.0, Kind::Avx512(_)))
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(super) fn bf16(self) -> Option<()> {
        None
    }

    pub(super) fn kind(self) -> Kind {
        self.0
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "avx2",
            Kind::Portable => "portable",
        })
    }
}
