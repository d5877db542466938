//! Histogram trees: bins in, trees out.
//!
//! [`Bins`] replace each value by its bin, once for all trees. [`Grower::grow`] then fits a
//! [`Tree`] to a loss's first and second derivatives, with a Newton step for every output in each
//! leaf. A [`ClassTree`] votes for one class instead, and a [`TreeLearner`] makes trees the blocks
//! of a [`Booster`](genboost_boost::Booster). An [`Ensemble`] scores many rows with many trees.
//!
//! All of it runs on the caller's thread, or within [`Threads::run`] on several, to the same bits.
//!
//! ```
//! use genboost_trees::ndarray::{Array2, array};
//! use genboost_trees::{Bins, Derivatives, Grower};
//!
//! let x = array![[1.0], [2.0], [3.0], [4.0]];
//! // The squared loss at 0, for the targets 2, 2, 6 and 6.
//! let derivatives = Derivatives {
//!     slopes: array![[-2.0], [-2.0], [-6.0], [-6.0]],
//!     curvatures: Array2::ones((4, 1)),
//! };
//! let grower = Grower { depth: 1, ridge: 1e-9, ..Grower::default() };
//! let tree = grower.grow(&Bins::new(x.view(), 256)?, &derivatives, &mut [0, 1, 2, 3], 0)?;
//! assert_eq!(tree.predict(array![[2.4], [2.6]].view())?, array![[2.0], [6.0]]);
//! # Ok::<(), genboost_trees::Error>(())
//! ```

mod bins;
mod by_row;
mod class_tree;
mod column;
mod dependence;
mod ensemble;
mod grow;
mod grower;
mod histogram;
mod learner;
mod nodes;
mod packed;
mod quantiles;
mod sieve;
mod split;
mod sums;
mod threads;
mod tree;
mod vectors;

pub use bins::{Bins, BinsBuilder};
pub use class_tree::ClassTree;
pub use ensemble::Ensemble;
pub use genboost_boost::{Error, Result};
pub use grow::Derivatives;
pub use grower::Grower;
pub use learner::TreeLearner;
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use packed::Packed;
pub use quantiles::{cuts, spaced_sample};
pub use threads::{Threads, share};
pub use tree::Tree;
