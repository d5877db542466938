//! Tables as users save them, from the file to typed columns.

#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

mod codes;
mod columns;
mod dialects;
mod formats;
mod labels;
mod live;
mod prediction;
mod quotes;
mod refusals;
mod saved;
mod stored;
mod support;
mod threads;
