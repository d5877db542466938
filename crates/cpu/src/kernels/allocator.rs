//! The C allocator's settings.

#![allow(unsafe_code, reason = "a call into the C library")]

/// Has the whole process keep the blocks of up to 32 MiB that it frees, for use again.
///
/// libtorch allocates its feature maps anew in every step. glibc would hand them back to the
/// system each time, and faulting them in again can take as long as the convolutions. With any
/// other C library this does nothing.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, mebibytes) in [
        // The most that glibc accepts. Cached layers are larger, and still go back at once.
        (libc::M_MMAP_THRESHOLD, 32),
        (libc::M_TRIM_THRESHOLD, 256),
        // A thread's heaps, of 64 MiB each, are unmapped unless the padding covers one.
        (libc::M_TOP_PAD, 64),
    ] {
        // SAFETY: it takes no pointer and holds the allocator's lock, and any value is sound.
        unsafe { libc::mallopt(setting, mebibytes << 20) };
    }
}
