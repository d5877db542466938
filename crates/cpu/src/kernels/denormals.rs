//! Weight decay drives a dead unit's weights toward denormal numbers, on which many processors
//! are a hundred times slower. While the engine computes, those count as zero.

#![allow(unsafe_code, reason = "the floating-point control register")]

/// Runs `work` with denormals flushed on this thread, and then puts the mode back.
pub(crate) fn without_denormals<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(control::Mode);
    impl Drop for Restore {
        fn drop(&mut self) {
            control::set(self.0);
        }
    }
    let before = Restore(control::get());
    control::set(before.0 | control::FLUSH);
    work()
}

#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    pub(super) type Mode = u32;
    /// The flush-to-zero and denormals-are-zero bits of MXCSR.
    pub(super) const FLUSH: Mode = 1 << 15 | 1 << 6;

    pub(super) fn get() -> Mode {
        let mut mode = 0;
        // SAFETY: it writes four bytes to `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack)) };
        mode
    }

    pub(super) fn set(mode: Mode) {
        // SAFETY: only the two flushing bits ever differ from what `get` read. The compiler
        // assumes that they are clear, but no index or branch that memory safety rests on is
        // computed from a float in this crate.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub(super) type Mode = u64;
    /// The flush-to-zero bit of FPCR.
    pub(super) const FLUSH: Mode = 1 << 24;

    pub(super) fn get() -> Mode {
        let mode;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack)) };
        mode
    }

    pub(super) fn set(mode: Mode) {
        // SAFETY: as on x86-64.
        unsafe { asm!("msr fpcr, {}", in(reg) mode, options(nostack)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub(super) type Mode = u32;
    pub(super) const FLUSH: Mode = 0;

    pub(super) fn get() -> Mode {
        0
    }

    pub(super) fn set(_: Mode) {}
}
