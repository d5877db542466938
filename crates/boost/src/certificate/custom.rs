//! A bound of the user's own, and what it is told.

use std::fmt::Debug;

use genboost_theory::{Bound, Margins};

/// A bound of your own on the error, for [`Evidence::with_bound`](super::Evidence::with_bound).
/// The certificate gives it a share of `delta`, and trusts it to hold.
pub trait ErrorBound: Debug + Send + Sync {
    /// What the certificate calls it.
    fn name(&self) -> &'static str;

    /// Whether it holds when the rows trained this much. By default they may have trained nothing.
    fn allows(&self, fitted: Fitted) -> bool {
        fitted == Fitted::Nothing
    }

    /// The bound that holds with probability at least `1 - delta`. Make it with [`Bound::on_error`].
    fn bound(&self, observed: &Observed, delta: f64) -> genboost_theory::Result<Bound>;
}

/// How a classifier did on the rows that certify it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Observed {
    /// The number of rows.
    pub rows: usize,
    /// Those that were misclassified, ties included.
    pub errors: usize,
    /// Each row's margin, unless only the errors were counted.
    pub margins: Option<Margins>,
}

/// How much of the classifier was fitted to the rows that certify it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fitted {
    /// None of it.
    #[default]
    Nothing,
    /// Only a network's head, or only the weights of a vote.
    LastLayer,
    /// Its features or voters too.
    Everything,
}
