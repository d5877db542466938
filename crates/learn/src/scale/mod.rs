//! Scaling: a rule is fitted on training rows, and gives a scaler for any others.

mod quartiles;
mod rules;
mod scaler;

pub(crate) use quartiles::Spread;
pub(crate) use rules::Nature;
pub use rules::Scaling;
pub use scaler::{Expansion, Input, Scale, Scaler};
