//! Compiles a caller's plain loops for the widest vectors that the machine has.

#![allow(
    unsafe_code,
    reason = "calling code for instructions that were detected"
)]

/// Runs `work`, of which only what is `#[inline(always)]` gains. The compiler reorders no
/// arithmetic, so every machine gives the same bits.
#[inline]
pub fn with_widest_vectors<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512bw,avx512vl")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
            // SAFETY: the machine has these instructions.
            return unsafe { avx512(work) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: likewise.
            return unsafe { avx2(work) };
        }
    }
    work()
}
