//! Asking for memory before it is needed.

#![allow(unsafe_code, reason = "intrinsics")]

use super::rows::Rows;

const CACHE_LINE: usize = 64;

/// Starts to load `address` into the first-level cache or, if not `SOON`, the second.
#[inline(always)]
pub(super) fn prefetch<const SOON: bool>(address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint that never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match SOON {
            true => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            false => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// The next batch's rows, which lie anywhere in main memory. The products fetch them a few cache
/// lines to a tile, so that the wait hides behind this batch's arithmetic.
#[derive(Default)]
pub(crate) struct Lookahead {
    /// The first address and the end of each row.
    queue: Vec<(usize, usize)>,
    current: (usize, usize),
    lines_per_tile: usize,
    tiles_since_refill: usize,
}

impl Lookahead {
    pub(crate) fn with_capacity(rows: usize) -> Self {
        let queue = Vec::with_capacity(rows);
        Self {
            queue,
            ..Self::default()
        }
    }

    /// Spreads `layers` over as many tiles as there were since the last call.
    pub(crate) fn refill<'a>(&mut self, layers: impl Iterator<Item = Rows<'a>>) {
        self.queue.clear();
        let mut lines = 0;
        for rows in layers {
            for row in rows.iter().map(<[f32]>::as_ptr_range) {
                let (start, end) = (row.start.addr() / CACHE_LINE * CACHE_LINE, row.end.addr());
                lines += (end - start).div_ceil(CACHE_LINE);
                // The rows lie on many pages. Asked for together, the pages are looked up
                // side by side, and no product stalls on one.
                prefetch::<false>(row.start);
                self.queue.push((start, end));
            }
        }
        self.lines_per_tile = lines.div_ceil(self.tiles_since_refill.max(1)).min(32);
        self.tiles_since_refill = 0;
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) {
        self.tiles_since_refill += 1;
        let (mut next, mut end) = self.current;
        for _ in 0..self.lines_per_tile {
            if next >= end {
                let Some(row) = self.queue.pop() else { break };
                (next, end) = row;
            }
            prefetch::<false>(std::ptr::without_provenance(next));
            next += CACHE_LINE;
        }
        self.current = (next, end);
    }
}
