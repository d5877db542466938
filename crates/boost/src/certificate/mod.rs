//! Certificates: upper bounds on a trained classifier's error on new rows.

mod bound_kind;
mod claims;
mod custom;
mod evidence;
mod head;
mod votes;

pub use bound_kind::BoundKind;
pub use claims::{Certificate, Claim, Omission};
pub use custom::{ErrorBound, Fitted, Observed};
pub use evidence::Evidence;
