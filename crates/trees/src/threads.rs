//! Shares work among the threads of the rayon pool that it runs in. Outside one, it starts none.
//!
//! Work is always cut into the same pieces, so no result depends on the number of threads.

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Threads on which to bin rows, grow a tree and add it to the sums. They end when this is dropped.
#[derive(Debug)]
pub struct Threads(Option<ThreadPool>);

impl Threads {
    /// So many threads. For one, or if they cannot start, the caller's own does all the work.
    /// A caller that is already in a rayon pool gets that pool's.
    pub fn new(count: usize) -> Self {
        let pool = (count > 1 && !is_in_pool())
            .then(|| ThreadPoolBuilder::new().num_threads(count).build());
        Self(pool.and_then(Result::ok))
    }

    /// Runs `work`, whose calls of this crate are shared among the threads.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

fn is_in_pool() -> bool {
    rayon::current_thread_index().is_some()
}

/// The results of `work` for the `items`, in order. Within [`Threads::run`], the threads share them.
pub fn share<I: Send, T: Send>(
    items: impl Iterator<Item = I>,
    work: impl Fn(I) -> T + Send + Sync,
) -> Vec<T> {
    match is_in_pool() {
        true => Vec::from_iter(items).into_par_iter().map(work).collect(),
        false => items.map(work).collect(),
    }
}

pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match is_in_pool() {
        true => rayon::join(first, second),
        false => (first(), second()),
    }
}
