//! The guaranteed mode: a fit that meets the assumptions of Theorem 4.1.

mod enforce;
mod limits;
mod project;
mod regret;

pub(crate) use enforce::{STEPS_BETWEEN_PROJECTIONS, rows_of_round};
pub use limits::{BatchReport, Guarantee};
pub use regret::Regret;
