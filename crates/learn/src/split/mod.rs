//! Seeded samples, hold-outs and folds, which keep the shares of the rows' strata.
//!
//! A stratum is a class, or any other number that groups rows. All of these come from one
//! [`order`], so they depend on the strata and the seed alone, on any machine.
//!
//! ```
//! let strata = [0, 0, 0, 0, 1, 1, 1, 1];
//! let folds = genboost_learn::split::folds(&strata, 2, 0.5, 7);
//! for fold in &folds {
//!     assert_eq!(Vec::from_iter(fold.held_out.iter().map(|&row| strata[row])), [0, 0, 1, 1]);
//! }
//! assert_eq!(folds[0].train, folds[1].held_out);
//! ```

mod random;
mod splitter;

pub use random::{Fold, folds, order, sample, shuffled};
pub(crate) use splitter::Splitter;
