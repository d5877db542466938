//! The table of margin bounds, which has runs and files of its own.

pub use crate::bounds::{Page, is_done, page, train};
