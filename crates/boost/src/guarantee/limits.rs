//! The limits on a guaranteed fit, and what it measures.

use serde::{Deserialize, Serialize};

/// The limits under which [`Model::regret`](crate::Model::regret) is a true bound.
///
/// Each round then trains on its own batch, an equal and random part of the rows, and its weights
/// are projected into these limits. Heads have no bias. Choose the limits, and any scaling of the
/// features, without looking at the rows. Start from [`Settings::guaranteed`](crate::Settings::guaranteed).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Guarantee {
    /// `X`: no feature of any row, seen or not, is larger in size.
    pub input_norm: f64,
    /// `Λ`: the largest sum of the sizes of one unit's weights and bias.
    pub row_norm: f64,
    /// The least singular value of a head.
    pub least_singular_value: f64,
    /// `σ`: the greatest.
    pub greatest_singular_value: f64,
}

/// What a guaranteed round did on its own batch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BatchReport {
    /// The rows in the batch.
    pub rows: usize,
    /// Their mean loss before the round.
    pub loss_before: f64,
    /// Their mean loss after it.
    pub loss_after: f64,
    /// The root mean square norm of the loss's gradient in the features, before the round.
    pub gradient_norm: f64,
}

impl Default for Guarantee {
    fn default() -> Self {
        Self {
            input_norm: 1.0,
            row_norm: 16.0,
            least_singular_value: 1.0,
            greatest_singular_value: 4.0,
        }
    }
}
