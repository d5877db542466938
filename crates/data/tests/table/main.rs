//! Tables as users save them, from the file to the encoded rows.

#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

mod columns;
mod dialects;
mod formats;
mod labels;
mod prediction;
mod refusals;
mod stored;
mod support;
