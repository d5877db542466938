//! Compiles plain loops for the widest vectors that the machine has.

/// Runs a block by [`genboost_cpu::with_widest_vectors`].
macro_rules! vectorised {
    ($body:expr) => {
        genboost_cpu::with_widest_vectors(
            #[inline(always)]
            || $body,
        )
    };
}

pub(crate) use vectorised;
