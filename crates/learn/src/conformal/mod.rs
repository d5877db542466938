//! Promises about any model's answers, from its scores on rows that played no part in choosing it.
//!
//! Both kinds need only that those rows and the new ones are drawn independently from one source,
//! or that their groups are. Both keep a short summary, from which any level can be had later.
//!
//! ```
//! use genboost_learn::conformal::Quantiles;
//!
//! let misses = Vec::from_iter((1..=99).map(f64::from));
//! let quantiles = Quantiles::new(&misses, None)?;
//! assert_eq!(quantiles.at(0.9)?, 90.0);
//! assert!(quantiles.at(0.999).is_err());
//! # Ok::<(), genboost_learn::Error>(())
//! ```

mod quantiles;
mod risks;

pub use quantiles::Quantiles;
pub use risks::{Abstention, Risks};
