//! Trees against brute force and closed forms.
#![allow(clippy::unwrap_used)]

mod boosting;
mod classes;
mod growing;
mod many_rows;
mod packing;
mod support;
