//! What a fit does to a target of numbers, so that its units, its skew and its outliers need no flag.

mod outliers;
mod unit;
mod warp;

pub(crate) use outliers::pull_in_outliers;
pub(crate) use unit::Unit;
pub(crate) use warp::Warp;
