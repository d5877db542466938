//! Margins, Rademacher complexities and generalization bounds: numbers in, numbers out.
//!
//! Each bound is a struct of named inputs with a method for each of its forms. The method
//! checks the inputs and returns a [`Bound`]: its terms, its total and whether it is vacuous.
//!
//! ```
//! use genboost_theory::MarginBound;
//!
//! let inputs = MarginBound {
//!     loss: 0.05,
//!     classes: 26,
//!     margin: 0.5,
//!     complexity: 0.001,
//!     samples: 1_000_000,
//!     delta: 0.05,
//! };
//! assert!(inputs.quadratic()?.is_vacuous());
//! assert_eq!(format!("{:.3}", inputs.linear()?.total()), "0.259");
//! # Ok::<(), genboost_theory::Error>(())
//! ```
//!
//! | Question | Start at |
//! |---|---|
//! | How wide are my model's margins? | [`Margins`] |
//! | Theorems 1 to 3 of Kuznetsov, Mohri and Syed (2015) | [`MarginBound`], [`EnsembleBound`] |
//! | Theorem 4.1 of Suggala, Liu and Ravikumar (2020) | [`WeakLearning`], [`BoostingBound`], [`SigmoidBlocks`] |
//! | How rich is a class? | [`Trees`], [`LinearClass`], [`Stumps`], [`FiniteClass`] |
//! | Which bounds are tight enough to use? | [`HoldOut`], [`PacBayes`], [`DirichletVote`], [`GaussianHead`] |
//! | How many samples, and which margin? | [`SampleSize`], [`samples_needed`], [`best_margin`] |
//!
//! Where a paper prints a formula that its proof does not give, the proven form is the default.
//! The printed one comes back as a [`Printed`], which no function here takes for a [`Bound`].
//!
//! Logarithms are natural and samples are independent and identically distributed. A bound
//! holds with probability at least `1 - delta`, if its margin and its class were fixed before
//! the sample was drawn; [`best_on_grid`] pays for choices made afterwards.
//!
//! The feature `strategies` adds proptest strategies for these inputs.

mod boosting;
mod bound;
mod choice;
mod complexity;
mod concentration;
mod deepboost;
mod ensemble;
mod error;
mod group_hold_out;
mod head;
mod hold_out;
mod margin;
mod margin_bound;
mod numeric;
mod pac_bayes;
mod sample_size;
mod schedule;
mod sigmoid;
mod signs;
#[cfg(feature = "strategies")]
pub mod strategies;
mod stumps;
mod weak_learning;

pub use boosting::{BoostingBound, LossConstants, Round};
pub use bound::{Bound, Printed, Term};
pub use choice::{
    Choice, MarginTrial, best_margin, best_on_grid, delta_share, geometric_grid, round_up_to_grid,
};
pub use complexity::{Behaviours, ClassComplexity, LinearClass, TreeShape, Trees};
pub use concentration::{hoeffding, rms_shortfall};
pub use deepboost::{DeepBoostObjective, DeepBoostStep};
pub use ensemble::{EnsembleBound, mixture_complexity};
pub use error::{Error, Result};
pub use group_hold_out::GroupHoldOut;
pub use head::{GaussianHead, NormBoundedHead, gaussian_head_loss};
pub use hold_out::HoldOut;
pub use margin::{Margins, margin};
pub use margin_bound::MarginBound;
/// The version of ndarray that this crate takes.
pub use ndarray;
pub use pac_bayes::{DirichletVote, PacBayes, dirichlet_kl, kl_inverse, vote_kl};
pub use sample_size::{SampleSize, samples_needed};
pub use schedule::{Rate, Schedule};
pub use sigmoid::SigmoidBlocks;
pub use signs::{FiniteClass, MonteCarlo};
pub use stumps::Stumps;
pub use weak_learning::{Descent, WeakLearning, edge_from_weighted_error};
