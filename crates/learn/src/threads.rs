//! Work on a table's columns, shared among the threads of the current rayon pool.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::error::{Error, Result};

/// Fewer cells than this are not worth waking a thread for, and [`map_columns`] then uses no pool.
pub const LEAST_CELLS: usize = 4096;
/// A thread works on copies of its column. Of columns this long, only one in a few is worked on at
/// a time, so that all the copies stay smaller than the table.
const LONG_ROWS: usize = 1 << 20;
const LONG_COLUMNS_PER_THREAD: usize = 4;

/// Runs `work`, which reads or encodes tables, on so many threads.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T> {
    if rayon::current_thread_index().is_some() && rayon::current_num_threads() == threads {
        return Ok(work());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
    Ok(pool.install(work))
}

/// What `work` makes of each of some columns of so many `rows`, in their order.
pub fn map_columns<C: Send, T: Send>(
    rows: usize,
    columns: impl IntoIterator<Item = C>,
    work: impl Fn(C) -> T + Send + Sync,
) -> Vec<T> {
    let together = match rows > LONG_ROWS {
        true => LONG_COLUMNS_PER_THREAD,
        false => LEAST_CELLS.div_ceil(rows.max(1)),
    };
    let columns = Vec::from_iter(columns);
    // Merely asking rayon would start its global pool, which does not survive a fork.
    if columns.len() < 2 * together {
        return columns.into_iter().map(work).collect();
    }
    (columns.into_par_iter().with_min_len(together))
        .map(work)
        .collect()
}
