//! How large a table may be.

/// The most columns that a table may have.
pub const MAX_COLUMNS: usize = 100_000;
/// The most classes that a target may have.
pub const MAX_CLASSES: usize = 10_000;
/// The longest cell of a text file, in bytes.
pub const MAX_CELL_BYTES: usize = 1 << 20;
/// The longest row of a text file, in bytes.
pub const MAX_ROW_BYTES: usize = 1 << 26;
/// The most cells that are held at once, without the zeros that a sparse file leaves out. A
/// [`Stream`](super::Stream) has no such limit.
pub const MAX_CELLS: usize = 2_000_000_000;

/// A packed file may grow to this multiple of its own size.
pub(super) const MAX_GROWTH: u64 = 3000;
