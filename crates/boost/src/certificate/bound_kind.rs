//! The bounds that a certificate considers.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A bound that a [`Certificate`](super::Certificate) claims or omits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BoundKind {
    /// The exact binomial bound of Clopper and Pearson.
    HoldOut,
    /// Hoeffding's bound on the mean of the groups' error rates. It takes the place of
    /// [`HoldOut`](Self::HoldOut) for rows that come in groups.
    GroupHoldOut,
    /// Theorem 2 of Kuznetsov, Mohri and Syed. Their Theorem 1 is never lower.
    Margin,
    /// Their Theorem 3 in its direct form, for trees of mixed depths.
    Families,
    /// The margin bound for a head of bounded Frobenius norm, by Maurer's contraction.
    HeadNorm,
    /// The PAC-Bayes bound for a head under Gaussian noise.
    GaussianHead,
    /// Twice the PAC-Bayes bound on a random voter's error.
    FirstOrderVote,
    /// Four times the PAC-Bayes bound on two random voters' joint error.
    TandemVote,
    /// The PAC-Bayes margin bound for a vote under Dirichlet noise.
    DirichletVote,
    /// Theorem 4.1 of *Generalized Boosting*, which is not about the error:
    /// see [`Model::regret`](crate::Model::regret).
    Regret,
    /// An [`ErrorBound`](super::ErrorBound) of this name. It is serialised as `{"custom": name}`.
    #[serde(skip_deserializing)]
    Custom(#[serde(skip_deserializing)] &'static str),
}

impl BoundKind {
    pub(super) const ALL: [Self; 9] = [
        Self::HoldOut,
        Self::Margin,
        Self::Families,
        Self::HeadNorm,
        Self::GaussianHead,
        Self::FirstOrderVote,
        Self::TandemVote,
        Self::DirichletVote,
        Self::Regret,
    ];
}

impl fmt::Display for BoundKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::HoldOut => "Hold-out (Clopper-Pearson)",
            Self::GroupHoldOut => "Hold-out over groups (Hoeffding)",
            Self::Margin => "Margin (Theorem 2)",
            Self::Families => "Tree families (Theorem 3)",
            Self::HeadNorm => "Head norm (Maurer)",
            Self::GaussianHead => "Gaussian head (PAC-Bayes)",
            Self::FirstOrderVote => "First-order vote (PAC-Bayes)",
            Self::TandemVote => "Tandem vote (PAC-Bayes)",
            Self::DirichletVote => "Dirichlet vote (PAC-Bayes)",
            Self::Regret => "Boosting regret (Theorem 4.1)",
            Self::Custom(name) => name,
        })
    }
}
