//! Huge pages for large layers. A batch's rows lie all over one, and with small pages finding
//! each row costs more than reading it.

#![allow(unsafe_code, reason = "a system call")]

/// Asks for huge pages under `values`. The system may well say no.
#[cfg(target_os = "linux")]
pub(crate) fn prefer_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    // Below this the processor remembers most pages, and huge ones only cost time to clear.
    const LEAST_BYTES: usize = 32 << 20;
    let (start, bytes) = (values.as_mut_ptr().cast::<u8>(), size_of_val(values));
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length >= LEAST_BYTES {
        // SAFETY: the range lies inside `values`, and this advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_: &mut [T]) {}
