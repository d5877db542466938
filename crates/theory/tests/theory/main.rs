//! The properties P1 to P13 of docs/theory.md, the inverse questions, and inputs at the extremes.
#![allow(clippy::unwrap_used, reason = "a helper that panics fails its test")]

use proptest::test_runner::{Config, RngSeed};

/// Asserts `low <= high` up to rounding.
macro_rules! at_most {
    ($low:expr, $high:expr) => {{
        let (low, high): (f64, f64) = ($low, $high);
        let slack = 1e-11 * high.abs() + 1e-15;
        prop_assert!(low <= high + slack, "{} = {low} > {high}", stringify!($low));
    }};
}

mod any_input;
mod boosting;
mod complexity;
mod coverage;
mod deepboost;
mod extremes;
mod inverse;
mod margin_bounds;
mod pac_bayes;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2015),
        failure_persistence: None,
        ..Config::default()
    }
}
